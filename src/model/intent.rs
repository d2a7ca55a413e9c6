//! What an operation of several steps is in the middle of. It is on disk before the first step, and
//! holds all that is needed to finish the operation or to roll it back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::scope::Scope;
use super::trash::{Entry, Landing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "intent", rename_all = "snake_case")]
pub enum Intent {
    /// Finished if the scope's record was written, else rolled back.
    Create(Box<Creation>),
    /// Finished if the base has moved, else rolled back.
    Merge(Merging),
    /// Finished, unless the feature turns out to hold work.
    Retire(Retirement),
    /// Finished: what the entry names goes into a bin.
    Fill(Box<Entry>),
    /// Finished: what is in the bin comes back.
    Restore {
        bin: String,
        base: BaseUndo,
    },
    Rename {
        from: String,
        to: String,
        branch: String,
    },
    /// Finished: a commit of the state's remote is merged into the files.
    Pull {
        commit: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Creation {
    pub scope: Scope,
    /// The commit to make the branch at, or none if the branch exists and is not pm's to delete.
    pub make_at: Option<String>,
    /// What its team is told besides its task, for that task's trail.
    #[serde(default)]
    pub brief: Option<String>,
    /// Set once a step has failed, which makes it roll back whatever exists.
    pub is_doomed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merging {
    pub feature: String,
    pub by: String,
    pub tip: String,
    pub base: String,
    pub before: String,
    /// The checkout that the merge is being made in and the tree that it will have, once it gets that far.
    pub staging: Option<(PathBuf, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retirement {
    pub feature: String,
    pub fate: Fate,
    pub by: String,
    pub landing: Option<Landing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Merged,
    Deleted,
    /// Deleted although it may hold work that is nowhere else.
    Discarded,
}

/// What undoing a merge does to the base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaseUndo {
    Leave,
    MoveBack,
    /// A commit of `tree` on top of `onto`.
    Revert {
        onto: String,
        tree: String,
    },
}
