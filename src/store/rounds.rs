//! Each version of the documents that a scope's team has been improving.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::project::Guarded;
use super::{Project, file};
use crate::model::round::Round;
use crate::model::scope::Scope;
use crate::model::{Result, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Series {
    /// From the top of the worktree.
    pub file: PathBuf,
    pub rounds: Vec<Round>,
}

pub struct Rounds<'a> {
    project: &'a Project,
    dir: PathBuf,
}

impl Project {
    pub fn rounds(&self, scope: &Scope) -> Rounds<'_> {
        Rounds { project: self, dir: self.local().join("rounds").join(&scope.id) }
    }
}

impl Rounds<'_> {
    /// `next` is given the rounds so far.
    pub fn add(&self, document: PathBuf, next: impl FnOnce(&[Round]) -> Result<Round>) -> Result<Series> {
        let (_lock, path) = (
            self.project.lock(Guarded::Records)?,
            self.dir.join(text::digest(document.as_os_str().as_encoded_bytes()) + ".json"),
        );
        let mut series = file::read_json(&path)?.unwrap_or(Series { file: document, rounds: Vec::new() });
        series.rounds.push(next(&series.rounds)?);
        file::write_json(&path, &series).map(|()| series)
    }

    /// The one that had the latest round.
    pub fn latest(&self) -> Result<Option<Series>> {
        let all = file::names(&self.dir, "")?.into_iter().map(|name| file::read_json::<Series>(&self.dir.join(name)));
        Ok(all
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .max_by_key(|series| series.rounds.last().map(|round| round.at)))
    }

    pub fn forget(&self) -> Result<()> {
        file::remove_tree(&self.dir)
    }
}
