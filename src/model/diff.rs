//! The difference between two trees, file by file and line by line.

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileChange {
    pub path: String,
    /// Where a renamed file was.
    pub from: Option<String>,
    #[serde(rename = "change")]
    pub how: How,
    pub added: u64,
    pub removed: u64,
    pub is_binary: bool,
    /// Before and after.
    #[serde(skip)]
    pub versions: [Option<Version>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum How {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub mode: String,
    pub object: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

/// What there is to show of one file.
#[derive(Debug, Default)]
pub struct Patch {
    /// What lines cannot tell, such as a rename.
    pub notes: Vec<String>,
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    /// Its number before and after. A hunk's heading has neither.
    pub numbers: [Option<u32>; 2],
    pub text: String,
    /// The place of the line that replaces it, or that it replaces.
    pub partner: Option<usize>,
}

impl FileChange {
    /// Differs once the file has changed again.
    pub fn state(&self) -> String {
        self.versions[1].as_ref().map_or_default(|version| format!("{} {}", version.mode, version.object))
    }

    /// Such as `+12 −3`.
    pub fn size(&self) -> String {
        if self.is_binary { "binary".into() } else { size(self.added, self.removed) }
    }
}

pub fn size(added: u64, removed: u64) -> String {
    format!("+{added} −{removed}")
}

impl How {
    pub fn letter(self) -> char {
        ['A', 'M', 'D', 'R'][self as usize]
    }
}

impl Version {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

impl Line {
    /// The one side that has it, if it is a change.
    pub fn only_on(&self) -> Option<Side> {
        match self.numbers {
            [Some(_), None] => Some(Side::Old),
            [None, Some(_)] => Some(Side::New),
            _ => None,
        }
    }

    pub fn number(&self, side: Side) -> Option<u32> {
        self.numbers[side as usize]
    }

    pub fn is_heading(&self) -> bool {
        self.numbers == [None, None]
    }

    pub fn sign(&self) -> char {
        self.only_on().map_or(' ', |side| ['-', '+'][side as usize])
    }
}

impl Patch {
    /// Pairs each removed line with the added one at the same place of the same block.
    pub fn new(notes: Vec<String>, mut lines: Vec<Line>) -> Self {
        let mut start = 0;
        for block in lines.chunk_by_mut(|one, next| one.only_on().is_some() && next.only_on().is_some()) {
            let removed = block.partition_point(|line| line.only_on() == Some(Side::Old));
            for old in 0..removed.min(block.len() - removed) {
                (block[old].partner, block[removed + old].partner) = (Some(start + removed + old), Some(start + old));
            }
            start += block.len();
        }
        Self { notes, lines }
    }
}
