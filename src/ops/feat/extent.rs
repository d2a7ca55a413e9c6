//! Which of a feature's commits are its own, and how it is merged with a base that has the others under other ids.

use super::guard;
use crate::git::Git;
use crate::model::Result;
use crate::model::config::MergeStyle;
use crate::model::scope::Scope;

/// Where it started, if that was on the remote's base and the local base has yet to get there.
pub fn unpulled_start<'a>(git: &Git, scope: &'a Scope, base_tip: &str) -> Result<Option<&'a str>> {
    let is_missing = |start: &&str| *start != base_tip && git.is_ancestor(start, base_tip) == Ok(false);
    let Some(start) = scope.start.as_deref().filter(is_missing) else { return Ok(None) };
    Ok(git.is_on_remote(start, scope.base.as_deref().unwrap_or_default())?.then_some(start))
}

/// The last commit of a parent that the base has under other ids, if the feature still has it.
pub fn inherited<'a>(git: &Git, scope: &'a Scope, base_tip: &str, tip: &str) -> Option<&'a str> {
    let is_foreign =
        |commit: &&str| git.is_ancestor(commit, tip) == Ok(true) && git.is_ancestor(commit, base_tip) == Ok(false);
    scope.inherited.as_deref().filter(is_foreign)
}

/// The last of the commits that others made.
fn borrowed<'a>(git: &Git, scope: &'a Scope, base_tip: &str, tip: &str) -> Result<Option<&'a str>> {
    inherited(git, scope, base_tip, tip).map_or_else(|| unpulled_start(git, scope, base_tip), |commit| Ok(Some(commit)))
}

/// The commit that its own work builds on. None if it has no history in common with its base.
pub fn fork(git: &Git, scope: &Scope, base_tip: &str, tip: &str) -> Result<Option<String>> {
    git.fork_point(base_tip, tip, borrowed(git, scope, base_tip, tip)?)
}

/// The commits that between them have all but its own.
pub fn others<'a>(git: &Git, scope: &'a Scope, base_tip: &'a str, tip: &str) -> Result<Vec<&'a str>> {
    Ok(borrowed(git, scope, base_tip, tip)?.into_iter().chain([base_tip]).collect())
}

/// The subjects of its own commits, oldest first.
pub fn subjects(git: &Git, scope: &Scope, base_tip: &str, tip: &str) -> Result<Vec<String>> {
    git.subjects_besides(&others(git, scope, base_tip, tip)?, tip)
}

/// Like [`inherited`], but only until the feature has taken in a base with that work.
pub fn pending<'a>(git: &Git, scope: &'a Scope, base_tip: &str, tip: &str) -> Option<&'a str> {
    let has_taken_it_in = |parent: &str| {
        match scope.inherited_as.as_ref().filter(|landed| git.is_ancestor(landed, base_tip) == Ok(true)) {
            Some(landed) => git.is_ancestor(landed, tip) == Ok(true),
            // Where the landing is unknown or was rewritten, any merge of the base may have brought it.
            None => git.fork_point(base_tip, tip, Some(parent)).ok().flatten().as_deref() != Some(parent),
        }
    };
    inherited(git, scope, base_tip, tip).filter(|parent| !has_taken_it_in(parent))
}

/// What stands for the base in a merge. The base itself would bring back what the feature took from its parent's work.
pub fn counterpart(git: &Git, scope: &Scope, base_tip: &str, tip: &str) -> Result<String> {
    pending(git, scope, base_tip, tip).map_or_else(|| Ok(base_tip.into()), |parent| git.holding_fork(base_tip, parent))
}

/// The git command by which its team takes in the base.
pub fn way_to_catch_up(git: &Git, scope: &Scope, style: MergeStyle) -> String {
    let base = scope.base.as_deref().unwrap_or_default();
    let (tip, base_tip) = guard::tips(git, scope).unwrap_or_default();
    let others = || git.holding_fork(&base_tip, inherited(git, scope, &base_tip, &tip)?).ok();
    match (style, (style == MergeStyle::Rebase).then(others).flatten()) {
        (MergeStyle::Rebase, Some(others)) => format!("git rebase --onto {base} {others}"),
        (MergeStyle::Rebase, None) => format!("git rebase {base}"),
        _ => {
            let other = counterpart(git, scope, &base_tip, &tip).ok().filter(|commit| *commit != base_tip);
            format!("git merge {}", other.as_deref().unwrap_or(base))
        }
    }
}
