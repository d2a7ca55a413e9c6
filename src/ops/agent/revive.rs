//! Bringing back a dead agent because it has mail.

use super::launch::Plan;
use crate::model::Result;
use crate::ops::{Context, session};
use crate::store::Project;
use crate::store::agent::Presence;

/// Not if its session is closed, or someone is reading what it left on screen.
pub fn may_revive(cx: &Context, project: &Project, scope: &str, name: &str) -> Result<bool> {
    let is_open = !session::panes(cx, project, scope)?.is_empty();
    Ok(is_open && !session::agent_pane(cx, project, scope, name)?.is_some_and(|pane| pane.is_watched))
}

pub fn revive(cx: &Context, project: &Project, scope: &str, name: &str) -> Result<()> {
    let files = project.agent(scope, name);
    let in_hand = files.take_in_hand()?;
    let scope = project.scopes().get(scope)?;
    let member = scope.member(name)?;
    if member.active && files.presence() != Presence::Running && may_revive(cx, project, &scope.name, name)? {
        Plan::of(cx, project, &scope, member)?.resuming(cx, project).carry_out(cx, project, in_hand)?;
    }
    Ok(())
}
