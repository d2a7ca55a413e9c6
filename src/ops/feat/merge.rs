use clap::Args;
use serde::Serialize;

use super::guard::Standing;
use super::{Removed, retire};
use crate::git::{Forecast, Git};
use crate::model::chore::Fate;
use crate::model::journal::Change;
use crate::model::scope::Scope;
use crate::model::{Failure, Result, text};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;
use crate::store::project::Guarded;

/// Merge a feature into its base, then remove its agents, session, worktree and branch
///
/// It refuses, changing nothing, if the feature has uncommitted work, conflicts with its base, or
/// would overwrite a file in the base's checkout.
#[derive(Args)]
pub struct Merge {
    /// The feature [default: the one you are in]
    pub name: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Merged {
    pub base: String,
    /// The merge commit, or none if the base had all the work already.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub removed: Removed,
}

impl Operation for Merge {
    const NAME: &'static str = "feat merge";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Merged;

    fn run(self, cx: &Context) -> Result<Merged> {
        let (project, scope) = super::feature(cx, self.name, self.place)?;
        let _lock = project.lock(Guarded::Lifecycle)?;
        let scope = project.scopes().get(&scope.name)?;
        let standing = Standing::of(&project, &scope)?;
        standing.check_committed()?;
        let (tip, before) = ends(&scope, &standing)?;
        let base = standing.base.to_owned();

        let after = land(&project, &scope, &standing, tip, before)?;
        let commit = (after != before).then_some(after.clone());
        cx.record(&project, &scope.name, Change::FeatureMerged { base: base.clone(), before: before.into(), after })?;
        let removed = retire::retire(cx, &project, &scope, Fate::Merged)
            .map_err(|failure| failure.context(format!("merged into `{base}`, but kept the feature")))?;
        Ok(Merged { base, commit, removed })
    }
}

/// The tips of the feature's branch and of its base.
fn ends<'a>(scope: &Scope, standing: &'a Standing) -> Result<(&'a str, &'a str)> {
    let name = &scope.name;
    let tip = standing.tip.as_deref().ok_or_else(|| {
        Failure::not_found(format!("the branch `{}` is gone", scope.branch), format!("run `pm feat delete {name}`"))
    })?;
    let base_tip = standing.base_tip.as_deref().ok_or_else(|| {
        Failure::not_found(
            format!("`{}`, the base of `{name}`, is gone", standing.base),
            format!("rebase it onto a live branch, and name that as `base` in .pm/scopes/{name}.toml"),
        )
    })?;
    Ok((tip, base_tip))
}

/// Merges where the base is checked out, so that its ref, index and files agree. Returns its new tip.
fn land(project: &Project, scope: &Scope, standing: &Standing, tip: &str, base_tip: &str) -> Result<String> {
    let (main, base) = (&standing.main, standing.base);
    let tree = match main.forecast(base_tip, tip)? {
        Forecast::Clean { tree } => tree,
        Forecast::Conflicts(files) => {
            return Err(Failure::conflict(
                format!("`{}` conflicts with `{base}` in {}", scope.name, text::some_of(&files)),
                format!("merge `{base}` into the feature and resolve it there, or ask its team to"),
            ));
        }
    };
    let message = format!("Merge branch '{}'", scope.branch);
    let Some(checkout) = standing.checkout_of(base) else {
        // A checkout of its own lets the repository's hooks and signing apply as usual.
        let scratch = project.local().join(format!("merging-{}", crate::sys::unique_name()));
        main.add_worktree_of(&scratch, base)?;
        let merged = Git::at(&scratch).merge(tip, &message);
        return main.destroy_worktree(&scratch).and(merged);
    };
    let checkout = Git::at(&checkout.path);
    let place = checkout.dir.display();
    if let Some(operation) = checkout.unfinished() {
        return Err(Failure::conflict(
            format!("{place} is in the middle of a {operation}"),
            "finish or abort it, then retry",
        ));
    }
    match &checkout.in_the_way_of(&tree)?[..] {
        [] => checkout.merge(tip, &message),
        files => Err(Failure::conflict(
            format!("the merge would overwrite files in {place} that git does not track: {}", text::some_of(files)),
            "move them away, or take them out of the feature, then retry",
        )),
    }
}
