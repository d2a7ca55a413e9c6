use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use crate::model::Result;
use crate::model::queue::{Entry, Outcome};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// Show the merge queue in the order in which it will land, and what became of the rest of this batch
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub queued: Vec<Waiting>,
    pub finished: Vec<Outcome>,
}

#[derive(Debug, Serialize)]
pub struct Waiting {
    pub name: String,
    pub commit: String,
    pub since: Timestamp,
    /// Whether it is being merged and checked now.
    pub is_landing: bool,
}

impl Operation for List {
    const NAME: &'static str = "queue list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Listed;

    fn run(self, cx: &Context) -> Result<Listed> {
        Listed::of(cx, &cx.project(&self.within)?)
    }
}

impl Listed {
    pub(super) fn of(cx: &Context, project: &Project) -> Result<Self> {
        let queue = project.landing().queue()?;
        let order = queue.in_order(&cx.readable(project.scopes().all()?), &project.landing().outlooks());
        if !order.is_empty() {
            cx.or_warn(super::keep_moving(cx, project));
        }
        let waiting = |Entry { name, commit, since, is_landing, .. }| Waiting { name, commit, since, is_landing };
        Ok(Self { queued: order.into_iter().map(waiting).collect(), finished: queue.outcomes })
    }
}
