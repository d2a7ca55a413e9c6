use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::trash::What;
use crate::model::{Failure, Result};
use crate::ops::context::OnAgent;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

/// Stop an agent and take it off its team. `pm undo` brings it back with its mail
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
        let hold = Hold::take(cx, &project)?;
        // The step that can fail comes before anything is recorded.
        super::halt(&project, &scope.name, &member.name)?;
        let what = What::Agent { scope: (&scope).into(), member: member.clone() };
        let bin = project.trash().plan(cx.now(), cx.actor(&project), &project.name, |_| what);
        // A later agent of this name must not find it on.
        project
            .scopes()
            .update(&scope.name, |scope| scope.autopilots.get_mut(&member.name).map(|pilot| pilot.is_on = false))?;
        hold.fill(&bin)?;
        Ok(Deleted { agent: format!("{}@{}", member.name, scope.name), trash: bin.dir })
    }
}
