use clap::Args;
use serde::Serialize;

use super::link;
use crate::harness;
use crate::model::agent::State;
use crate::model::request::Request;
use crate::model::{Failure, Result};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked, snapshot};

/// Show or switch a Claude Code or codex agent's permission mode
#[derive(Args)]
pub struct Mode {
    #[command(flatten)]
    pub agent: OnAgent,
    /// The mode to switch to, in the harness's own terms
    pub mode: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct InMode {
    pub mode: String,
}

impl Operation for Mode {
    const NAME: &'static str = "agent mode";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = InMode;

    fn run(self, cx: &Context) -> Result<InMode> {
        let (project, scope, member) = self.agent.find(cx)?;
        let mode = link::call(&project, &scope.name, &member.name, &Request::Mode(self.mode.clone()))?;
        let is_busy = || snapshot::glance(&project, &scope.name, &member).state == State::Busy;
        if self.mode.is_some() && harness::adapter(&member.harness).facts().has_mode_for_each_turn && is_busy() {
            cx.warn(Failure::conflict("the turn that is running keeps its mode", "`pm agent interrupt` ends it"));
        }
        Ok(InMode { mode })
    }
}
