//! Moving the branch that is checked out together with its files, and taking back a move that stopped halfway.

use std::fs;

use super::Git;
use crate::model::Result;
use crate::model::config::MergeStyle;
use crate::sys::both;

/// How the reflog's entry begins for a feature's work that came by a fast-forward.
pub(super) const LANDED: &str = "pm merge";
/// Any commit of an agent's starts the maintenance that is due, and nobody waits for that.
const MERGE: [&str; 6] =
    ["-c", "maintenance.auto=false", "merge", "--quiet", "--no-autostash", "--no-overwrite-ignore"];
const IN_UTF_8: [&str; 2] = ["-c", "i18n.commitEncoding=UTF-8"];
/// The settings that `git merge` and `git commit` obey in making a commit, and `git commit-tree` does not.
const COMMIT_SETTINGS: &str = "^(core[.]hookspath|hook[.].*|commit[.](gpgsign|cleanup)|merge[.](log|verifysignatures)\
    |branch[.].*[.]mergeoptions|pull[.]twohead)$";

impl Git {
    /// A commit to fast-forward to, unless a hook or a setting has a say in how commits are made here.
    ///
    /// That spares `git merge` two more looks at every file, and a merge whose outcome is known.
    pub fn ready_made(&self, tree: &str, parents: &[&str], message: &str) -> Result<Option<String>> {
        let settings = || self.ask(["config", "--get-regexp", COMMIT_SETTINGS]);
        let (commit, settings) = both(|| self.commit_tree(&[], tree, parents, message), settings);
        if settings?.is_some() || self.has_hooks() { Ok(None) } else { commit.map(Some) }
    }

    /// A commit of the person's that no branch has yet. It is signed if theirs are, but no hook sees it.
    pub fn commit_aside(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let is_signed = self.ask(["config", "--type=bool", "commit.gpgSign"])?.as_deref() == Some("true");
        self.commit_tree(if is_signed { &["--gpg-sign"] } else { &[] }, tree, parents, message)
    }

    fn commit_tree(&self, flags: &[&str], tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let parents = Vec::from_iter(parents.iter().flat_map(|parent| ["-p", parent]));
        self.run([&IN_UTF_8[..], &["commit-tree", "-m", message], flags, &parents, &[tree]].concat())
    }

    fn has_hooks(&self) -> bool {
        let mut files = fs::read_dir(self.common_dir().join("hooks")).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_none())
    }

    /// Brings a feature's `commit` into the branch. For a rebase it is on top of that already.
    pub fn merge(&self, commit: &str, style: MergeStyle, message: &str) -> Result<()> {
        let merge = |how: &[&str]| self.run(MERGE.iter().chain(how).chain([&commit])).map(drop);
        match style {
            MergeStyle::Commit => merge(&["--no-ff", "--no-edit", "--no-squash", "--commit", "--message", message]),
            MergeStyle::Squash => merge(&["--ff", "--squash"]).and_then(|()| self.commit(message)),
            MergeStyle::Rebase => self.land_ready(commit),
        }
    }

    /// For a feature's work that is on top of the branch.
    pub fn land_ready(&self, commit: &str) -> Result<()> {
        self.fast_forward(commit, LANDED)
    }

    /// Moves the branch on to `commit`, with `action` for the reflog. It overwrites no file that the person has
    /// changed or that git ignores.
    pub fn fast_forward(&self, commit: &str, action: &str) -> Result<()> {
        self.fast_forward_with(&[], &[commit], action)
    }

    pub(super) fn fast_forward_with(&self, settings: &[&str], args: &[&str], action: &str) -> Result<()> {
        let mut merge = self.command([settings, &MERGE, &["--ff-only", "--no-squash"], args].concat());
        self.finish(merge.env("GIT_REFLOG_ACTION", action)).map(drop)
    }

    /// Commits a change of the checkout's files to `tree`, as a person would, with hooks and signing.
    pub fn commit_as(&self, tree: &str, message: &str) -> Result<()> {
        self.run(["update-index", "-q", "--refresh"])
            .and_then(|_| self.run(["read-tree", "-m", "-u", "HEAD", tree]))?;
        self.commit(message)
    }

    fn commit(&self, message: &str) -> Result<()> {
        self.run(IN_UTF_8.into_iter().chain(["commit", "--quiet", "--allow-empty", "--message", message])).map(drop)
    }

    /// Takes back a commit of `tree` that was staged and never made. Anything else that is staged is
    /// the person's, and stays.
    pub fn abandon(&self, tree: &str) -> Result<()> {
        if self.ask(["diff-index", "--cached", "--quiet", tree])?.is_some() {
            self.run(["reset", "--quiet", "--merge"])?;
        }
        Ok(())
    }

    /// git clears its record of a merge only after the `post-merge` hook, which may have been cut short.
    pub fn forget_finished_merge(&self) -> Result<()> {
        if self.unfinished() == Some("merge") && self.is_ancestor("MERGE_HEAD", "HEAD")? {
            self.run(["merge", "--quit"])?;
        }
        Ok(())
    }

    /// Moves the branch that is checked out to `commit`, keeping local changes or else failing.
    pub fn reset_keeping_changes(&self, commit: &str) -> Result<()> {
        self.run(["reset", "--quiet", "--keep", commit]).map(drop)
    }
}
