use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::journal::Change;
use crate::model::{Failure, Result};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked};

/// Stop an agent and take it off its team. Its mail goes to pm's trash
#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    pub agent: OnAgent,
}

#[derive(Debug, Serialize)]
pub struct Deleted {
    pub agent: String,
    pub trash: PathBuf,
}

impl Operation for Delete {
    const NAME: &'static str = "agent delete";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Deleted;

    fn run(self, cx: &Context) -> Result<Deleted> {
        let (project, scope, member) = self.agent.find(cx)?;
        if cx.is_agent(&project, &scope.name, &member.name) {
            return Err(Failure::conflict("an agent cannot delete itself", "use `pm agent stop`"));
        }
        super::Stop { agent: self.agent }.run(cx)?;
        let (_in_hand, bin) = (project.agent(&scope.name, &member.name).take_in_hand()?, project.new_bin(cx.now())?);
        project.scopes().update(&scope.name, |scope| scope.team.retain(|other| other.name != member.name))?;
        bin.take_agent(&scope.name, &member.name)?;
        cx.record(&project, &scope.name, Change::AgentDeleted { agent: member.name.clone(), trash: bin.dir.clone() })?;
        Ok(Deleted { agent: format!("{}@{}", member.name, scope.name), trash: bin.dir })
    }
}
