//! What would happen if a feature were merged now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::diff::{FileChange, How};

/// By scope id.
pub type Outlooks = BTreeMap<String, Outlook>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// With its base first, then with other features.
    pub conflicts: Vec<Conflict>,
    /// Lines, against where it left its base.
    pub added: u64,
    pub removed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    /// A feature's name, or the base's branch.
    pub with: String,
    pub files: Vec<String>,
}

/// Where a change reaches. Two that do not meet cannot conflict, which saves merging most pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    pub paths: BTreeSet<String>,
    /// The top directories that lost a file. git may take that for the rename of a directory.
    left: BTreeSet<String>,
    /// The top directories that gained a file, which would have to follow such a rename.
    entered: BTreeSet<String>,
    pub added: u64,
    pub removed: u64,
}

impl Footprint {
    pub fn of(files: &[FileChange]) -> Self {
        let top = |path: &str| path.split_once('/').map(|(top, _)| top.to_owned());
        let mut footprint = Self::default();
        for file in files {
            footprint.paths.extend(file.from.iter().chain([&file.path]).cloned());
            footprint.left.extend(
                file.from.as_ref().or((file.how == How::Deleted).then_some(&file.path)).and_then(|path| top(path)),
            );
            footprint.entered.extend(top(&file.path).filter(|_| matches!(file.how, How::Added | How::Renamed)));
            footprint.added += file.added;
            footprint.removed += file.removed;
        }
        footprint
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.reaches_into(other) || other.reaches_into(self)
    }

    fn reaches_into(&self, other: &Self) -> bool {
        // A file of one may stand where the other has a directory.
        let is_taken =
            |path: &String| Path::new(path).ancestors().flat_map(Path::to_str).any(|part| other.paths.contains(part));
        !self.entered.is_disjoint(&other.left) || self.paths.iter().any(is_taken)
    }
}
