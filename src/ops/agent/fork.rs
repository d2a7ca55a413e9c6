use clap::Args;

use super::launch::{Plan, Started};
use crate::model::{Failure, Result};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked};

/// Add an agent that starts with a copy of another's conversation
#[derive(Args)]
pub struct Fork {
    #[command(flatten)]
    pub source: OnAgent,
    /// The new agent's name
    pub new_name: String,
}

impl Operation for Fork {
    const NAME: &'static str = "agent fork";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Started;

    fn run(self, cx: &Context) -> Result<Started> {
        let (project, scope, source) = self.source.find(cx)?;
        let plan = Plan::new(cx, &project, &scope, &self.new_name, &source.definition)?;
        if crate::harness::built_in(&plan.member.harness).is_none() {
            return Err(Failure::conflict(
                "a custom harness has no conversation to copy",
                "start a new agent with `pm agent spawn`",
            ));
        }
        let plan = plan.forking(project.agent(&scope.name, &source.name).record()?)?;
        let in_hand = project.agent(&scope.name, &self.new_name).take_in_hand()?;
        if project.scopes().get(&scope.name)?.member(&self.new_name).is_ok() {
            return Err(Failure::conflict(
                format!("`{}` has an agent `{}` already", scope.name, self.new_name),
                "choose another name",
            ));
        }
        plan.carry_out(cx, &project, in_hand)?.or_held()
    }
}
