use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::workflow::{SOLO, Workflow};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};

/// Show who is on the team and who hands off to whom
#[derive(Args)]
pub struct Show {
    /// A workflow to show instead of this scope's
    pub name: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub workflow: Workflow,
    /// The scope that runs it, unless it was asked for by name.
    pub running_in: Option<Running>,
}

#[derive(Debug, Serialize)]
pub struct Running {
    pub scope: String,
    pub branch: String,
    pub base: Option<String>,
    pub agents: Vec<String>,
}

impl Operation for Show {
    const NAME: &'static str = "workflow show";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Shown;

    fn run(self, cx: &Context) -> Result<Shown> {
        if let Some(name) = self.name {
            let project = cx.project_if_any(&self.place.within)?;
            return Ok(Shown { workflow: cx.library(project.as_ref())?.workflow(&name)?, running_in: None });
        }
        let (project, scope) = cx.scope(&self.place)?;
        // An agent added to a feature that has no workflow is on its own.
        let workflow = cx.library(Some(&project))?.workflow(scope.workflow.as_deref().unwrap_or(SOLO))?;
        let agents = scope.team.into_iter().filter(|member| member.active).map(|member| member.name).collect();
        Ok(Shown {
            workflow,
            running_in: Some(Running { scope: scope.name, branch: scope.branch, base: scope.base, agents }),
        })
    }
}
