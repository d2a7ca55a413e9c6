//! Which of the commits that a feature has and its base lacks are its own.

use crate::git::Git;
use crate::model::Result;
use crate::model::scope::Scope;

/// Where it started, if that was on the remote's base and the local base has yet to get there.
pub fn unpulled_start<'a>(git: &Git, scope: &'a Scope, base_tip: &str) -> Result<Option<&'a str>> {
    let is_missing = |start: &&str| *start != base_tip && git.is_ancestor(start, base_tip) == Ok(false);
    let Some(start) = scope.start.as_deref().filter(is_missing) else { return Ok(None) };
    Ok(git.is_on_remote(start, scope.base.as_deref().unwrap_or_default())?.then_some(start))
}

/// The last of the commits that others made: those of a parent which has landed, or of the remote.
fn borrowed<'a>(git: &Git, scope: &'a Scope, base_tip: &str) -> Result<Option<&'a str>> {
    let inherited = scope.inherited.as_deref().filter(|commit| git.has_commit(commit));
    inherited.map_or_else(|| unpulled_start(git, scope, base_tip), |commit| Ok(Some(commit)))
}

/// The commit that its own work builds on. None if it has no history in common with its base.
pub fn fork(git: &Git, scope: &Scope, base_tip: &str, tip: &str) -> Result<Option<String>> {
    git.fork_point(base_tip, tip, borrowed(git, scope, base_tip)?)
}

/// The subjects of its own commits, oldest first.
pub fn subjects(git: &Git, scope: &Scope, base_tip: &str, tip: &str) -> Result<Vec<String>> {
    git.subjects_besides(&Vec::from_iter(borrowed(git, scope, base_tip)?.into_iter().chain([base_tip])), tip)
}
