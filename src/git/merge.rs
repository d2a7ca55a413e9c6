//! Merging, and knowing beforehand what a merge would do.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Git, fields, stdout};
use crate::model::diff::{FileChange, Version};
use crate::model::{Failure, Result, text};

#[derive(Debug, PartialEq)]
pub enum Forecast {
    Clean { tree: String },
    Conflicts(Vec<String>),
}

impl Git {
    pub fn is_ancestor(&self, commit: &str, of: &str) -> Result<bool> {
        Ok(self.ask(["merge-base", "--is-ancestor", commit, of])?.is_some())
    }

    /// A real three-way merge that touches no worktree and no index. It goes by the attributes of `base`, or with
    /// a git before 2.43 by those of this checkout.
    pub fn forecast(&self, base: &str, commit: &str) -> Result<Forecast> {
        self.forecast_with(&["-c", &format!("attr.tree={base}")], base, commit)
    }

    /// By the attributes of this checkout, as `git merge` would here.
    pub fn forecast_as_here(&self, base: &str, commit: &str) -> Result<Forecast> {
        self.forecast_with(&[], base, commit)
    }

    fn forecast_with(&self, settings: &[&str], base: &str, commit: &str) -> Result<Forecast> {
        let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, commit];
        let output = self.output(settings.iter().chain(&merge))?;
        let printed = stdout(&output);
        let mut fields = fields(&printed).map(String::from);
        match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => Ok(Forecast::Clean { tree }),
            (Some(1), Some(_)) => {
                // A file that a directory displaces is named after the side that it came from.
                let real = |path: String| path.replace(&format!("~{base}"), "").replace(&format!("~{commit}"), "");
                Ok(Forecast::Conflicts(fields.map(real).collect::<BTreeSet<_>>().into_iter().collect()))
            }
            _ => Err(self.failure(&output)),
        }
    }

    /// Whether `base` has all the work of `commit`, also if it came by a squash or a rebase.
    pub fn holds(&self, base: &str, commit: &str) -> Result<bool> {
        if base == commit || self.is_ancestor(commit, base)? {
            return Ok(true);
        }
        match self.forecast(base, commit)? {
            Forecast::Clean { tree } => Ok(tree == self.tree_of(base)?),
            Forecast::Conflicts(_) => Ok(false),
        }
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.ask(["merge-base", one, other])
    }

    /// Where the own work of `commit` starts. `inherited` ends the commits of a parent that landed under other ids.
    pub fn fork_point(&self, base: &str, commit: &str, inherited: Option<&str>) -> Result<Option<String>> {
        let shared = self.merge_base(base, commit)?;
        let is_later = |inherited: &&str| {
            let follows = |earlier: &str, later| self.is_ancestor(earlier, later) == Ok(true);
            follows(inherited, commit) && shared.as_ref().is_some_and(|shared| follows(shared, inherited))
        };
        Ok(inherited.filter(is_later).map(Into::into).or(shared))
    }

    /// `base`, or where it has `fork` only under other ids, a commit of its files that has it for real.
    pub fn holding_fork(&self, base: &str, fork: &str) -> Result<String> {
        if self.is_ancestor(fork, base)? {
            return Ok(base.into());
        }
        self.synthesize(base, &[base, fork], "Record that the base has this branch's parent")
    }

    /// Merges `commit` into the branch that is checked out. If files conflict it names them, and stays half done.
    pub fn take_in(&self, commit: &str, message: &str) -> Result<Vec<String>> {
        let how =
            ["--quiet", "--no-autostash", "--no-overwrite-ignore", "--ff", "--no-edit", "--no-squash", "--commit"];
        let Err(failure) = self.run(["merge"].into_iter().chain(how).chain(["--message", message, commit])) else {
            return Ok(Vec::new());
        };
        let unmerged = self.unmerged()?;
        if unmerged.is_empty() {
            self.unfinished().map(|_| self.abort_merge()).transpose()?;
            return Err(failure);
        }
        Ok(unmerged)
    }

    pub fn abort_merge(&self) -> Result<()> {
        self.run(["merge", "--abort"]).map(drop)
    }

    /// Commits all that is here to `branch`. No hook runs, since whoever worked here may have written one.
    pub fn commit_everything(&self, branch: &str, message: &str) -> Result<()> {
        if self.ask(["symbolic-ref", "--quiet", "HEAD"])? != Some(super::head_ref(branch)) {
            return Err(Failure::conflict(format!("it has left the branch {branch}"), "look through its worktree"));
        }
        let repositories = self.repositories_inside()?;
        if !repositories.is_empty() {
            let cause = format!("it has made repositories of their own in {}", text::some_of(&repositories));
            return Err(Failure::conflict(cause, "look through its worktree"));
        }
        let without_hooks = |args: &[&str]| self.run(["-c", "core.hooksPath=/dev/null"].iter().chain(args));
        without_hooks(&["add", "--all"])?;
        if self.staged()?.is_empty() {
            Ok(())
        } else {
            without_hooks(&["commit", "--quiet", "--message", message]).map(drop)
        }
    }

    fn unmerged(&self) -> Result<Vec<String>> {
        Ok(fields(&self.run(["diff", "--name-only", "-z", "--diff-filter=U"])?).map(Into::into).collect())
    }

    /// The untracked things here that going from the tree `from` to `tree` would replace.
    ///
    /// git guards the plainly untracked ones itself, but overwrites ignored ones without a word.
    pub fn in_the_way_of(&self, from: &str, tree: &str) -> Result<Vec<String>> {
        let added =
            self.run(["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", from, tree])?;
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

    /// Each submodule that differs between two trees, with the commit that the second wants.
    pub fn submodule_changes(&self, from: &str, to: &str) -> Result<Vec<(String, String)>> {
        let submodule =
            |FileChange { path, versions: [_, new], .. }| Some((path, new.filter(Version::is_submodule)?.object));
        Ok(self.changed_files(from, to)?.into_iter().filter_map(submodule).collect())
    }

    /// The commit between `before` and `tip` that has exactly `tree`, if there is one.
    pub fn successor_with_tree(&self, before: &str, tip: &str, tree: &str) -> Result<Option<String>> {
        let log = self.run([
            "log",
            "--no-show-signature",
            "--first-parent",
            "--format=%T %H",
            &format!("{before}..{tip}"),
            "--",
        ])?;
        Ok(log.lines().find_map(|line| line.strip_prefix(tree)).map(|commit| commit.trim().into()))
    }

    /// Whether any of the commits that `tip` has and `base` lacks is a merge.
    pub fn has_merges(&self, base: &str, tip: &str) -> Result<bool> {
        Ok(!self.run(["rev-list", "--merges", "-1", tip, "--not", base, "--"])?.is_empty())
    }

    pub fn has_commit(&self, commit: &str) -> bool {
        self.run(["cat-file", "-e", commit]).is_ok()
    }

    pub fn staged(&self) -> Result<Vec<String>> {
        Ok(fields(&self.run(["diff-index", "--cached", "--name-only", "-z", "HEAD"])?).map(Into::into).collect())
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.run(["rev-parse", &format!("{commit}^{{tree}}")])
    }

    pub fn head(&self) -> Result<String> {
        self.run(["rev-parse", "HEAD"])
    }

    /// Replays a detached HEAD's commits since `upstream` on `onto`. Gives the files that conflict, if any do.
    pub fn replay(&self, upstream: &str, onto: &str) -> Result<Result<String, Vec<String>>> {
        let rebase = [
            "rebase",
            "--quiet",
            "--no-autosquash",
            "--reapply-cherry-picks",
            "--no-update-refs",
            "--no-autostash",
            "--onto",
            onto,
            upstream,
        ];
        let Err(failure) = self.run(rebase) else { return self.head().map(Ok) };
        let unmerged = self.unmerged()?;
        if unmerged.is_empty() { Err(failure) } else { Ok(Err(unmerged)) }
    }

    /// A commit with the files of `like`, which no branch gets and no hook sees.
    pub fn synthesize(&self, like: &str, parents: &[&str], message: &str) -> Result<String> {
        let (tree, identity) = (format!("{like}^{{tree}}"), ["-c", "user.name=pm", "-c", "user.email=pm@localhost"]);
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        self.run(identity.into_iter().chain(["commit-tree", "--no-gpg-sign", "-m", message, &tree]).chain(parents))
    }
}
