use clap::Args;

use super::Listed;
use crate::model::check::Gate;
use crate::model::journal::Change;
use crate::model::queue::Entry;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::ops::context::{InProject, InScope};
use crate::ops::feat::OnFeature;
use crate::ops::feat::guard::Standing;
use crate::ops::hold::Hold;
use crate::ops::review::comment;
use crate::ops::{Context, Operation, Unasked, checks};

/// Queue features for merging, each as it is now. If one cannot be queued, none is
///
/// The driver merges each aside, runs the checks on the result, and only then advances the base. One
/// that conflicts or fails goes back to its team, and the rest go on.
#[derive(Args)]
pub struct Add {
    /// The features
    #[arg(required = true, value_name = "NAME")]
    pub features: Vec<String>,
    #[command(flatten)]
    pub within: InProject,
    /// Whether the person has just been told if the project has no checks.
    #[arg(skip)]
    pub knows_of_checks: bool,
}

impl Operation for Add {
    const NAME: &'static str = "queue add";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Listed;

    fn run(self, cx: &Context) -> Result<Listed> {
        let project = cx.project(&self.within)?;
        super::check_is_open(&project)?;
        checks::check_are_accepted(cx, &project)?;
        if !self.knows_of_checks && cx.config(Some(&project))?.recipe().is_none() {
            let unset = checks::unset(&project);
            cx.warn(Failure { cause: format!("{}, so the queue merges without testing", unset.cause), ..unset });
        }
        let hold = Hold::take(cx, &project)?;
        let entry = |name: &String| {
            let (_, scope) = OnFeature::at(InScope::named(&project.name, name)).find(cx)?;
            let (commit, _) = Standing::committed(&hold, &scope)?.tips()?;
            let unsent = comment::check_are_sent(&project, &scope);
            cx.or_warn(
                unsent.map_err(|failure| failure.hint("`pm feat comment send` takes it out of the queue again")),
            );
            let Scope { id, name, .. } = scope.clone();
            Ok(Entry { id, name, commit, since: cx.now(), is_landing: false })
        };
        let entries = self.features.iter().map(entry).collect::<Result<Vec<_>>>()?;
        project.landing().update_queue(|queue| entries.iter().for_each(|entry| queue.add(entry.clone())))?;
        for Entry { name, commit, .. } in entries {
            project.scopes().update(&name, |scope| {
                scope.setback.take_if(|setback| matches!(setback.gate, Gate::Queue | Gate::MergedChecks))
            })?;
            cx.record(&project, &name, Change::Queued { commit })?;
        }
        Listed::of(cx, &project)
    }
}
