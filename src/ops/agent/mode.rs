use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::Result;
use crate::model::request::Request;
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked};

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
        link::call(&project, &scope.name, &member.name, &Request::Mode(self.mode)).map(|mode| InMode { mode })
    }
}
