//! A project's `.pm/` or the config directory, as something that syncs.

mod features;
mod files;

use std::path::PathBuf;

use super::project::Guarded;
use super::{Dirs, Project, config, file};
use crate::model::sync::Ledger;
use crate::model::sync::gate::Pending;
use crate::model::workflow::Tier;
use crate::model::{IoContext, Result};
use crate::sys::lock::{Lock, Slot};

/// Held for all of a push, a pull or a restore.
const SYNCING: Slot = 0;
/// Held for one change to the ledger.
const LEDGER: Slot = 1;

#[derive(Clone, Copy)]
pub struct Synced<'a> {
    pub dirs: &'a Dirs,
    /// None for the config directory.
    pub project: Option<&'a Project>,
}

impl Dirs {
    pub fn synced<'a>(&'a self, project: Option<&'a Project>) -> Synced<'a> {
        Synced { dirs: self, project }
    }

    /// Projects' roots are canonical, so this is what they start with.
    pub fn real_home(&self) -> PathBuf {
        self.home.canonicalize().unwrap_or_else(|_| self.home.clone())
    }
}

impl Synced<'_> {
    pub fn tier(&self) -> Tier {
        if self.project.is_some() { Tier::Project } else { Tier::Global }
    }

    pub fn dir(&self) -> PathBuf {
        self.project.map_or_else(|| self.dirs.config.clone(), Project::state)
    }

    /// The config directory's is kept apart from it, since it may be part of a repository of dotfiles.
    pub fn git_dir(&self) -> PathBuf {
        self.project.map_or_else(|| self.dirs.state.join("sync.git"), |project| project.state().join(".git"))
    }

    /// Take it before any other.
    pub fn lock(&self) -> Result<Lock> {
        self.lock_slot(SYNCING)
    }

    /// With the lock of its intents, this keeps every other writer of pm's out.
    pub fn lock_files(&self) -> Result<impl Sized + '_> {
        let memory = self.project.map(Project::batch).transpose()?;
        let settings = config::lock(self.dirs)?;
        Ok((memory, settings, self.project.map(|project| project.lock(Guarded::Records)).transpose()?))
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ok(file::read_json(&self.ledger_path())?.unwrap_or_default())
    }

    pub fn update_ledger<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        let _lock = self.lock_slot(LEDGER)?;
        let before = self.ledger()?;
        let mut ledger = before.clone();
        let outcome = change(&mut ledger);
        if ledger != before {
            file::write_json(&self.ledger_path(), &ledger)?;
        }
        Ok(outcome)
    }

    /// What has arrived and waits to be accepted.
    pub fn pending(&self) -> Result<Vec<Pending>> {
        let mut pending = Vec::new();
        for (path, held) in self.ledger()?.held {
            pending.extend(held.pending(&path, file::read(&self.dir().join(&path))?.as_deref()));
        }
        Ok(pending)
    }

    fn lock_slot(&self, slot: Slot) -> Result<Lock> {
        let path = self.ledger_path().with_extension("lock");
        Lock::acquire(&path, slot).cannot_at("lock", &path)
    }

    fn ledger_path(&self) -> PathBuf {
        self.project.map_or_else(|| self.dirs.state.clone(), Project::local).join("sync.json")
    }
}
