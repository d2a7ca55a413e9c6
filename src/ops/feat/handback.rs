//! Giving work back to a feature's team.

use super::status;
use crate::model::Result;
use crate::model::scope::{Scope, Status};
use crate::ops::{Context, msg};
use crate::store::Project;

/// The agent that answers for a feature: the one that its workflow has finish it, else the one that
/// last set its status, else the first. None if all are stopped.
pub fn contact(cx: &Context, project: &Project, scope: &Scope) -> Option<String> {
    let workflow = scope.workflow.as_ref().and_then(|name| cx.library(Some(project)).ok()?.workflow(name).ok());
    let active = || scope.team.iter().filter(|member| member.active).map(|member| member.name.clone());
    let wanted = workflow.and_then(|workflow| workflow.team.summary).into_iter().chain(scope.set_by.clone());
    wanted.chain(active()).find(|name| active().any(|agent| agent == *name))
}

/// Tells the team what it has to do, and a feature that was ready is then wip. Returns who was told.
pub fn hand_back(cx: &Context, project: &Project, scope: &Scope, body: &str) -> Result<Option<String>> {
    let Some(agent) = contact(cx, project, scope) else { return Ok(None) };
    // In this order, since a quick agent may be ready again at once. A question to the person stands.
    if scope.status == Status::Ready {
        status::set(cx, project, scope, Status::Wip, None)?;
    }
    msg::call_on(cx, project, scope, &agent, body).map(|()| Some(agent))
}
