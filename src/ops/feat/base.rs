use clap::Args;
use serde::Serialize;

use super::create;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::ops::context::InScope;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

/// Change what a feature merges into. In main, change which branch is the project's main branch
///
/// No commit is touched: all that the feature has and the new base lacks will be merged.
#[derive(Args)]
pub struct Base {
    /// A feature or a local branch
    pub base: String,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Based {
    pub scope: String,
    pub base: String,
}

impl Operation for Base {
    const NAME: &'static str = "feat base";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Based;

    fn run(self, cx: &Context) -> Result<Based> {
        let (project, scope) = cx.scope(&self.place)?;
        let hold = Hold::take(cx, &project)?;
        let base = if scope.is_main() { self.base } else { create::base_branch(&project, &self.base)? };
        if hold.git(MAIN).tip(&base)?.is_none() {
            return Err(Failure::not_found(format!("there is no branch `{base}`"), "name a feature or a local branch"));
        }
        let scopes = cx.readable(project.scopes().all()?);
        let moved = Scope { base: Some(base.clone()), ..scope.clone() };
        if moved
            .ancestors(&scopes)
            .any(|other| if scope.is_main() { !other.is_main() } else { other.name == scope.name })
        {
            return Err(Failure::conflict(
                format!("`{base}` itself merges into `{}`", scope.name),
                "name another branch",
            ));
        }
        let from = project.scopes().update(&scope.name, |scope| {
            std::mem::replace(scope.base.as_mut().unwrap_or(&mut scope.branch), base.clone())
        })?;
        cx.record(&project, &scope.name, Change::BaseMoved { from, to: base.clone() })?;
        if let Some(pr) = scope.pr.filter(|pr| pr.ending().is_none() && pr.base.as_ref() != Some(&base)) {
            let cause = format!("PR #{} still goes into `{}`", pr.number, pr.base.unwrap_or_default());
            cx.warn(Failure::conflict(cause, format!("run `gh pr edit {} --base {base}`", pr.number)));
        }
        Ok(Based { scope: scope.name, base })
    }
}
