//! Files that are checked out ahead of time, for a new worktree to take over. git does not know
//! them as a worktree; they only come with an index that vouches for them.

use std::ffi::OsStr;
use std::path::Path;

use super::{Git, head_ref};
use crate::model::Result;

/// An index that needs nothing beside it.
const PLAIN_INDEX: [&str; 6] =
    ["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false"];

impl Git {
    /// The settings that decide what a checkout writes. None in a sparse one, which differs for each worktree.
    pub fn checkout_settings(&self) -> Result<Option<String>> {
        let settings = self.ask(["config", "--get-regexp", r"^(core|filter|lfs)\."])?.unwrap_or_default();
        let attributes = std::fs::read_to_string(self.git_dir().join("info/attributes")).unwrap_or_default();
        Ok((!settings.contains("core.sparsecheckout")).then(|| settings + &attributes))
    }

    /// Whether a file that is the same in two commits is also checked out the same.
    pub fn has_same_attributes(&self, one: &str, other: &str) -> Result<bool> {
        Ok(self.ask(["diff-tree", "-r", "--quiet", one, other, "--", ":(glob)**/.gitattributes"])?.is_some())
    }

    pub fn check_out_aside(&self, commit: &str, files: &Path, index: &Path) -> Result<()> {
        let place = ["--git-dir".as_ref(), self.git_dir().as_os_str(), "--work-tree=.".as_ref()].map(OsStr::to_owned);
        let read = ["-c", "checkout.workers=0", "read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
        let aside = Self { index: Some(index.into()), ..self.beside(files) };
        aside.run(place.into_iter().chain(PLAIN_INDEX.iter().chain(&read).map(Into::into))).map(drop)
    }

    /// Ends what [`Self::add_empty_worktree`] began, as `git worktree add` would have.
    pub fn complete_checkout(&self, branch: &str, commit: &str) -> Result<()> {
        self.run([
            "-c",
            "checkout.workers=0",
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            &head_ref(branch),
        ])?;
        self.run(["hook", "run", "--ignore-missing", "post-checkout", "--", &"0".repeat(commit.len()), commit, "1"])
            .map(drop)
    }
}
