use clap::Args;
use serde::Serialize;

use super::launch::{Plan, Started};
use crate::model::Result;
use crate::model::chore::Chore;
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, chores, session};
use crate::store::Project;
use crate::store::agent::Presence;

/// Start an agent again in its pane, on the same conversation and with the current settings
#[derive(Args)]
pub struct Restart {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub name: String,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Restarted {
    /// None if the agent asked for it itself, so that the driver does it.
    pub started: Option<Started>,
}

impl Operation for Restart {
    const NAME: &'static str = "agent restart";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Restarted;

    fn run(self, cx: &Context) -> Result<Restarted> {
        let (project, scope, name) = cx.agent(&self.name, &self.place)?;
        let definition = &scope.member(&name)?.definition;
        // An agent that could not be launched again is better left running.
        Plan::new(cx, &project, &scope, &name, definition)?;
        if cx.is_agent_of(&project, &scope.name) && cx.caller.name == name {
            chores::leave(cx, &project, &Chore::Restart { scope: scope.name, agent: name })?;
            return Ok(Restarted { started: None });
        }
        let _in_hand = project.agent(&scope.name, &name).take_in_hand()?;
        super::halt(&project, &scope.name, &name)?;
        // Only now is it certain which conversation it was on.
        let started = Plan::new(cx, &project, &scope, &name, definition)?.carry_out(cx, &project)?;
        Ok(Restarted { started: Some(started.or_held()?) })
    }
}

/// Starts a dead agent again, unless its session is closed or someone is reading what it left on screen.
pub fn revive(cx: &Context, project: &Project, scope: &str, name: &str) -> Result<()> {
    let files = project.agent(scope, name);
    let _in_hand = files.take_in_hand()?;
    let scope = project.scopes().get(scope)?;
    let member = scope.member(name)?;
    let is_wanted = member.active && files.presence() != Presence::Running;
    if is_wanted
        && !session::panes(cx, project, &scope.name)?.is_empty()
        && !session::agent_pane(cx, project, &scope.name, name)?.is_some_and(|pane| pane.is_watched)
    {
        Plan::new(cx, project, &scope, name, &member.definition)?.carry_out(cx, project)?;
    }
    Ok(())
}
