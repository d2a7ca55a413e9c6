//! Merging, and knowing beforehand what a merge would do.

use std::path::Path;

use super::{Git, fields, stdout};
use crate::model::Result;

#[derive(Debug, PartialEq)]
pub enum Forecast {
    Clean { tree: String },
    Conflicts(Vec<String>),
}

impl Git {
    pub fn is_ancestor(&self, commit: &str, of: &str) -> Result<bool> {
        Ok(self.ask(["merge-base", "--is-ancestor", commit, of])?.is_some())
    }

    /// A real three-way merge that touches no worktree and no index.
    pub fn forecast(&self, base: &str, commit: &str) -> Result<Forecast> {
        let output = self.output(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, commit])?;
        let printed = stdout(&output);
        let mut fields = fields(&printed).map(String::from);
        match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => Ok(Forecast::Clean { tree }),
            (Some(1), Some(_)) => Ok(Forecast::Conflicts(fields.collect())),
            _ => Err(self.failure(&output)),
        }
    }

    /// Whether `base` has all the work of `commit`, also if it came by a squash or a rebase.
    pub fn holds(&self, base: &str, commit: &str) -> Result<bool> {
        if base == commit || self.is_ancestor(commit, base)? {
            return Ok(true);
        }
        match self.forecast(base, commit)? {
            Forecast::Clean { tree } => Ok(tree == self.run(["rev-parse", &format!("{base}^{{tree}}")])?),
            Forecast::Conflicts(_) => Ok(false),
        }
    }

    /// The untracked things here that checking out `tree` would replace.
    ///
    /// git guards the plainly untracked ones itself, but overwrites ignored ones without a word.
    pub fn in_the_way_of(&self, tree: &str) -> Result<Vec<String>> {
        let added =
            self.run(["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", tree])?;
        let obstacle = |path: &str| {
            let blocks = |part: &&Path| {
                self.dir.join(part).symlink_metadata().is_ok_and(|found| *part == Path::new(path) || !found.is_dir())
            };
            Path::new(path).ancestors().find(blocks).map(|part| format!(":(literal){}", part.display()))
        };
        let obstacles: Vec<_> = fields(&added).filter_map(obstacle).collect();
        if obstacles.is_empty() {
            return Ok(obstacles);
        }
        // What is tracked is being replaced by the merge itself: a file that becomes a directory.
        let others =
            self.run(["ls-files", "--others", "-z", "--"].into_iter().chain(obstacles.iter().map(String::as_str)))?;
        Ok(fields(&others).map(Into::into).collect())
    }

    /// Makes a merge commit and returns it. On failure the checkout is as it was.
    pub fn merge(&self, commit: &str, message: &str) -> Result<String> {
        let merge = ["merge", "--quiet", "--no-ff", "--no-edit", "--no-squash", "--commit", "--no-autostash"];
        if let Err(failure) = self.run(merge.into_iter().chain(["--message", message, commit])) {
            // A hook that refuses leaves the merge half made.
            if self.ask(["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])?.is_some_and(|head| head == commit) {
                self.run(["merge", "--abort"]).map_err(|stuck| stuck.context(&failure.cause))?;
            }
            return Err(failure);
        }
        self.run(["rev-parse", "HEAD"])
    }
}
