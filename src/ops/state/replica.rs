//! This machine's copy of one state: its files, and the repository through which they travel.

use crate::git::StateRepository;
use crate::model::sync::merge::Local;
use crate::model::sync::{Files, Sort, secret, vet};
use crate::model::workflow::Tier;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::Context;
use crate::ops::hold::{exclusively, hold_registry};
use crate::store::Project;
use crate::store::sync::Synced;

pub(super) const PROJECT_BRANCH: &str = "pm-state";
const GLOBAL_BRANCH: &str = "pm-global";

pub struct Replica<'a> {
    pub cx: &'a Context,
    /// None for the global state.
    pub project: Option<Project>,
    pub repository: StateRepository,
}

/// What a commit holds.
#[derive(Default)]
pub(super) struct Contents {
    pub files: Files,
    /// Why each other path is of no use here.
    pub refused: Vec<(String, String)>,
}

impl<'a> Replica<'a> {
    pub fn of(cx: &'a Context, project: Option<Project>) -> Self {
        let branch = if project.is_some() { PROJECT_BRANCH } else { GLOBAL_BRANCH };
        Self { cx, repository: StateRepository::at(cx.dirs.synced(project.as_ref()).git_dir(), branch), project }
    }

    pub fn store(&self) -> Synced<'_> {
        self.cx.dirs.synced(self.project.as_ref())
    }

    pub fn name(&self) -> Option<String> {
        self.project.as_ref().map(|project| project.name.clone())
    }

    /// The `pm state` command that acts on it from anywhere.
    pub fn command(&self, verb: &str) -> String {
        format!("pm state {verb} {}", super::flag(&self.name()))
    }

    /// Fit to be shown.
    pub fn remote(&self) -> Result<Option<String>> {
        Ok(self.repository.url()?.map(|url| secret::without_credentials(&url)))
    }

    pub(super) fn needed_remote(&self) -> Result<String> {
        let hint = format!("make an empty private repository, then run `{} --remote URL`", self.command("init"));
        self.remote()?.ok_or_else(|| Failure::not_found("this state has no remote", hint))
    }

    pub(super) fn set_remote(&self, url: Option<&str>) -> Result<()> {
        self.repository.create().and_then(|()| self.repository.set_url(url)).and_then(|()| self.register())
    }

    /// Puts a project in the registry with its remote, which is how another machine finds it.
    pub(super) fn register(&self) -> Result<()> {
        let Some(project) = &self.project else { return Ok(()) };
        let _lock = hold_registry(self.cx)?;
        self.cx.registry().set_remote(project, self.remote()?)
    }

    pub(super) fn exclusively<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        exclusively(self.cx, self.project.as_ref(), work)
    }

    pub(super) fn contents(&self, commit: Option<&str>, local: &Local) -> Result<Contents> {
        Contents::of(&self.repository, commit, local.tier, &local.files)
    }
}

impl Contents {
    /// What is the same as in `vetted` is neither unpacked nor vetted again.
    pub fn of(repository: &StateRepository, commit: Option<&str>, tier: Tier, vetted: &Files) -> Result<Self> {
        let Some(commit) = commit else { return Ok(Self::default()) };
        let (mut files, others) = repository.read(commit, |path| Sort::of(path, tier).is_some(), vetted)?;
        let mut refused: Vec<_> = others.into_iter().map(|path| (path, "pm syncs no such file".into())).collect();
        let new = Vec::from_iter(files.iter().filter(|&(path, text)| vetted.get(path) != Some(text)));
        let faults = crate::sys::on_each_core(&new, |&(path, text)| {
            vet::file(path, Sort::of(path, tier)?, text).err().map(|why| (path.clone(), why))
        });
        for (path, why) in faults.into_iter().flatten() {
            files.remove(&path);
            refused.push((path, why));
        }
        Ok(Self { files, refused })
    }
}

/// git would take a relative path from pm's own directory.
pub(super) fn resolve_url(given: &str) -> Result<String> {
    if given.trim().is_empty() || given.starts_with('-') || given.contains(char::is_control) {
        let cause = format!("{:?} is not the address of a repository", text::summary(given));
        return Err(Failure::invalid(cause, "give a URL or a path, as for `git clone`"));
    }
    if given.split('/').next().is_some_and(|start| start.contains(':') || start.starts_with('~')) {
        return Ok(given.into());
    }
    let path = std::fs::canonicalize(given).or_else(|_| std::path::absolute(given));
    Ok(path.cannot_at("resolve", given.as_ref())?.display().to_string())
}
