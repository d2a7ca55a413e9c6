use clap::Args;

use super::Linked;
use crate::model::Result;
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, Unasked};

/// Ask GitHub how each feature's pull request stands. Approved ones show as ready, ended ones as cleanup
///
/// Failed CI and new review comments go to the team. The driver does the same for open pull requests by itself.
#[derive(Args)]
#[command(mut_arg("feature", |feature| feature.help("Only this feature [default: all]")))]
pub struct Sync {
    #[command(flatten)]
    pub only: OnFeature,
}

impl Operation for Sync {
    const NAME: &'static str = "feat sync";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Linked>;

    fn run(self, cx: &Context) -> Result<Vec<Linked>> {
        let project = cx.project(&self.only.place.within)?;
        let is_named = self.only.feature.is_some() || self.only.place.scope.is_some();
        let mut scopes = if is_named { vec![self.only.find(cx)?.1] } else { cx.readable(project.scopes().all()?) };
        scopes.retain(|scope| !scope.is_main());
        let sync = |scope| {
            let Some(pr) = super::current(&project, scope)? else { return Ok(None) };
            let linked = project.check_is_here().and_then(|()| super::link(cx, &project, scope, pr))?;
            cx.or_warn(super::feedback::relay(cx, &project, scope, &linked.pr));
            Result::<_>::Ok(Some(linked))
        };
        let results: Vec<_> = scopes.chunks(8).flat_map(|some| crate::sys::in_parallel(some, sync)).collect();
        // If none worked the fault is gh's, and is said once.
        match results.first() {
            Some(Err(failure)) if results.iter().all(Result::is_err) => Err(failure.clone()),
            _ => Ok(cx.readable(results).into_iter().flatten().collect()),
        }
    }
}
