use clap::Args;

use super::launch::{Outcome, Plan, Started};
use crate::model::Result;
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};
use crate::store::agent::Presence;

/// Add an agent to the team, or bring back a stopped or dead one on its conversation
#[derive(Args)]
pub struct Spawn {
    /// The agent's name, which is also its definition unless --agent says otherwise
    pub name: String,
    /// The definition to run; `plain` gives no role
    #[arg(long, value_name = "DEFINITION")]
    pub agent: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Spawn {
    const NAME: &'static str = "agent spawn";
    const UNASKED: Unasked = Unasked::Orchestrator;
    type Output = Started;

    fn run(self, cx: &Context) -> Result<Started> {
        self.start(cx)?.or_held()
    }
}

impl Spawn {
    /// Like [`Operation::run`], but an agent that is held at a screen counts as started.
    pub fn start(self, cx: &Context) -> Result<Started> {
        let (project, scope, name) = cx.agent(&self.name, &self.place)?;
        let known = scope.member(&name).ok();
        let definition = self.agent.as_ref().or(known.map(|member| &member.definition)).unwrap_or(&name);
        let plan = Plan::new(cx, &project, &scope, &name, definition)?;
        let files = project.agent(&scope.name, &name);
        let in_hand = files.take_in_hand()?;
        if files.presence() == Presence::Running {
            return Ok(Started::new(&scope.name, known.unwrap_or(&plan.member), Outcome::AlreadyRunning));
        }
        if known.is_some() { plan.resuming(cx, &project) } else { plan }.carry_out(cx, &project, in_hand)
    }
}
