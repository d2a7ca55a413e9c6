//! Checkpoints: a worktree's files, index and commit at one moment, under refs of pm's own.
//!
//! A checkpoint is a commit of the files. Its first parent is the commit that was checked out, and
//! its second a commit of the index. Taking one touches neither the branch nor the real index.

use std::fs::{self, File};

use jiff::Timestamp;
use serde::Serialize;
use tempfile::TempDir;

use super::{Git, fields};
use crate::model::{IoContext, Result};

/// Of each feature, older ones than these are dropped.
const KEPT: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Checkpoint {
    pub number: u64,
    pub commit: String,
    pub at: Timestamp,
    pub note: String,
    #[serde(skip)]
    tree: String,
    #[serde(skip)]
    parents: Vec<String>,
}

pub struct Saved {
    pub number: u64,
    pub commit: String,
}

impl Git {
    pub fn release_checkpoints(&self, series: &str) -> Result<()> {
        self.release(&format!("checkpoints/{series}"))
    }

    /// Oldest first. `series` names the feature.
    pub fn checkpoints(&self, series: &str) -> Result<Vec<Checkpoint>> {
        let format = "--format=%(refname:lstrip=4)%00%(objectname)%00%(committerdate:iso-strict)%00%(tree)%00%(parent)%00%(subject)";
        let parse = |line: &str| {
            let [number, commit, at, tree, parents, note] = line.split('\0').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (commit, note, tree, parents) =
                (commit.into(), note.into(), tree.into(), parents.split(' ').map(Into::into).collect());
            Some(Checkpoint { number: number.parse().ok()?, at: at.parse().ok()?, commit, note, tree, parents })
        };
        let mut all: Vec<_> = self
            .run(["for-each-ref", format, &format!("refs/pm/checkpoints/{series}")])?
            .lines()
            .filter_map(parse)
            .collect();
        all.sort_by_key(|checkpoint| checkpoint.number);
        Ok(all)
    }

    /// Returns a checkpoint of the present state, which is the latest one if nothing has changed.
    pub fn save_checkpoint(&self, series: &str, note: &str) -> Result<Saved> {
        let (head, (_scratch, copy)) = (self.head()?, self.with_copy_of_index()?);
        // An index with conflicts has no tree.
        let staged = copy.run(["write-tree"]).or_else(|_| self.tree_of("HEAD"))?;
        let (files, earlier) = (copy.add_everything()?, self.checkpoints(series)?);
        if let Some(Checkpoint { number, commit, tree, parents, .. }) = earlier.last()
            && (tree, &parents[0]) == (&files, &head)
            && self.tree_of(&format!("{commit}^2"))? == staged
        {
            return Ok(Saved { number: *number, commit: commit.clone() });
        }
        let commit = self.synthesize(&files, &[&head, &self.synthesize(&staged, &[&head], "The index")?], note)?;
        // The empty old value fails if a teammate has just taken the number, for much the same state.
        let name = |number| format!("refs/pm/checkpoints/{series}/{number}");
        let number = earlier.last().map_or(1, |last| last.number + 1);
        self.run(["update-ref", &name(number), &commit, ""])?;
        earlier
            .iter()
            .rev()
            .skip(KEPT - 1)
            .try_for_each(|old| self.run(["update-ref", "-d", &name(old.number)]).map(drop))?;
        Ok(Saved { number, commit })
    }

    /// A tree of the worktree's files as they are now.
    pub fn present_tree(&self) -> Result<String> {
        self.with_copy_of_index().and_then(|(_scratch, copy)| copy.add_everything())
    }

    pub(super) fn with_copy_of_index(&self) -> Result<(TempDir, Self)> {
        let (git_dir, own) = (self.git_dir(), self.git_dir().join("index"));
        let scratch =
            tempfile::Builder::new().prefix("pm-index").tempdir_in(&git_dir).cannot_at("write in", &git_dir)?;
        let copy = scratch.path().join("index");
        // With a newer time, the copy would vouch for a file that was edited in the same second.
        let duplicate = || {
            let modified = own.metadata()?.modified()?;
            fs::copy(&own, &copy).and_then(|_| File::open(&copy)?.set_modified(modified))
        };
        duplicate().cannot_at("copy", &own)?;
        Ok((scratch, Self { index: Some(copy), ..self.clone() }))
    }

    /// Stages every file that is not ignored, also those that git was told not to look at, and returns the tree.
    fn add_everything(&self) -> Result<String> {
        let listing = self.run(["ls-files", "-v", "-z"])?;
        let hidden =
            fields(&listing).filter_map(|line| line.split_once(' ')).filter(|(tag, _)| ["h", "s", "S"].contains(tag));
        let hidden: Vec<_> = hidden.map(|(_, path)| path).filter(|path| self.dir.join(path).exists()).collect();
        for (flag, paths) in ["--no-assume-unchanged", "--no-skip-worktree"]
            .into_iter()
            .flat_map(|flag| hidden.chunks(500).map(move |paths| (flag, paths)))
        {
            self.run(["update-index", flag, "--"].iter().chain(paths))?;
        }
        // A nested repository with no commit cannot be added, and must not cost the rest.
        self.ask(["-c", "core.splitIndex=false", "add", "--all", "--sparse", "--ignore-errors"])?;
        self.run(["write-tree"])
    }
}
