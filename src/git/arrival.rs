//! Whether a branch's work has reached another, however it was brought there.

use super::{Git, head_ref};
use crate::model::Result;

/// How the reflog's entries begin for the commits that were made on a branch, and not merged into it.
const OWN_WORK: [&str; 6] = ["commit:", "commit (amend)", "commit (cherry-pick)", "cherry-pick", "revert", "am:"];

impl Git {
    /// The commit of `target` that first had all the work of `branch`, which began at `start`.
    ///
    /// A branch that only caught up with `target` looks like one that was merged by a fast-forward. Its
    /// reflog tells them apart.
    pub fn arrival_of_branch(&self, branch: &str, (start, tip): (&str, &str), target: &str) -> Result<Option<String>> {
        if start == tip || !self.holds(target, tip)? || self.holds(start, tip)? {
            return Ok(None);
        }
        let reflog =
            self.run(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", &head_ref(branch), "--"])?;
        let is_own = |(_, how): &(&str, &str)| OWN_WORK.iter().any(|start| how.starts_with(start));
        let last_own = reflog.lines().filter_map(|line| line.split_once(' ')).find(is_own).map(|(commit, _)| commit);
        let has_worked = match last_own {
            Some(commit) => self.holds(tip, commit)?,
            // Work that came by a merge or a pull is on the branch, and not among the target's own commits.
            None => self.line_of(target, start)?.iter().all(|step| step != tip),
        };
        let Some(commit) = has_worked.then(|| self.arrival(tip, start, target)).transpose()?.flatten() else {
            return Ok(None);
        };
        // If it took that commit from the target and has added nothing since, it was never merged.
        let has_only_caught_up = self.is_ancestor(&commit, tip)? && !self.is_ancestor(tip, target)?;
        Ok((!has_only_caught_up).then_some(commit))
    }

    /// The first commit of `target` after `start` that has all the work of `commit`.
    pub fn arrival(&self, commit: &str, start: &str, target: &str) -> Result<Option<String>> {
        let line = self.line_of(target, start)?;
        Ok(line.get(line.partition_point(|step| self.holds(step, commit) != Ok(true))).cloned())
    }

    /// The commits that `target` has been at since `start`, oldest first.
    fn line_of(&self, target: &str, start: &str) -> Result<Vec<String>> {
        Ok(self
            .run(["rev-list", "--first-parent", "--reverse", target, "--not", start, "--"])?
            .lines()
            .map(Into::into)
            .collect())
    }
}
