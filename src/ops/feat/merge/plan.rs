//! Working out what a merge will bring onto the base.

use super::land::{intend, remove_scratch, scratch};
use crate::git::{Forecast, Git};
use crate::model::config::MergeStyle;
use crate::model::intent::Merging;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::ops::feat::extent;
use crate::ops::feat::guard::Standing;
use crate::ops::hold::Hold;
use crate::sys::both;

/// The commit that a merge will bring in, and the files that the base will have afterwards.
pub struct Plan {
    pub tip: String,
    pub tree: String,
    /// Whether the base has those files already.
    pub(super) changes_nothing: bool,
}

/// A plan, or the files that conflict.
pub type Prospect = Result<Plan, Vec<String>>;

/// Changes nothing.
pub fn plan(
    hold: &Hold,
    (scope, standing): (&Scope, &Standing),
    merging: &Merging,
    style: MergeStyle,
) -> Result<Prospect> {
    let Merging { base, before, tip, .. } = merging;
    let checkout = standing.checkout_of(base).filter(|worktree| worktree.path.is_dir());
    let git = standing.main.beside(checkout.map_or(&standing.main.dir, |worktree| &worktree.path));
    let forecast = if checkout.is_some() { Git::forecast_as_here } else { Git::forecast };
    let must_rebase = style == MergeStyle::Rebase && !git.is_ancestor(before, tip)?;
    if must_rebase || style == MergeStyle::Squash {
        check_base_is_pulled(&git, scope, merging)?;
    }
    let counterpart = extent::counterpart(&git, scope, before, tip)?;
    let (merged, present) = both(|| forecast(&git, &counterpart, tip), || git.tree_of(before));
    let (merged, present) = (merged?, present?);
    let plan = |tip: String, tree: String| Ok(Plan { changes_nothing: tree == present, tip, tree });

    // A rebase puts its commits on top of the base, and so does any merge that would bring a squashed parent's along.
    let inherited = extent::inherited(&git, scope, before, tip);
    if must_rebase || inherited.is_some() {
        let others = git.holding_fork(before, inherited.unwrap_or(before))?;
        match replay(hold, &git, merging, &others)? {
            Ok(commit) => {
                let tree = git.tree_of(&commit)?;
                // A replay leaves out merge commits, with whatever was changed in them.
                if merged == (Forecast::Clean { tree: tree.clone() }) || !git.has_merges(&others, tip)? {
                    return Ok(plan(commit, tree));
                }
                if style == MergeStyle::Rebase && matches!(merged, Forecast::Clean { .. }) {
                    return Err(loses_changes(scope));
                }
            }
            Err(files) if style == MergeStyle::Rebase => return Ok(Err(files)),
            Err(_) => {}
        }
    }
    Ok(match merged {
        Forecast::Conflicts(files) => Err(files),
        Forecast::Clean { tree } if counterpart == *before => plan(tip.clone(), tree),
        Forecast::Clean { tree } => {
            let message = format!("Merge branch '{base}' into {}", scope.branch);
            plan(git.commit_aside(&tree, &[tip, before], &message)?, tree)
        }
    })
}

/// A feature that started from the remote has commits of others, which must not be rewritten with its own.
fn check_base_is_pulled(git: &Git, scope: &Scope, Merging { base, before, .. }: &Merging) -> Result<()> {
    if extent::unpulled_start(git, scope, before)?.is_none() {
        return Ok(());
    }
    Err(Failure::conflict(
        format!("`{}` started from commits of the remote that `{base}` does not have yet", scope.name),
        format!("pull `{base}` first, or merge with --commit"),
    ))
}

/// The feature's commits since `upstream` on top of the base, or the files that conflict.
fn replay(hold: &Hold, git: &Git, merging: &Merging, upstream: &str) -> Result<Result<String, Vec<String>>> {
    intend(hold, merging)?;
    git.add_detached_worktree(&scratch(hold), &merging.tip)?;
    let replayed = git.beside(scratch(hold)).replay(upstream, &merging.before)?;
    remove_scratch(hold).map(|()| replayed)
}

fn loses_changes(scope: &Scope) -> Failure {
    Failure::conflict(
        format!("a rebase of `{}` would lose changes that were made in its merge commits", scope.name),
        "merge it with --commit or --squash",
    )
}
