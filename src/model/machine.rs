//! Another machine that runs pm, and what was last seen of it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::snapshot::{ProjectView, Snapshot};
use super::{Failure, Result, name};

/// Stands between a machine's name and a project's, as in `box:shop`.
pub const SEPARATOR: char = ':';

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// Its file's name.
    #[serde(skip)]
    pub name: String,
    /// As ssh takes it.
    pub target: String,
    /// What a login shell there runs as pm.
    pub program: String,
    /// What its pm calls itself, by which a message from there is told from others.
    #[serde(default)]
    pub id: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sight {
    pub snapshot: Arc<Snapshot>,
    pub heard: Timestamp,
    #[serde(skip)]
    pub is_live: bool,
    /// Why it is not. None while the first connection is being made.
    #[serde(skip)]
    pub fault: Option<Failure>,
}

impl Machine {
    /// Nothing in it can be an option of ssh, or more than a word to a shell.
    pub fn checked(self) -> Result<Self> {
        name::check_word("machine", &self.name)?;
        let is_word = |text: &str, marks: &str| {
            !text.is_empty() && !text.starts_with('-') && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
        };
        if !is_word(&self.target, "-_.@:/[]%+") {
            return Err(Failure::invalid(
                format!("{:?} is not a target for ssh", self.target),
                "give HOST, USER@HOST or ssh://HOST:PORT, and put any options into ~/.ssh/config",
            ));
        }
        if !is_word(&self.program, "-_./~+") {
            return Err(Failure::invalid(
                format!("{:?} is not a plain path", self.program),
                "give one without spaces or quotes, or put pm on the PATH of a login shell there",
            ));
        }
        Ok(self)
    }

    /// One of its projects, as it is called here.
    pub fn qualify(&self, project: &str) -> String {
        format!("{}{SEPARATOR}{project}", self.name)
    }
}

impl Snapshot {
    pub fn take_in(&mut self, machine: &Machine, Sight { snapshot, heard, is_live, fault }: &Sight) {
        self.projects.extend(snapshot.projects.iter().map(|view| ProjectView {
            name: machine.qualify(&view.name),
            machine: Some(machine.name.clone()),
            stale_since: (!is_live).then_some(*heard),
            ..view.clone()
        }));
        let theirs =
            snapshot.problems.iter().map(|problem| problem.clone().context(format_args!("on {}", machine.name)));
        self.problems.extend(fault.iter().cloned().chain(theirs));
    }
}
