//! Projects: starting one, taking on an existing repository, listing them.

mod close;
mod delete;
mod init;
mod list;
mod moved;
mod notes;
mod open;
mod register;

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

pub use close::{Close, Closed};
pub use delete::{Delete, Deleted};
pub use init::Init;
pub use list::{List, Listed};
pub use notes::{Edition, Noted, Notes};
pub use open::{Open, Opened, open_scopes, open_sessions};
pub use register::{Proposal, Register};

use super::context::{InProject, InScope};
use super::{Context, agent, machine, session};
use crate::git::Git;
use crate::model::config::Code;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::workflow::ORCHESTRATOR;
use crate::model::{Failure, Result, name, setting};
use crate::store::{Project, config};

// The argument and flags of a command that works on one project or on all.
#[derive(Args, Default)]
pub struct OnProjects {
    /// The project [default: the one you are in]
    #[arg(conflicts_with = "project")]
    pub name: Option<String>,
    /// Every project on this machine
    #[arg(long, conflicts_with_all = ["name", "project"])]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl OnProjects {
    fn find(self, cx: &Context) -> Result<Vec<Project>> {
        if self.all {
            cx.projects()
        } else {
            Ok(vec![cx.project(&InProject { project: self.name.or(self.within.project) })?])
        }
    }
}

// What a project may be given to describe it.
#[derive(Args, Clone, Default)]
pub struct Profile {
    /// A short name, such as SHOP, that may stand before the ids of its tasks
    #[arg(long, value_parser = |written: &str| Code::try_from(written.to_owned()))]
    pub code: Option<Code>,
    /// What the project is, for the recap
    #[arg(long, value_name = "TEXT")]
    pub description: Option<String>,
}

impl Profile {
    pub fn store(&self, cx: &Context, project: &Project) -> Result<()> {
        let given =
            [(setting::CODE, self.code.clone().map(|code| code.0)), (setting::DESCRIPTION, self.description.clone())];
        given.into_iter().filter_map(|(key, value)| Some((key, value?))).try_for_each(|(key, value)| {
            config::edit(&cx.dirs, Some(project), &setting::Key::parse(key)?.path, Some(&value.into()))
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Added {
    pub name: String,
    pub root: PathBuf,
    pub main_branch: String,
    pub orchestrator: Option<agent::Started>,
}

/// The name given, or else the directory's.
fn name_for(given: Option<String>, dir: &Path) -> Result<String> {
    let name = given.unwrap_or_else(|| dir.file_name().unwrap_or_default().to_string_lossy().into());
    name::check_project(&name).map(|()| name)
}

/// A project that has left its root no longer holds on to its name.
fn check_name_is_free(cx: &Context, name: &str) -> Result<()> {
    if let Some((machine, _)) = machine::locate(cx, name)? {
        let cause = format!("`{name}` would stand for a project of the machine {}", machine.name);
        return Err(Failure::conflict(cause, "pass --name with another name"));
    }
    match cx.registry().find(name)? {
        Some(other) if other.is_here() => Err(Failure::conflict(
            format!("a project named `{name}` is already at {}", other.root.display()),
            "pass --name with another name",
        )),
        _ => Ok(()),
    }
}

pub(super) fn main_branch(checkout: &Path) -> Result<String> {
    Git::at(checkout).default_branch()?.ok_or_else(|| {
        Failure::conflict(format!("{} is not on a branch", checkout.display()), "switch to its main branch, then retry")
    })
}

/// Gives a root that has its `main` a `.pm/`, if it lacks one, and a place in the registry.
pub(super) fn enrol(cx: &Context, project: &Project, main_branch: &str) -> Result<()> {
    if !Project::is_root(&project.root) {
        project
            .create_state(&Scope { workflow: Some(ORCHESTRATOR.into()), ..Scope::new(MAIN, main_branch, cx.now()) })?;
        Git::at(project.state()).init()?;
    }
    cx.record(project, MAIN, Change::ProjectAdded { checkout: project.worktree(MAIN) })?;
    cx.registry().add(project)
}

/// Opens the main session of a new project. The project stands even if this fails.
fn open(cx: &Context, project: Project, with_orchestrator: bool) -> Result<Added> {
    let start = || {
        if !with_orchestrator {
            return session::open(cx, &project, MAIN).map(|_| None);
        }
        let spawn =
            agent::Spawn { name: orchestrator(cx, &project)?, agent: None, place: InScope::named(&project.name, MAIN) };
        spawn.start(cx).map(Some)
    };
    let orchestrator = cx.or_warn(start()).flatten();
    Ok(Added { main_branch: project.scopes().get(MAIN)?.branch, name: project.name, root: project.root, orchestrator })
}

/// The name of the agent that dispatches a project's features.
pub fn orchestrator(cx: &Context, project: &Project) -> Result<String> {
    Ok(cx.library(Some(project))?.workflow(ORCHESTRATOR)?.team.agents.swap_remove(0))
}
