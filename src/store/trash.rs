//! Where a removed feature goes. Nothing of it is deleted.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;

use super::project::Guarded;
use super::{Project, file};
use crate::model::scope::Scope;
use crate::model::{IoContext, Result};

pub struct Bin<'a> {
    project: &'a Project,
    /// Unique in the project, and fit for a git ref.
    pub id: String,
    pub dir: PathBuf,
}

impl Project {
    pub fn new_bin(&self, now: Timestamp) -> Result<Bin<'_>> {
        let id = format!("{}-{}", now.strftime("%Y%m%d-%H%M%S"), &crate::sys::unique_name()[..6]);
        let dir = self.local().join("trash").join(&id);
        fs::create_dir_all(&dir).cannot_at("create", &dir)?;
        Ok(Bin { project: self, id, dir })
    }
}

impl Bin<'_> {
    /// Where the worktree of `feature` is to go. git names its records after the last part.
    pub fn worktree(&self, feature: &str) -> PathBuf {
        self.dir.join("worktree").join(feature)
    }

    /// Takes the inboxes and agent records of `scope`, and last its own record, which ends it.
    pub fn take_state(&self, scope: &Scope) -> Result<()> {
        scope.team.iter().try_for_each(|member| self.take_agent(&scope.name, &member.name))?;
        let _lock = self.project.lock(Guarded::Records)?;
        file::relocate(&self.project.scopes().path(&scope.name), &self.dir.join("scope.toml"))
    }

    pub fn take_agent(&self, scope: &str, name: &str) -> Result<()> {
        let (agent, place) = (self.project.agent(scope, name), self.dir.join("agents").join(name));
        file::relocate(&self.project.inbox(scope, name).dir, &place.join("inbox"))?;
        file::relocate(&agent.record_path(), &place.join("record.json"))?;
        file::relocate(&agent.launch_dir(), &place.join("launch"))?;
        file::remove(&agent.lock_path())
    }

    /// Deletes the bin, for a feature that never came to be.
    pub fn discard(self) -> Result<()> {
        fs::remove_dir_all(&self.dir).cannot_at("remove", &self.dir)
    }
}
