//! A feature's hold on a task, from its dispatch until its work is on the main branch or nowhere.

use serde::{Deserialize, Serialize};

use super::Stamp;
use super::lifecycle::Actor;
use super::task::{Status, Task};
use crate::model::check::Verdict;
use crate::model::scope::Scope;
use crate::model::trash::Which;
use crate::model::{Result, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holding {
    pub name: String,
    /// The feature's id, then that of each feature that its work was merged into.
    pub route: Vec<String>,
    /// What its team was told besides the task.
    pub brief: Option<String>,
    pub summary: Option<String>,
    pub checks: Option<Verdict>,
    pub pull_request: Option<String>,
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Ending {
    /// On the main branch. GitHub does not always name the commit.
    Landed {
        commit: Option<String>,
    },
    /// On a branch that is neither the main one nor a feature's.
    Aside {
        branch: String,
        commit: String,
    },
    Gone,
}

/// Where the work in a feature's branch has gone.
pub enum Destination {
    Feature(Which),
    End(Ending),
}

impl Holding {
    /// The id of the feature whose branch has the work now.
    pub fn carrier(&self) -> &str {
        self.route.last().map_or("", String::as_str)
    }

    pub fn is_of(&self, scope: &Scope) -> bool {
        self.route.first() == Some(&scope.id)
    }

    /// Keeps what would go with the feature.
    pub fn remember(&mut self, scope: &Scope, tip: Option<&str>, summary: Option<String>) {
        let run =
            scope.checked.as_ref().filter(|run| Some(run.commit.as_str()) == tip && run.verdict != Verdict::Running);
        self.name.clone_from(&scope.name);
        self.summary = summary.or(self.summary.take());
        self.checks = run.map(|run| run.verdict).or(self.checks);
        self.pull_request = scope.pr.as_ref().map(|pr| pr.url.clone());
    }

    pub fn standing(&self) -> String {
        match &self.ending {
            None if self.route.len() > 1 => "merged into another feature, and waiting for that".into(),
            None => "open".into(),
            Some(Ending::Landed { commit: Some(commit) }) => format!("merged as {}", text::short_id(commit)),
            Some(Ending::Landed { commit: None }) => "merged".into(),
            Some(Ending::Aside { branch, .. }) => format!("merged into {branch}, and waiting for the main branch"),
            Some(Ending::Gone) => "gone, with none of its work on the main branch".into(),
        }
    }
}

impl Task {
    /// The holdings that may yet close it.
    pub fn under_way(&self) -> impl Iterator<Item = &Holding> {
        let may_land = |holding: &&Holding| matches!(holding.ending, None | Some(Ending::Aside { .. }));
        self.features.iter().filter(may_land).filter(|_| self.status.is_open())
    }

    /// Several features may try one task, but none takes it from someone who has claimed it.
    pub fn check_may_dispatch(&self, actor: &Actor) -> Result<()> {
        match self.live_claim() {
            Some(claim) if !claim.is_of_the_same_as(&actor.claim()) => Err(self.taken(&claim.by)),
            _ => self.check_is(&[Status::Todo, Status::Triage, Status::Doing, Status::Review]),
        }
    }

    pub fn hand_to(&mut self, scope: &Scope, brief: Option<String>, stamp: &Stamp) {
        if !self.features.iter().any(|holding| holding.is_of(scope)) {
            let (name, route) = (scope.name.clone(), vec![scope.id.clone()]);
            self.features.push(Holding { name, route, brief, ..Holding::default() });
            self.set(Status::Doing, stamp, format!("dispatched as {}", scope.name), None);
        }
    }

    /// Follows the work that the feature with the id `carrier` has.
    pub fn follow(&mut self, carrier: &str, destination: &Destination, stamp: &Stamp) {
        let is_meant = |holding: &&mut Holding| {
            holding.carrier() == carrier && matches!(holding.ending, None | Some(Ending::Aside { .. }))
        };
        let mut news = Vec::new();
        for holding in self.features.iter_mut().filter(is_meant) {
            match destination {
                Destination::Feature(parent) => holding.route.push(parent.id.clone()),
                // Its feature's end does not take back work that is on another branch.
                Destination::End(Ending::Gone | Ending::Aside { .. }) if holding.ending.is_some() => continue,
                Destination::End(ending) => holding.ending = Some(ending.clone()),
            }
            news.push(format!("{} is {}", holding.name, holding.standing()));
        }
        let Some(news) = Some(news.join("; ")).filter(|news| !news.is_empty()) else { return };
        let is_unheld = self.under_way().next().is_none() && self.live_claim().is_none();
        match destination {
            Destination::End(Ending::Landed { .. }) if self.status != Status::Done => {
                self.set(if self.needs_review { Status::Review } else { Status::Done }, stamp, "landed", Some(news))
            }
            Destination::End(Ending::Gone) if is_unheld && matches!(self.status, Status::Doing | Status::Review) => {
                self.set(Status::Todo, stamp, "released", Some(news))
            }
            _ => self.note(stamp, "noted", Some(news)),
        }
    }

    /// Gives up the holdings whose feature or branch has vanished.
    pub fn abandon(&mut self, is_lost: impl Fn(&Holding) -> bool, stamp: &Stamp) {
        for lost in self.under_way().filter(|holding| is_lost(holding)).cloned().collect::<Vec<_>>() {
            self.features.iter_mut().filter(|holding| **holding == lost).for_each(|holding| holding.ending = None);
            self.follow(lost.carrier(), &Destination::End(Ending::Gone), stamp);
        }
    }

    /// The feature is back. With `is_unmerged` its work has also left its base again.
    pub fn return_to(&mut self, scope: &Scope, is_unmerged: bool, stamp: &Stamp) {
        let (before, was_landed) = (self.features.clone(), self.has_landed());
        for holding in &mut self.features {
            let is_back = is_unmerged || (holding.ending == Some(Ending::Gone) && holding.carrier() == scope.id);
            if let Some(place) = holding.route.iter().position(|id| *id == scope.id).filter(|_| is_back) {
                holding.route.truncate(place + 1);
                holding.ending = None;
            }
        }
        let is_reopened = self.status == Status::Done && was_landed && !self.has_landed();
        if self.features != before && (is_reopened || self.status == Status::Todo) {
            self.set(Status::Doing, stamp, "resumed", Some(format!("{} is open again", scope.name)));
        }
    }

    fn has_landed(&self) -> bool {
        self.features.iter().any(|holding| matches!(holding.ending, Some(Ending::Landed { .. })))
    }
}
