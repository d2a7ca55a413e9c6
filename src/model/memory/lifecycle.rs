//! How a task goes from one status to another, and who may take it there.

use super::Stamp;
use super::task::{Claim, Role, Status, Task};
use crate::model::trash::Which;
use crate::model::{Failure, Result};

const USUAL_ATTEMPTS: u16 = 3;
const SUBMITTED: &str = "sent for review";

/// Whoever is changing a task.
#[derive(Clone, Debug)]
pub struct Actor {
    pub stamp: Stamp,
    pub role: Role,
    /// Where they are.
    pub scope: Option<Which>,
    pub machine: String,
}

impl Actor {
    pub fn claim(&self) -> Claim {
        let scope = self.scope.as_ref().filter(|_| self.role == Role::Member).map(|scope| scope.id.clone());
        Claim { by: self.stamp.by.clone(), role: self.role, scope, machine: self.machine.clone(), since: self.stamp.at }
    }

    pub fn scope_name(&self) -> Option<&str> {
        self.scope.as_ref().map(|scope| scope.name.as_str())
    }

    pub fn is_agent(&self) -> bool {
        self.role != Role::Person
    }
}

impl Task {
    /// A claim that an edit of the status has left behind counts for nothing.
    pub fn live_claim(&self) -> Option<&Claim> {
        self.claim.as_ref().filter(|_| self.status == Status::Doing)
    }

    pub fn attempts_allowed(&self) -> u16 {
        self.max_attempts.unwrap_or(USUAL_ATTEMPTS)
    }

    pub fn start(&mut self, actor: &Actor) -> Result<()> {
        if self.is_held_by_the_feature_of(actor) && self.status == Status::Doing {
            return Ok(());
        }
        if self.kind.is_group() {
            let hint = format!("start one of its tasks; `pm task add TITLE --parent {}` adds one", self.id);
            return Err(self.refusal(format!("is {}, which only gathers tasks", self.a_kind()), hint));
        }
        if let Some(claim) = self.live_claim() {
            return Err(match claim.is_of_the_same_as(&actor.claim()) {
                true => self.refusal("is claimed already, by you", format!("`pm task show {}` prints it", self.id)),
                false if [claim.role, actor.role] == [Role::Visitor; 2] => self
                    .taken(&claim.by)
                    .hint("if that was this session before it was cleared, take it over with --force"),
                false => self.taken(&claim.by),
            });
        }
        self.check_may_change(actor)?;
        self.check_is(&[Status::Triage, Status::Todo, Status::Doing])?;
        self.set(Status::Doing, &actor.stamp, "started", None);
        self.claim = Some(actor.claim());
        Ok(())
    }

    /// An agent's word does not close what a feature holds: that waits for its merge.
    pub fn finish(&mut self, actor: &Actor, note: Option<String>, wants_review: bool) -> Result<()> {
        self.check_may_change(actor)?;
        let is_unmerged = actor.is_agent() && self.under_way().next().is_some();
        let is_for_review = wants_review || is_unmerged || (self.needs_review && self.status != Status::Review);
        let also = if is_for_review || actor.is_agent() { Status::Doing } else { Status::Review };
        self.check_is(&[Status::Triage, Status::Todo, Status::Doing, also])?;
        let (status, action) = if is_for_review { (Status::Review, SUBMITTED) } else { (Status::Done, "finished") };
        self.set(status, &actor.stamp, action, note);
        Ok(())
    }

    pub fn fail(&mut self, actor: &Actor, note: Option<String>) -> Result<()> {
        self.check_may_change(actor)?;
        self.check_is(&[Status::Triage, Status::Todo, Status::Doing, Status::Review])?;
        self.failures = self.failures.saturating_add(1);
        self.set(Status::Failed, &actor.stamp, "failed", note);
        Ok(())
    }

    pub fn retry(&mut self, actor: &Actor, note: Option<String>) -> Result<()> {
        self.check_is(&[Status::Failed])?;
        self.check_has_attempts()?;
        self.set(self.resting_status(), &actor.stamp, "retried", note);
        Ok(())
    }

    fn check_has_attempts(&self) -> Result<()> {
        if self.failures < self.attempts_allowed() {
            return Ok(());
        }
        let hint = format!("the person can allow more: `pm task update {} --max-attempts N`", self.id);
        Err(self.refusal(format!("has used all {} of its attempts", self.attempts_allowed()), hint))
    }

    pub fn approve(&mut self, actor: &Actor, note: Option<String>) -> Result<()> {
        self.check_is(&[Status::Review])?;
        let author = self.log.iter().rfind(|event| event.action == SUBMITTED).map(|event| &event.stamp.by);
        if actor.is_agent() && self.under_way().next().is_some() {
            return Err(self.refusal("is not merged yet", "it closes when its feature reaches the main branch"));
        }
        if actor.is_agent() && author == Some(&actor.stamp.by) {
            return Err(self.refusal("is your own work", "another agent or the person has to review it"));
        }
        self.set(Status::Done, &actor.stamp, "approved", note);
        Ok(())
    }

    pub fn reject(&mut self, actor: &Actor, note: Option<String>) -> Result<()> {
        self.check_is(&[Status::Review])?;
        self.set(self.resting_status(), &actor.stamp, "rejected", note);
        Ok(())
    }

    /// Goes to `status` by the step that leads there.
    pub fn move_to(&mut self, status: Status, actor: &Actor, note: Option<String>) -> Result<()> {
        match status {
            _ if status == self.status => Ok(()),
            Status::Doing => self.start(actor),
            Status::Done | Status::Review => self.finish(actor, note, status == Status::Review),
            Status::Failed => self.fail(actor, note),
            Status::Todo | Status::Triage if self.status == Status::Failed && actor.is_agent() => {
                self.retry(actor, note)
            }
            Status::Todo | Status::Triage | Status::Dropped => {
                self.check_may_change(actor)?;
                if actor.is_agent() && status != Status::Dropped {
                    self.check_has_attempts()?;
                }
                if let Some(holding) = self.under_way().next().filter(|_| status != Status::Dropped) {
                    let hint = "it returns to todo when that feature is deleted";
                    return Err(self.refusal(format!("is held by the feature `{}`", holding.name), hint));
                }
                self.set(status, &actor.stamp, format!("set {status}"), note);
                Ok(())
            }
        }
    }

    /// Takes it from whoever has it.
    pub fn release(&mut self, stamp: &Stamp, why: String) {
        self.set(self.resting_status(), stamp, "released", Some(why));
    }

    /// An agent leaves alone what another, or another team, is working on.
    pub fn check_may_change(&self, actor: &Actor) -> Result<()> {
        let claimant = self.live_claim().filter(|claim| !claim.is_of_the_same_as(&actor.claim()));
        let feature = self.under_way().next().filter(|_| !self.is_held_by_the_feature_of(actor));
        let feature = feature.map(|holding| format!("the feature `{}`", holding.name));
        let other = claimant.map(|claim| claim.by.clone()).or(feature);
        other.filter(|_| actor.is_agent()).map_or(Ok(()), |other| Err(self.taken(&other)))
    }

    pub fn check_is(&self, allowed: &[Status]) -> Result<()> {
        let id = &self.id;
        let hint = match self.status {
            _ if allowed.contains(&self.status) => return Ok(()),
            Status::Failed => format!("`pm task retry {id}` gives it another attempt"),
            Status::Review => format!("`pm task review {id}` takes --approve or --reject"),
            Status::Done | Status::Dropped => format!("`pm task update {id} --status todo` opens it again"),
            _ => format!("that is for a task whose status is {}", allowed[0]),
        };
        Err(self.refusal(format!("has the status {}", self.status), hint))
    }

    pub(super) fn set(&mut self, status: Status, stamp: &Stamp, action: impl Into<String>, note: Option<String>) {
        (self.status, self.claim) = (status, None);
        self.note(stamp, action, note);
    }

    pub fn refusal(&self, cause: impl AsRef<str>, hint: impl Into<String>) -> Failure {
        Failure::conflict(format!("task {} {}", self.id, cause.as_ref()), hint)
    }

    pub fn a_kind(&self) -> String {
        let kind = self.kind.to_string();
        format!("{} {kind}", if kind.starts_with('e') { "an" } else { "a" })
    }

    pub(super) fn taken(&self, by: &str) -> Failure {
        self.refusal(format!("is claimed by {by}"), "`pm task next` lists what is free")
    }

    /// What it is when no one person or agent has it.
    fn resting_status(&self) -> Status {
        if self.under_way().next().is_some() { Status::Doing } else { Status::Todo }
    }

    fn is_held_by_the_feature_of(&self, actor: &Actor) -> bool {
        actor.scope.as_ref().is_some_and(|scope| self.under_way().any(|holding| holding.carrier() == scope.id))
    }
}
