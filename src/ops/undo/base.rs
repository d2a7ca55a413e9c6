//! Taking a merge off its base, by moving the base back or by a commit that reverts it.

use crate::git::{Forecast, Git, checkout_of};
use crate::model::intent::BaseUndo;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Landing;
use crate::model::{Failure, Result, text};
use crate::ops::feat::{guard, land};
use crate::ops::hold::Hold;

/// For the reflog.
const UNDO: &str = "pm undo";

/// History is rewritten only where nobody can have built on it.
pub fn check_can_move_back(git: &Git, Landing { base, after, tip, .. }: &Landing) -> Result<()> {
    let refuse = |why: String| {
        let hint = "--revert adds a commit that takes the merge back, and --feature-only restores just the feature";
        Err(Failure::conflict(format!("`{base}` cannot be moved back: {why}"), hint))
    };
    if git.tip(base)?.as_ref() != Some(after) {
        return refuse("it has changed since the merge".into());
    }
    let mut holders = git.holders_of(after)?;
    // After a fast-forward, the feature's own commit may be on other branches with no harm.
    holders
        .retain(|name| *name != format!("refs/heads/{base}") && (after != tip || name.ends_with(&format!("/{base}"))));
    let short: Vec<_> = holders.iter().filter_map(|name| name.splitn(3, '/').nth(2)).collect();
    match holders.iter().any(|name| name.starts_with("refs/remotes/")) {
        _ if holders.is_empty() => Ok(()),
        true => refuse(format!("the merge was pushed ({})", text::some_of(&short))),
        false => refuse(format!("the merge is also in {}", text::some_of(&short))),
    }
}

pub fn plan_revert(hold: &Hold, Landing { base, before, after, .. }: &Landing) -> Result<BaseUndo> {
    let (git, hint) = (hold.git(MAIN), "--feature-only restores just the feature");
    let onto = git.tip(base)?.filter(|tip| git.is_ancestor(after, tip) == Ok(true));
    let onto = onto.ok_or_else(|| Failure::conflict(format!("`{base}` no longer has that merge"), hint))?;
    match git.forecast(&onto, &git.synthesize(before, &[after], "The merge, reverted")?)? {
        Forecast::Clean { tree } => Ok(BaseUndo::Revert { onto, tree }),
        Forecast::Conflicts(files) => {
            Err(Failure::conflict(format!("later commits conflict with a revert in {}", text::some_of(&files)), hint))
        }
    }
}

/// Does nothing if the base has moved since this was planned, as it has when this was done before.
pub fn undo(hold: &Hold, Landing { base, before, after, .. }: &Landing, undo: &BaseUndo) -> Result<()> {
    land::remove_scratch(hold)?;
    let main = hold.git(MAIN);
    let (tip, worktrees) = (main.tip(base)?, main.worktrees()?);
    match (undo, checkout_of(&worktrees, base).map(|worktree| worktree.path.clone())) {
        (BaseUndo::MoveBack, None) if tip.as_ref() == Some(after) => main.move_branch(base, after, before),
        (BaseUndo::MoveBack, Some(dir)) if tip.as_ref() == Some(after) => {
            let checkout = main.beside(dir);
            go_to(&checkout, before, || checkout.reset_keeping_changes(before))
        }
        (BaseUndo::Revert { onto, tree }, dir) if tip.as_ref() == Some(onto) => {
            let checkout = land::base_checkout(hold, dir, base)?;
            let message = format!("Revert \"{}\"\n\nThis reverts {before}..{after}.", main.subject_of(after)?);
            let reverted = commit_tree(&checkout, tree, &message);
            land::remove_scratch(hold).and(reverted)
        }
        _ => Ok(()),
    }
}

/// git counts a reverted branch as merged for good. A new commit on the feature makes its work mergeable again.
pub fn reapply(own: &Git, scope: &Scope, Landing { after, base, .. }: &Landing, with_the_work: &str) -> Result<()> {
    let (head, base_tip, message) =
        (own.head()?, own.tip(base)?.unwrap_or_default(), format!("Reapply '{}'", scope.branch));
    if own.is_ancestor(&head, &base_tip)? {
        return own.fast_forward(&base_tip, UNDO).and_then(|()| commit_tree(own, with_the_work, &message));
    }
    // A stacked feature that has taken in a squash would bring it here, and git would then count that as merged.
    let is_other = |name: &String| name.strip_prefix("refs/heads/").is_some_and(|branch| branch != base);
    match own.forecast(with_the_work, &head)? {
        Forecast::Clean { tree } if own.holders_of(after)?.iter().any(is_other) => {
            own.fast_forward(&own.commit_aside(&tree, &[&head, &base_tip], &message)?, UNDO)
        }
        _ => Ok(()),
    }
}

fn commit_tree(checkout: &Git, tree: &str, message: &str) -> Result<()> {
    go_to(checkout, tree, || checkout.commit_as(tree, message))
}

/// git changes the files before the branch, so a `step` that fails or was cut short has them put back.
fn go_to(checkout: &Git, tree: &str, step: impl FnOnce() -> Result<()>) -> Result<()> {
    checkout.abandon(tree)?;
    guard::check_can_take(checkout, tree)?;
    step().inspect_err(|_| drop(checkout.abandon(tree)))
}
