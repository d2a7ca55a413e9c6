//! Sending a nudge, holding it back, or finding a stall.

use crate::git::Git;
use crate::harness;
use crate::model::agent::State;
use crate::model::autopilot::{self, Autopilot};
use crate::model::journal::Deed;
use crate::model::scope::Status;
use crate::model::snapshot::{AgentView, ProjectView, ScopeView};
use crate::model::{Result, text};
use crate::ops::{Context, cost, msg, snapshot};
use crate::store::Project;
use crate::tmux::Tmux;

/// For how long a key counts as typing.
const TYPING_SECONDS: i64 = 30;

/// What the snapshot shows to be in the way of a nudge.
pub fn hindrance(project: &ProjectView, scope: &ScopeView, agent: &AgentView) -> Option<String> {
    let has_job = project.schedule.live_jobs_in(&scope.id).any(|job| job.parent == agent.name);
    let reasons = [
        (agent.state == State::Asking, "a dialog is open, which only you may answer".into()),
        (!matches!(agent.state, State::Idle | State::Parked), format!("it is {}", agent.state)),
        (agent.unread > 0, "it has mail to read".into()),
        (scope.asks.iter().any(|ask| ask.agent == agent.name), "it waits for an answer".into()),
        (has_job, "it waits for a job".into()),
        (scope.status != Status::Wip, format!("{} is {}", scope.name, scope.status)),
    ];
    let of_report = || agent.piloted()?.question(agent.report.as_ref()).map(|question| text::summary(&question));
    let of_budget = || project.overrun.as_ref().map(|overrun| overrun.reason.clone());
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason)).or_else(of_report).or_else(of_budget)
}

pub fn nudge_if_due(cx: &Context, project: &Project, (scope, name): (&str, &str)) -> Result<()> {
    let cx = &cx.acting_as(autopilot::NAME);
    // The turn that has just ended may have spent the budget.
    cost::objection(cx, project)?;
    let now = snapshot::of_project(project, Some(scope));
    let Some((view, place, agent)) = now.scopes().find_map(|(view, scope)| Some((view, scope, scope.agent(name)?)))
    else {
        return Ok(());
    };
    let Some(before) = agent.piloted().filter(|pilot| pilot.stalled.is_none() && pilot.due() <= cx.now()) else {
        return Ok(());
    };
    let (mut after, report) = (before.clone(), agent.report.as_ref());
    after.withheld =
        hindrance(view, place, agent).or_else(|| is_typed_to(cx, agent).then(|| "someone is typing to it".into()));
    let (deed, what) = match after.withheld.clone() {
        Some(reason) => (Deed::Withheld, reason),
        None => {
            let git = Git::at(project.worktree(scope));
            match before.judge(report, format!("{} {}", git.head()?, git.present_tree()?), cx.now()) {
                Ok(nudge) => {
                    after.last = Some(nudge);
                    (Deed::Nudged, text::summary(&before.goal))
                }
                Err(why) => (Deed::Stalled, after.stalled.insert(why).clone()),
            }
        }
    };
    // The person may have changed it meanwhile.
    let replace = |pilot: &mut Autopilot| *pilot == *before && after != std::mem::replace(pilot, after.clone());
    if !project.scopes().update(scope, |scope| scope.autopilots.get_mut(name).is_some_and(replace))? {
        return Ok(());
    }
    if deed == Deed::Nudged {
        msg::notify(cx, project, (scope, name), scope, &before.message(report))?;
    }
    super::audit(cx, project, (scope, name), deed, what)
}

/// Keys in a terminal that shows its pane, or a draft that has just changed, as through the dashboard.
fn is_typed_to(cx: &Context, agent: &AgentView) -> bool {
    let Some(pane) = agent.live_pane() else { return false };
    let (tmux, is_recent) = (Tmux::of(&pane), |second: i64| cx.now().as_second() - second < TYPING_SECONDS);
    let has_draft = || {
        let harness = harness::built_in(&agent.harness).filter(|_| agent.state == State::Idle);
        harness.is_some_and(|harness| {
            tmux.capture_without_hints(&pane.id).is_ok_and(|screen| !harness.input_is_empty(&screen))
        })
    };
    tmux.clients().unwrap_or_default().iter().any(|client| client.pane == pane.id && is_recent(client.last_key))
        || (tmux.last_output(&pane.id).is_ok_and(is_recent) && has_draft())
}
