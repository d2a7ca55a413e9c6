//! Going from one checkpoint to another. `present` is always one of the worktree as it is now.

use std::collections::HashSet;
use std::path::Path;

use tempfile::TempDir;

use super::{Git, fields};
use crate::model::{Failure, Result, text};

const NESTED_REPOSITORY: &str = "160000";
const ABSENT: &str = "000000";

impl Git {
    /// Fails if going to a checkpoint would overwrite anything that `present` does not hold.
    pub fn check_restorable(&self, present: &str, checkpoint: &str) -> Result<()> {
        let refuse = |what, paths: Vec<String>| match &paths[..] {
            [] => Ok(()),
            _ => Err(Failure::conflict(
                format!("that would overwrite {what}: {}", text::some_of(&paths)),
                "move them away, then retry",
            )),
        };
        let (_scratch, copy) = self.with_index_of(present)?;
        refuse("nested repositories", self.nested_in_the_way(present, checkpoint)?)?;
        refuse("ignored or unreadable files", copy.in_the_way_of(present, checkpoint)?)?;
        copy.run(["read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", present, checkpoint]).map(drop)
    }

    /// Makes the files, the index and the branch what they were.
    pub fn restore_checkpoint(&self, present: &str, checkpoint: &str) -> Result<()> {
        let (_scratch, copy) = self.with_index_of(present)?;
        // A lock or a hook refuses one of these two, before any file has changed.
        self.run(["update-index", "--force-write-index"])?;
        self.run(["update-ref", "-m", "pm: rewind", "HEAD", &format!("{checkpoint}^1")])?;
        copy.run(["read-tree", "-m", "-u", "--no-recurse-submodules", present, checkpoint])?;
        self.put_back_newly_ignored(present)?;
        self.run(["read-tree", "--reset", &format!("{checkpoint}^2")])?;
        self.ask(["update-index", "-q", "--refresh"]).map(drop)
    }

    /// Whether two checkpoints have the same files, commit and index.
    pub fn is_same_state(&self, one: &str, other: &str) -> Result<bool> {
        let state = |of: &str| {
            self.run(["rev-parse", &format!("{of}^{{tree}}"), &format!("{of}^1"), &format!("{of}^2^{{tree}}")])
        };
        Ok(one == other || state(one)? == state(other)?)
    }

    fn with_index_of(&self, present: &str) -> Result<(TempDir, Self)> {
        let (scratch, copy) = self.with_copy_of_index()?;
        copy.run(["read-tree", "--reset", present])?;
        copy.ask(["update-index", "-q", "--refresh"]).map(|_| (scratch, copy))
    }

    /// A checkpoint holds only the commit that a nested repository is at, and git would delete one for a file.
    fn nested_in_the_way(&self, present: &str, checkpoint: &str) -> Result<Vec<String>> {
        let diff =
            self.run(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", present, checkpoint])?;
        let diff: Vec<_> = fields(&diff).collect();
        let changes = || diff.as_chunks().0.iter().map(|&[modes, path]| (&modes[1..7], &modes[8..14], Path::new(path)));
        let written = || changes().filter(|(_, mode, _)| ![ABSENT, NESTED_REPOSITORY].contains(mode));
        Ok(changes()
            .filter(|(mode, _, nested)| {
                *mode == NESTED_REPOSITORY
                    && written().any(|(.., path)| path.starts_with(nested) || nested.starts_with(path))
            })
            .map(|(.., nested)| nested.display().to_string())
            .collect())
    }

    /// An untracked file that the restored rules ignore is missing from the checkpoint only for that reason.
    fn put_back_newly_ignored(&self, present: &str) -> Result<()> {
        let (_scratch, copy) = self.with_index_of(present)?;
        let ignored = |git: &Self| git.run(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
        let (were_there, tracked) = (ignored(&copy)?, ignored(self)?);
        let tracked: HashSet<_> = fields(&tracked).collect();
        let is_lost = |path: &&str| !tracked.contains(path) && self.dir.join(path).symlink_metadata().is_err();
        let lost: Vec<_> = fields(&were_there).filter(is_lost).collect();
        // One whose place is taken stays in the checkpoint alone.
        lost.chunks(500).for_each(|paths| drop(copy.run(["checkout-index", "--"].iter().chain(paths))));
        Ok(())
    }
}
