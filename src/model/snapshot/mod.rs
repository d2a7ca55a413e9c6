//! Everything at one moment. The dashboard and `pm status` show this one value.

mod agent;
mod scope;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::agent::AgentView;
pub use self::scope::ScopeView;
use super::Failure;
use super::address::Address;
use super::check::Verdict;
use super::cost::Overrun;
use super::dialog::Dialog;
use super::schedule::Schedule;

/// Raised only if a field is removed or changes its meaning.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub projects: Vec<ProjectView>,
    /// Files that could not be read. Everything else is still shown.
    pub problems: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectView {
    pub name: String,
    pub root: PathBuf,
    pub scopes: Vec<ScopeView>,
    /// The features in the merge queue, the next to land first.
    pub queue: Vec<String>,
    pub schedule: Schedule,
    /// Set while its budget is spent.
    pub overrun: Option<Overrun>,
    /// The other machine that it is on. Its paths are then that machine's.
    pub machine: Option<String>,
    /// When that machine was last heard, if it does not answer.
    pub stale_since: Option<Timestamp>,
}

impl Snapshot {
    /// The scopes that need the person: the most urgent first, then the one waiting longest.
    pub fn needs(&self) -> Vec<(&ProjectView, &ScopeView)> {
        let mut needs: Vec<_> = self.scopes().filter(|(_, scope)| scope.attention.is_some()).collect();
        needs.sort_by_key(|(_, scope)| (scope.attention, scope.waiting_since));
        needs
    }

    pub fn scopes(&self) -> impl Iterator<Item = (&ProjectView, &ScopeView)> {
        self.projects.iter().flat_map(|project| project.scopes.iter().map(move |scope| (project, scope)))
    }

    /// Those that are on this machine.
    pub fn own_projects(&self) -> impl Iterator<Item = &ProjectView> {
        self.projects.iter().filter(|view| view.machine.is_none())
    }

    pub fn scope(&self, project: &str, name: &str) -> Option<&ScopeView> {
        self.projects.iter().find(|view| view.name == project)?.scopes.iter().find(|scope| scope.name == name)
    }

    /// Every agent whose open dialog asks the same as `dialog`, with that dialog.
    pub fn asking_alike<'a>(&'a self, dialog: &'a Dialog) -> impl Iterator<Item = (Address, &'a Dialog)> {
        self.scopes().flat_map(move |(project, scope)| {
            scope.agents.iter().filter_map(move |agent| {
                let address =
                    Address { name: agent.name.clone(), scope: scope.name.clone(), project: project.name.clone() };
                Some((address, agent.dialog.as_ref().filter(|open| open.is_like(dialog))?))
            })
        })
    }

    /// Whether the two differ in nothing but the insides of their scopes.
    pub fn has_the_outline_of(&self, other: &Self) -> bool {
        let outline = |Self { version, projects, problems }: &Self| {
            let of = |view: &ProjectView| {
                let names: Vec<_> = view.scopes.iter().map(|scope| scope.name.clone()).collect();
                let ProjectView { name, root, scopes: _, queue, schedule, overrun, machine, stale_since } = view;
                (
                    name.clone(),
                    root.clone(),
                    names,
                    queue.clone(),
                    schedule.clone(),
                    overrun.clone(),
                    machine.clone(),
                    *stale_since,
                )
            };
            (*version, problems.clone(), projects.iter().map(of).collect::<Vec<_>>())
        };
        outline(self) == outline(other)
    }

    pub fn agents(&self) -> impl Iterator<Item = &AgentView> {
        self.scopes().flat_map(|(_, scope)| &scope.agents)
    }

    /// Whether there is work that stands still unless a driver runs.
    pub fn awaits_driver(&self) -> bool {
        self.scopes().any(|(_, scope)| scope.queued.is_some() || scope.checks == Some(Verdict::CutShort))
            || self.is_unattended()
    }

    /// Whether the person counts on the driver to go on while they are away.
    pub fn is_unattended(&self) -> bool {
        self.projects.iter().any(|project| project.schedule.has_work())
            || self.agents().any(|agent| agent.state.is_running() && agent.piloted().is_some())
    }

    pub fn working(&self) -> usize {
        self.agents().filter(|agent| agent.state.is_working()).count()
    }
}
