//! What connecting a harness adds to its config, and the record from which that is taken out again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Addition {
    pub file: PathBuf,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// A file of pm's own.
    Whole(String),
    /// The value at a path of keys, in JSON or TOML.
    Key(Vec<String>, Value),
    /// One item of the list at a path of keys, in JSON.
    Item(Vec<String>, Value),
    Line(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub files: Vec<Touched>,
    /// The directories that it made, the deepest first.
    pub dirs: Vec<PathBuf>,
    /// Where the checkout and the project's root were, or pm's state and the home directory.
    pub bases: [PathBuf; 2],
}

impl Connection {
    /// With its paths where they are now.
    pub fn moved_to(mut self, bases: &[PathBuf; 2]) -> Self {
        let of_files =
            self.files.iter_mut().flat_map(|touched| [&mut touched.file].into_iter().chain(&mut touched.backup));
        for path in of_files.chain(&mut self.dirs) {
            let moved =
                self.bases.iter().zip(bases).find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
            *path = moved.unwrap_or(path.clone());
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touched {
    pub file: PathBuf,
    /// Only those that it did not have already.
    pub parts: Vec<Part>,
    /// The copy of what it held before. None if it was not there.
    pub backup: Option<PathBuf>,
    /// A digest of what it held afterwards.
    pub written: String,
}

impl Addition {
    pub fn whole(file: PathBuf, text: impl Into<String>) -> Self {
        Self { file, part: Part::Whole(text.into()) }
    }

    pub fn key(file: impl Into<PathBuf>, path: &[&str], value: Value) -> Self {
        Self { file: file.into(), part: Part::Key(path.iter().map(|&key| key.into()).collect(), value) }
    }

    pub fn item(file: impl Into<PathBuf>, path: &[&str], value: Value) -> Self {
        Self { file: file.into(), part: Part::Item(path.iter().map(|&key| key.into()).collect(), value) }
    }
}
