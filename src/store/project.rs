//! A project's root: `main/`, one directory per feature, and `.pm/`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file;
use crate::model::address::Address;
use crate::model::ask::Ask;
use crate::model::scope::{MAIN, Scope};
use crate::model::snapshot::ProjectView;
use crate::model::{Failure, IoContext, Result};
use crate::sys::lock::Lock;

/// The version of everything under `.pm/`.
const FORMAT: u32 = 1;
const NAME_FILE: &str = ".pm/local/name";

/// `.pm/pm.toml`. Other tools also keep a `.pm/`; only pm's has this file.
#[derive(Serialize, Deserialize)]
struct Marker {
    format: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub name: String,
    /// Canonical.
    pub root: PathBuf,
}

/// What a project-wide lock guards. Take that of [`super::intents`] first, and `Records` last.
#[derive(Clone, Copy)]
pub enum Guarded {
    /// Creating tmux sessions.
    Sessions,
    /// One read-modify-write of a scope's record.
    Records,
    /// Changes to tasks, decisions, comments and reports.
    Memory,
    /// A consolidation, for as long as its model takes.
    Consolidation,
}

impl Project {
    /// Another machine's path may exist here too, so its project gets a root that nothing can be below.
    pub fn of(view: &ProjectView) -> Self {
        let root = if view.machine.is_none() { view.root.clone() } else { "/dev/null".into() };
        Self { name: view.name.clone(), root }
    }

    pub fn is_root(dir: &Path) -> bool {
        dir.join(".pm/pm.toml").is_file()
    }

    /// Writes a new `.pm/`, with the marker last.
    pub fn create_state(&self, main: &Scope) -> Result<()> {
        self.ignore_what_is_local()?;
        self.scopes().create(main)?;
        self.hooks().create_templates()?;
        self.docs().create_template()?;
        file::write_toml(&self.marker(), &Marker { format: FORMAT })
    }

    /// What the project at `root` was last registered as, wherever that root was then.
    pub fn last_name(root: &Path) -> Option<String> {
        Some(file::read_edited(&root.join(NAME_FILE)).ok()??.trim().into())
    }

    pub(super) fn keep_name(&self) -> Result<()> {
        if Self::is_root(&self.root) {
            file::write(&self.root.join(NAME_FILE), &format!("{}\n", self.name))
        } else {
            Ok(())
        }
    }

    pub fn ignore_what_is_local(&self) -> Result<()> {
        file::write(&self.state().join(".gitignore"), "/local/\n")
    }

    /// Whether this machine has its checkout. The registry may come from another.
    pub fn is_here(&self) -> bool {
        self.root.join(MAIN).is_dir() && Self::is_root(&self.root)
    }

    /// Whether a later pm wrote it, so that this one has to leave it alone.
    pub fn is_newer(&self) -> bool {
        matches!(file::read_toml(&self.marker()), Ok(Some(Marker { format })) if format > FORMAT)
    }

    /// Refuses a project that is not on this machine, or that a newer pm wrote.
    pub fn checked(self) -> Result<Self> {
        let is_of_use = |marker: &Marker| marker.format > FORMAT || self.root.join(MAIN).is_dir();
        let Some(Marker { format }) = file::read_toml(&self.marker())?.filter(is_of_use) else {
            return Err(Failure::not_found(
                format!("project `{}` is not on this machine: {} holds no checkout", self.name, self.root.display()),
                format!(
                    "bring it here with `pm restore {0}`; if it moved, run `pm register` in its new place; \
                    to forget it, run `pm delete {0}`",
                    shell_words::quote(&self.name)
                ),
            ));
        };
        check_format(&format!("project `{}`", self.name), format).map(|()| self)
    }

    /// Refuses the `pm.toml` of a remote that a newer pm has pushed to.
    pub fn check_marker(text: &str) -> Result<()> {
        check_format("the remote's state", file::parse_toml::<Marker>(text, Path::new("pm.toml"))?.format)
    }

    pub fn state(&self) -> PathBuf {
        self.root.join(".pm")
    }

    /// What belongs to this machine and never syncs.
    pub fn local(&self) -> PathBuf {
        self.root.join(".pm/local")
    }

    /// The real path of a scope's worktree; `main` may be a link.
    pub fn worktree(&self, scope: &str) -> PathBuf {
        let path = self.root.join(scope);
        if scope == MAIN { fs::canonicalize(&path).unwrap_or(path) } else { path }
    }

    pub fn address(&self, scope: &str, name: &str) -> Address {
        Address { name: name.into(), scope: scope.into(), project: self.name.clone() }
    }

    pub fn lock(&self, guarded: Guarded) -> Result<Lock> {
        Lock::acquire(&self.lock_path(), guarded as u8).cannot_at("lock", &self.lock_path())
    }

    /// None if someone else holds it.
    pub fn try_lock(&self, guarded: Guarded) -> Result<Option<Lock>> {
        Lock::try_acquire(&self.lock_path(), guarded as u8).cannot_at("lock", &self.lock_path())
    }

    fn lock_path(&self) -> PathBuf {
        self.local().join("project.lock")
    }

    /// The directories in which anything that the dashboard shows will cause an event.
    pub fn watched_dirs(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let (root, scopes, landing) = (self.root.clone(), self.scopes().dir, self.landing().dir);
        let own =
            [self.agents_dir(), self.mail_dir(), self.summaries_dir(), self.journal_dir(), self.shelf::<Ask>().dir()];
        let memory = super::memory::FOLDERS.map(|folder| self.state().join(folder));
        [root, self.state(), scopes, landing].into_iter().chain(own).chain(memory)
    }

    fn marker(&self) -> PathBuf {
        self.state().join("pm.toml")
    }
}

fn check_format(what: &str, format: u32) -> Result<()> {
    if format > FORMAT {
        let cause = format!("{what} is in format {format}, and this pm reads up to {FORMAT}");
        return Err(Failure::conflict(cause, "run `pm update`; nothing in it was changed"));
    }
    Ok(())
}
