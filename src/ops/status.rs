use clap::Args;

use super::context::InProject;
use super::{Context, Operation, Unasked, snapshot};
use crate::model::Result;
use crate::model::snapshot::Snapshot;

/// Show what needs you, and what every agent is doing
#[derive(Args, Default)]
pub struct Status {
    /// Show every project, as it does outside one
    #[arg(long, conflicts_with = "project")]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Status {
    const NAME: &'static str = "status";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Snapshot;

    fn run(self, cx: &Context) -> Result<Snapshot> {
        if self.all || (self.within.project.is_none() && !matches!(cx.here(), Ok(Some(_)))) {
            return Ok(snapshot::of_all(cx));
        }
        Ok(snapshot::of_project(&cx.project(&self.within)?, None))
    }
}
