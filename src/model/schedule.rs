//! What the driver is to start as soon as it can: the tasks of runs, waiting features, and jobs.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::job::Job;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    pub runs: Vec<Run>,
    /// The first to start comes first.
    pub waiting: Vec<Waiting>,
    /// Those that are live, or have work that is neither applied nor put away.
    pub jobs: Vec<Job>,
}

/// The working off of all that is in one task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub task: String,
    pub title: String,
    pub parallel: usize,
    pub lands: bool,
    pub workflow: Option<String>,
    pub since: Timestamp,
    pub is_paused: bool,
    /// Why it cannot go on without the person.
    pub fault: Option<String>,
    /// Why no task can start while nobody works on any. Unlike a fault, it passes once one can.
    #[serde(default)]
    pub impasse: Option<String>,
    pub done: usize,
    pub total: usize,
    /// A task whose feature was deleted is not dispatched again.
    pub dispatched: BTreeSet<String>,
    /// Each feature's id with the time that it was ready, so that one which the person takes out, or whose
    /// landing they undo, stays out.
    pub queued: BTreeSet<String>,
}

/// A feature that waits for a free place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub name: String,
    pub since: Timestamp,
    pub fault: Option<String>,
}

impl Schedule {
    pub fn live_jobs_in<'a>(&'a self, scope_id: &'a str) -> impl Iterator<Item = &'a Job> {
        self.jobs.iter().filter(move |job| job.is_live() && job.scope.id == scope_id)
    }

    pub fn has_dispatches(&self) -> bool {
        self.runs.iter().any(Run::is_moving) || self.waiting.iter().any(|feature| feature.fault.is_none())
    }

    pub fn has_work(&self) -> bool {
        self.has_dispatches() || self.jobs.iter().any(Job::is_live)
    }

    /// The first thing in it that needs the person.
    pub fn fault(&self) -> Option<String> {
        let of_run = |run: &Run| Some(format!("the run of {} has stopped: {}", run.title, run.obstacle()?));
        let of_feature = |one: &Waiting| Some(format!("{} could not start: {}", one.name, one.fault.as_ref()?));
        self.runs.iter().find_map(of_run).or_else(|| self.waiting.iter().find_map(of_feature))
    }
}

impl Run {
    pub fn is_moving(&self) -> bool {
        !self.is_paused && self.fault.is_none()
    }

    pub fn obstacle(&self) -> Option<&str> {
        self.fault.as_deref().or(self.impasse.as_deref().filter(|_| !self.is_paused))
    }

    pub fn standing(&self) -> &'static str {
        match (self.is_paused, self.obstacle()) {
            (true, _) => "paused",
            (_, Some(_)) => "stopped",
            _ => "running",
        }
    }
}

/// Whether two lists of expected files may share one. A directory holds all below it, and a pattern all
/// that starts as it does.
pub fn overlap(some: &[String], others: &[String]) -> bool {
    let holds = |outer: &String, inner: &String| {
        let [outer, inner] = [outer, inner].map(|path| path.trim().trim_start_matches("./"));
        match outer.split_once(['*', '?', '{']) {
            Some((start, _)) => inner.starts_with(start),
            None => outer == "." || std::path::Path::new(inner).starts_with(outer),
        }
    };
    some.iter().any(|one| others.iter().any(|other| holds(one, other) || holds(other, one)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directories_and_patterns_overlap_with_what_they_hold() {
        let meet = |one: &str, other: &str| overlap(&[one.into()], &[other.into()]);
        assert!(meet("./src/a.rs", "src/a.rs") && meet("src/", "src/a.rs") && meet("src/db/x.rs", "src/*.rs"));
        assert!(!meet("src/a", "src/ab") && !meet("src/*.rs", "docs/a.md"));
    }
}
