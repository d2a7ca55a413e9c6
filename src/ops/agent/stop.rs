use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::chore::Chore;
use crate::model::journal::Change;
use crate::model::request::Request;
use crate::model::scope::Member;
use crate::model::{Failure, Result};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked, chores, session};
use crate::store::Project;
use crate::store::agent::Presence;

/// Stop an agent and all that it started. It stays on the team, and a spawn resumes its conversation
#[derive(Args)]
pub struct Stop {
    #[command(flatten)]
    pub agent: OnAgent,
}

#[derive(Debug, Serialize)]
pub struct Stopped {
    pub name: String,
    pub scope: String,
}

impl Operation for Stop {
    const NAME: &'static str = "agent stop";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Stopped;

    fn run(self, cx: &Context) -> Result<Stopped> {
        let (project, scope, member) = self.agent.find(cx)?;
        let name = member.name.clone();
        if cx.is_agent(&project, &scope.name, &name) {
            chores::leave(cx, &project, &Chore::Stop { scope: scope.name.clone(), agent: name.clone() })?;
            return Ok(Stopped { name, scope: scope.name });
        }
        let _in_hand = project.agent(&scope.name, &name).take_in_hand()?;
        let enlist = |member| project.scopes().update(&scope.name, |scope| scope.enlist(member));
        // Marked first, so that it never looks dead.
        enlist(Member { active: false, ..member.clone() })?;
        halt(&project, &scope.name, &name).inspect_err(|_| drop(enlist(member)))?;
        if let Some(pane) = session::agent_pane(cx, &project, &scope.name, &name)? {
            cx.tmux.close(&pane)?;
        }
        cx.record(&project, &scope.name, Change::AgentStopped { agent: name.clone() })?;
        Ok(Stopped { name, scope: scope.name })
    }
}

/// Returns once the agent's runner and all its descendants have ended. Its pane stays.
pub fn halt(project: &Project, scope: &str, name: &str) -> Result<()> {
    let files = project.agent(scope, name);
    if files.presence() != Presence::Running {
        return Ok(());
    }
    // A runner that no longer listens is on its way out already.
    let _asked = files.record()?.map(|record| link::send(&record, &Request::Stop));
    if files.wait_until_gone(link::PATIENCE) {
        return Ok(());
    }
    Err(Failure::system(format!("{name}@{scope} does not respond"), "close its tmux pane, then retry"))
}
