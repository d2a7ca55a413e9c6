use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;

use crate::model::journal::Change;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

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
        // A landing holds this too, so it is either over or will not happen.
        let _hold = Hold::take(cx, &project)?;
        let (queue, scopes, mut leaving) =
            (project.landing().queue()?, cx.readable(project.scopes().all()?), BTreeMap::new());
        for name in &self.features {
            let scope = project.scopes().get(name)?;
            if !queue.has(&scope.id) {
                return Err(Failure::not_found(format!("`{name}` is not in the queue"), "see `pm queue list`"));
            }
            let with_followers = super::followers(&queue, &scopes, &scope).into_iter().chain([&scope]);
            leaving.extend(with_followers.map(|scope| (scope.name.clone(), scope.id.clone())));
        }
        project
            .landing()
            .update_queue(|queue| leaving.iter().for_each(|(name, id)| queue.settle(id, name, None, cx.now())))?;
        leaving.keys().try_for_each(|name| cx.record(&project, name, Change::Dequeued))?;
        Ok(Dequeued { removed: leaving.into_keys().collect() })
    }
}

/// Takes a feature out of the queue if it is there, because it has been given more to do.
pub fn withdraw(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let remove = Remove { features: vec![scope.name.clone()], within: InProject::named(&project.name) };
    project.landing().queue()?.has(&scope.id).then(|| remove.run(cx)).transpose().map(drop)
}
