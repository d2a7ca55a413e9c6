//! Reading a feature's change, and telling its team what to do about it.

pub mod comment;
mod diff;
mod patch;

pub use diff::{Comparison, Diff, Diffed, compare};
pub use patch::patch_of;

use crate::git::Git;
use crate::model::Result;
use crate::model::diff::FileChange;
use crate::model::scope::{MAIN, Scope};
use crate::store::Project;

/// Marks one of the files that are `shown` as seen, or takes that back. True if that ended the review.
pub fn mark(project: &Project, scope: &Scope, shown: &Comparison, file: &FileChange, is_seen: bool) -> Result<bool> {
    let is_through = project.landing().update_review(scope, |review| {
        review.seen.remove(&file.path);
        review.seen.extend(is_seen.then(|| (file.path.clone(), file.state())));
        review.comments.is_empty() && shown.files.iter().all(|file| review.has_seen(file))
    })?;
    is_through.then(|| end(project, scope, shown)).transpose().map(|_| is_through)
}

/// Makes what was `shown` the start of "since my last review".
fn end(project: &Project, scope: &Scope, shown: &Comparison) -> Result<()> {
    let git = Git::at(project.worktree(MAIN));
    let commit = git.synthesize(&shown.to, &[&shown.fork], "As reviewed")?;
    git.keep(&format!("checkpoints/{}/reviewed", scope.id), &commit)?;
    project.landing().update_review(scope, |review| review.reviewed = Some(commit))
}
