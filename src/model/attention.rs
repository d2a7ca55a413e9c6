//! What needs the person, most urgent first.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::agent::State;
use super::ask::Ask;
use super::check::{Setback, Verdict};
use super::cost::Usage;
use super::forecast::Outlook;
use super::scope::{Scope, Status};
use super::snapshot::AgentView;
use super::text;

/// In order of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Attention {
    Asking,
    Blocked,
    Failing,
    Cleanup,
    Ready,
    Dead,
    Unarmed,
    Denied,
    Paused,
    Stalled,
}

#[derive(Debug, PartialEq)]
pub struct Need {
    /// The same for as long as it is the same need, and when that comes back after a more urgent one.
    pub id: String,
    pub kind: Attention,
    pub reason: String,
    /// The agent to turn to.
    pub agent: Option<String>,
}

impl Need {
    fn new(kind: Attention, reason: String, agent: Option<String>, occasion: &impl Serialize) -> Self {
        let id = text::digest(&serde_json::json!((kind, &reason, &agent, occasion)).to_string())[..8].into();
        Self { id, kind, reason, agent }
    }
}

/// What is known of a scope besides its record and its agents.
#[derive(Default)]
pub struct Situation {
    /// What of a feature has vanished, if anything has.
    pub stale: Option<&'static str>,
    /// Its place in the merge queue, from 1.
    pub queued: Option<usize>,
    pub outlook: Outlook,
    /// The open ones, oldest first.
    pub asks: Vec<Ask>,
    pub has_live_job: bool,
    /// Whether it came by a pull, and has no worktree here.
    pub is_elsewhere: bool,
    /// For `main`: what holds up all of the project's unattended work.
    pub standstill: Option<String>,
    pub cost: Usage,
}

/// The first need that applies.
pub fn need(
    scope: &Scope,
    &Situation { stale, queued, ref asks, has_live_job, ref standstill, .. }: &Situation,
    agents: &[AgentView],
) -> Option<Need> {
    let of_scope = |kind, reason: &str| Need::new(kind, text::summary(reason), scope.set_by.clone(), &scope.since);
    let of_agent = |kind, agent: &AgentView, reason: Option<&str>| {
        let reason = reason.map_or_else(|| format!("{} is {}", agent.name, agent.state), Into::into);
        let occasion = (agent.since, agent.dialog.as_ref().map(|dialog| &dialog.id));
        Need::new(kind, reason, Some(agent.name.clone()), &occasion)
    };
    let in_state = |state, kind| {
        let will_pass =
            |agent: &AgentView| agent.retries_at.is_some() || agent.resumption.is_some_and(|then| then.is_known);
        let agent = agents.iter().find(|agent| agent.state == state && !will_pass(agent))?;
        Some(of_agent(kind, agent, agent.reason.as_deref()))
    };
    let asked = || {
        let ask = asks.iter().find(|ask| !awaits_decider(ask, agents))?;
        let agent = agents.iter().find(|agent| agent.name == ask.agent).map(|agent| agent.name.clone());
        Some(Need::new(Attention::Blocked, text::summary(&ask.question), agent, &ask.id))
    };
    let blocked = || {
        let question = scope.reason.as_deref().unwrap_or("waiting for your answer");
        (scope.status == Status::Blocked).then(|| of_scope(Attention::Blocked, question))
    };
    let is_with_pm = queued.is_some() || scope.checked.as_ref().is_some_and(|run| run.verdict == Verdict::Running);
    let ready = || {
        // Mail that is yet to be read may be rework.
        let is_settled = agents.iter().all(|agent| !agent.has_work());
        let approved = scope
            .pr
            .as_ref()
            .filter(|pr| pr.is_approved && is_settled)
            .map(|pr| format!("PR #{} is approved", pr.number));
        let reason = approved.or_else(|| (scope.status == Status::Ready).then(|| "waiting for your merge".into()))?;
        let is_quiet = agents.iter().all(|agent| agent.state != State::Busy && agent.resumes_at().is_none());
        (is_quiet && !is_with_pm && scope.setback.is_none()).then(|| of_scope(Attention::Ready, &reason))
    };
    let failing = || {
        let hook = scope.failed_hooks.iter().next().map(|(hook, why)| format!("{hook}.sh {why}"));
        let is_seen_to = |setback: &&Setback| {
            is_with_pm
                || agents.iter().any(|agent| agent.state.is_working() || (setback.is_with_team && agent.has_work()))
        };
        let setback = scope.setback.iter().find(|setback| !is_seen_to(setback)).map(|setback| setback.reason.clone());
        Some(of_scope(Attention::Failing, &hook.or(setback)?))
    };
    let ended_pr = || scope.pr.as_ref().and_then(|pr| pr.ending()).map(|ending| of_scope(Attention::Cleanup, &ending));
    let denied = || {
        let agent = agents.iter().find(|agent| agent.denied.is_some() && agent.state != State::Busy)?;
        Some(of_agent(Attention::Denied, agent, agent.denied.as_deref()))
    };
    let stalled = || {
        let team = || agents.iter().filter(|agent| agent.state != State::Stopped);
        let last = team().max_by_key(|agent| (agent.last_line.is_some(), agent.since))?;
        let rests = |agent: &AgentView| matches!(agent.state, State::Idle | State::Parked) && agent.unread == 0;
        let at_rest = team().all(|agent| rests(agent) && agent.piloted().is_none()) && !has_live_job;
        let reason = last.reason.as_deref().unwrap_or("the team stopped without saying why");
        (at_rest && scope.status == Status::Wip && !scope.is_main() && !is_with_pm)
            .then(|| of_agent(Attention::Stalled, last, Some(reason)))
    };
    let of_autopilot = |kind, reason: fn(&AgentView) -> Option<String>| {
        let (agent, reason) = agents.iter().find_map(|agent| Some((agent, reason(agent)?)))?;
        Some(Need::new(kind, text::summary(&reason), Some(agent.name.clone()), &agent.piloted()?.since))
    };

    in_state(State::Asking, Attention::Asking)
        .or_else(asked)
        .or_else(blocked)
        .or_else(failing)
        .or_else(ended_pr)
        .or_else(|| stale.map(|reason| of_scope(Attention::Cleanup, reason)))
        .or_else(ready)
        .or_else(|| of_autopilot(Attention::Blocked, |agent| agent.piloted()?.question(agent.report.as_ref())))
        .or_else(|| in_state(State::Dead, Attention::Dead))
        .or_else(|| in_state(State::Unarmed, Attention::Unarmed))
        .or_else(denied)
        .or_else(|| in_state(State::Limited, Attention::Paused))
        .or_else(|| standstill.as_ref().map(|reason| of_scope(Attention::Paused, reason)))
        .or_else(|| of_autopilot(Attention::Stalled, |agent| agent.piloted()?.stalled.clone()))
        .or_else(stalled)
}

/// Whether autopilot has yet to answer it or to hand it to the person.
pub fn awaits_decider(ask: &Ask, agents: &[AgentView]) -> bool {
    ask.escalated.is_none() && agents.iter().any(|agent| agent.name == ask.agent && agent.piloted().is_some())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::model::scope::{MAIN, Member};

    fn agent(state: State) -> AgentView {
        let member = Member { name: "a".into(), definition: "a".into(), harness: "h".into(), active: true };
        AgentView::without_record(&member, state)
    }

    fn kind(name: &str, status: Status, stale: Option<&'static str>, agents: &[AgentView]) -> Option<Attention> {
        let scope = Scope { status, ..Scope::new(name, name, Timestamp::UNIX_EPOCH) };
        need(&scope, &Situation { stale, ..Situation::default() }, agents).map(|need| need.kind)
    }

    #[test]
    fn each_need_hides_the_ones_below_it() {
        let denied = AgentView { denied: Some("rm".into()), ..agent(State::Idle) };
        let team = [State::Asking, State::Dead, State::Unarmed].map(agent);
        let team = [&team[..], &[denied, agent(State::Limited), agent(State::Idle)]].concat();
        assert_eq!(kind("f", Status::Blocked, Some("gone"), &team), Some(Attention::Asking));
        assert_eq!(kind("f", Status::Blocked, Some("gone"), &team[1..]), Some(Attention::Blocked));
        assert_eq!(kind("f", Status::Ready, Some("gone"), &team[1..]), Some(Attention::Cleanup));
        assert_eq!(kind("f", Status::Ready, None, &team[1..]), Some(Attention::Ready));
        let rest = [Attention::Dead, Attention::Unarmed, Attention::Denied, Attention::Paused, Attention::Stalled];
        for (from, expected) in (1..).zip(rest) {
            assert_eq!(kind("f", Status::Wip, None, &team[from..]), Some(expected));
        }
    }

    #[test]
    fn work_in_hand_needs_nobody() {
        assert_eq!(kind("f", Status::Ready, None, &[agent(State::Busy)]), None);
        assert_eq!(kind("f", Status::Wip, None, &[AgentView { unread: 1, ..agent(State::Idle) }]), None);
        assert_eq!(kind("f", Status::Wip, None, &[agent(State::Stopped)]), None);
        assert_eq!(kind("f", Status::Wip, None, &[]), None);
        assert_eq!(kind(MAIN, Status::Wip, None, &[agent(State::Idle)]), None);
    }
}
