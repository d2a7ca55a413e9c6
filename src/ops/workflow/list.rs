use clap::Args;

use crate::model::Result;
use crate::model::workflow::Workflow;
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::library::Kind;

/// List the workflows, with their teams and where they come from
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for List {
    const NAME: &'static str = "workflow list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Workflow>;

    fn run(self, cx: &Context) -> Result<Vec<Workflow>> {
        let project = cx.project_if_any(&self.within)?;
        let library = cx.library(project.as_ref())?;
        Ok(cx.readable(library.names(Kind::Workflow)?.iter().map(|name| library.workflow(name))))
    }
}
