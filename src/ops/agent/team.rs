//! Starting and stopping all of a scope's agents together.

use super::launch::{Plan, Started, Starting};
use crate::model::Result;
use crate::model::scope::{Member, Scope};
use crate::ops::{Context, session};
use crate::store::Project;
use crate::store::agent::Presence;
use crate::sys::lock::Lock;

/// Opens the scope's session and starts each active agent that is not running, on its conversation.
pub fn start(cx: &Context, project: &Project, scope: &Scope) -> Result<Vec<Result<Starting>>> {
    session::open(cx, project, &scope.name)?;
    let start = |member: &Member| {
        let files = project.agent(&scope.name, &member.name);
        let in_hand = files.take_in_hand()?;
        let plan =
            || Plan::of(cx, project, scope, member)?.resuming(cx, project).enlist(project)?.start(cx, project, in_hand);
        (files.presence() != Presence::Running).then(plan).transpose()
    };
    Ok(scope.team.iter().filter(|member| member.active).filter_map(|member| start(member).transpose()).collect())
}

/// Whether `start` would find nobody to start.
pub fn is_running(project: &Project, scope: &Scope) -> bool {
    let mut active = scope.team.iter().filter(|member| member.active);
    active.all(|member| project.agent(&scope.name, &member.name).presence() == Presence::Running)
}

/// Waits for them all, with a warning for each that does not come up.
pub fn arrivals(cx: &Context, starting: Vec<Result<Starting>>) -> Vec<Started> {
    cx.readable(starting.into_iter().map(|starting| starting?.arrival()))
}

/// Stops them all at once, and keeps anyone from starting them while the locks are kept.
pub fn halt(project: &Project, scope: &Scope) -> Result<Vec<Lock>> {
    let halt = |member: &Member| {
        let in_hand = project.agent(&scope.name, &member.name).take_in_hand()?;
        super::halt(project, &scope.name, &member.name).map(|()| in_hand)
    };
    crate::sys::in_parallel(&scope.team, halt).into_iter().collect()
}
