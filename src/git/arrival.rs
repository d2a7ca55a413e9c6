//! Whether a branch's work has reached another, however it was brought there.

use super::advance::LANDED;
use super::{Git, fields, head_ref};
use crate::model::Result;

/// How the reflog's entries begin for the commits that were made on a branch or for it, and not just merged into it.
const OWN_WORK: [&str; 7] =
    ["commit:", "commit (amend)", "commit (cherry-pick)", "cherry-pick", "revert", "am:", LANDED];
/// Enough of a branch's files to know its squash by, and few enough for a command line.
const MAX_FILES: usize = 100;

/// The commits of a target in which to look.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    /// Where the branch began.
    pub start: &'a str,
    /// Up to here an earlier search found nothing.
    pub searched: Option<&'a str>,
    pub end: &'a str,
}

impl Git {
    /// The commit that first had all the work of `branch`, which is at `tip`.
    pub fn arrival_of_branch(&self, branch: &str, tip: &str, target: Stretch) -> Result<Option<String>> {
        if target.start == tip {
            return Ok(None);
        }
        let Some(commit) = self.arrival(tip, target)? else { return Ok(None) };
        // If it took that commit from the target and has added nothing since, it was never merged.
        let has_only_caught_up = self.is_ancestor(&commit, tip)? && !self.is_ancestor(tip, target.end)?;
        let is_news = !has_only_caught_up && !self.holds(target.start, tip)?;
        Ok((is_news && self.has_own_work(branch, tip, target)?).then_some(commit))
    }

    /// The commit by which `git merge` last brought a branch that is gone into `target`, after `start`.
    pub fn arrival_by_name(&self, branch: &str, start: &str, target: &str) -> Result<Option<String>> {
        let merge = format!("merge {branch}:");
        match self.reflog(target)?.into_iter().find(|(_, how)| how.starts_with(&merge)) {
            Some((commit, _)) if !self.is_ancestor(&commit, start)? => {
                Ok(self.is_ancestor(&commit, &head_ref(target))?.then_some(commit))
            }
            _ => Ok(None),
        }
    }

    /// The first commit that has all the work of `commit`.
    pub fn arrival(&self, commit: &str, target: Stretch) -> Result<Option<String>> {
        let has_it = |step: &String| self.holds(step, commit) == Ok(true);
        if self.holds(target.end, commit)? {
            let line = self.line_of(target.end, &[target.start], &[])?;
            return Ok(line.get(line.partition_point(|step| !has_it(step))).cloned());
        }
        // After a squash, a later edit of the same lines hides it from the commits that follow.
        let Some(fork) = self.merge_base(target.end, commit)? else { return Ok(None) };
        let changed = self.run(["diff-tree", "-r", "-z", "--name-only", &fork, commit])?;
        let files: Vec<_> = fields(&changed).take(MAX_FILES).collect();
        let before: Vec<_> = [fork.as_str()].into_iter().chain(target.searched).collect();
        Ok(self.line_of(target.end, &before, &files)?.into_iter().find(has_it))
    }

    /// A branch that only caught up with another looks like one that was merged by a fast-forward. Its reflog
    /// tells them apart.
    fn has_own_work(&self, branch: &str, tip: &str, target: Stretch) -> Result<bool> {
        let mut reflog = self.reflog(branch)?;
        // The branch may have moved on since `tip` was read.
        reflog.drain(..reflog.iter().position(|(commit, _)| commit == tip).unwrap_or_default());
        if let Some((commit, _)) = reflog.iter().find(|(_, how)| OWN_WORK.iter().any(|start| how.starts_with(start))) {
            return self.holds(tip, commit);
        }
        let remote = format!("/{branch}");
        let gathers = |how: &str| how.starts_with("pull") || how.contains(": Merge made by") || how.contains(&remote);
        let has_gathered = reflog.iter().any(|(_, how)| !how.starts_with("rebase") && gathers(how));
        Ok(has_gathered && self.line_of(target.end, &[target.start], &[])?.iter().all(|step| step != tip))
    }

    /// Whether `branch` has `commit`, or had it before its history was rewritten.
    pub fn has_had(&self, branch: &str, commit: &str) -> Result<bool> {
        let (name, reflog) = (head_ref(branch), self.reflog(branch)?);
        let list =
            ["rev-list", "-1", commit, "--not", &name].into_iter().chain(reflog.iter().map(|(at, _)| at.as_str()));
        Ok(self.has_commit(commit) && (self.run(list)?.is_empty() || self.tree_of(&name)? == self.tree_of(commit)?))
    }

    /// Each commit that `branch` has been at and how it came there, the last first.
    fn reflog(&self, branch: &str) -> Result<Vec<(String, String)>> {
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", &head_ref(branch), "--"];
        let entry = |line: &str| line.split_once(' ').map(|(commit, how)| (commit.into(), how.into()));
        Ok(self.run(log)?.lines().filter_map(entry).collect())
    }

    /// The commits that led to `end` after all of `before`, oldest first. With `files`, those that touch one.
    fn line_of(&self, end: &str, before: &[&str], files: &[&str]) -> Result<Vec<String>> {
        let list = ["--literal-pathspecs", "rev-list", "--first-parent", "--reverse", "--ignore-missing", end, "--not"];
        Ok(self.run([&list, before, &["--"], files].concat())?.lines().map(Into::into).collect())
    }
}
