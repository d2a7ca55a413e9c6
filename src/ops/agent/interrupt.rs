use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::Result;
use crate::model::request::Request;
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked};

/// End an agent's turn, as Esc in its pane would. New mail still wakes it
#[derive(Args)]
pub struct Interrupt {
    #[command(flatten)]
    pub agent: OnAgent,
}

#[derive(Debug, Serialize)]
pub struct Interrupted {
    pub agent: String,
    pub was_in_turn: bool,
}

impl Operation for Interrupt {
    const NAME: &'static str = "agent interrupt";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Interrupted;

    fn run(self, cx: &Context) -> Result<Interrupted> {
        let (project, scope, member) = self.agent.find(cx)?;
        let was_in_turn = link::call(&project, &scope.name, &member.name, &Request::Interrupt)?;
        Ok(Interrupted { agent: format!("{}@{}", member.name, scope.name), was_in_turn })
    }
}
