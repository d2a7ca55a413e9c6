use clap::Args;

use super::context::InProject;
use super::{Context, Operation, Unasked, snapshot};
use crate::model::Result;
use crate::model::snapshot::Snapshot;

/// Show what needs you, and what every agent is doing
#[derive(Args, Default)]
pub struct Status {
    /// Show every project of every machine, as it does outside one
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
        let is_of_all = self.all || (self.within.project.is_none() && !matches!(cx.here(), Ok(Some(_))));
        let mut now =
            if is_of_all { snapshot::of_all(cx) } else { snapshot::of_project(&cx.project(&self.within)?, None) };
        now.problems.extend(cx.config(None).err().filter(|fault| !now.problems.contains(fault)));
        super::chores::replace_lost_driver(cx, &now);
        Ok(if is_of_all { super::machine::as_seen_now(cx, now) } else { now })
    }
}
