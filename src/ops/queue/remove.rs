use clap::Args;
use serde::Serialize;

use crate::model::journal::Change;
use crate::model::queue::End;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

/// Take features out of the merge queue, with any queued ones that are stacked on them
#[derive(Args)]
pub struct Remove {
    /// The features
    #[arg(required = true, value_name = "NAME")]
    pub features: Vec<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Dequeued {
    pub removed: Vec<String>,
}

impl Operation for Remove {
    const NAME: &'static str = "queue remove";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Dequeued;

    fn run(self, cx: &Context) -> Result<Dequeued> {
        let project = cx.project(&self.within)?;
        let (hold, queue) = (Hold::take(cx, &project)?, project.landing().queue()?);
        let queued = |name: &String| {
            let absent = || Failure::not_found(format!("`{name}` is not in the queue"), "see `pm queue list`");
            Some(project.scopes().get(name)?).filter(|scope| queue.has(&scope.id)).ok_or_else(absent)
        };
        let scopes = self.features.iter().map(queued).collect::<Result<Vec<_>>>()?;
        let removed = scopes.iter().map(|scope| withdraw(&hold, scope, None)).collect::<Result<Vec<_>>>()?;
        Ok(Dequeued { removed: removed.concat() })
    }
}

/// Takes a feature out of the queue if it is there, with those that were to follow it. Returns their names.
/// With a `reason` they count as sent back.
///
/// A landing needs the hold too, so it is either over or will not happen.
pub fn withdraw(Hold { cx, project, .. }: &Hold, scope: &Scope, reason: Option<&str>) -> Result<Vec<String>> {
    let queue = project.landing().queue()?;
    if !queue.has(&scope.id) {
        return Ok(Vec::new());
    }
    let scopes = cx.readable(project.scopes().all()?);
    let take_out = |Scope { id, name, .. }: &Scope| {
        let end = reason.map(|reason| End::SentBack { reason: reason.into() });
        project.landing().update_queue(|queue| queue.settle(id, name, end, cx.now()))?;
        cx.record(project, name, reason.map_or(Change::Dequeued, |reason| Change::SentBack { reason: reason.into() }))
            .map(|()| name.clone())
    };
    super::followers(&queue, &scopes, scope).into_iter().chain([scope]).map(take_out).collect()
}
