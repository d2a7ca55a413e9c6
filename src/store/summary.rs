//! A feature's hand-off to the orchestrator. It outlives the feature, until it is triaged.

use std::path::PathBuf;

use super::{Project, file};
use crate::model::{Result, name};

pub struct Summary {
    pub path: PathBuf,
}

impl Project {
    pub fn summary(&self, feature: &str) -> Result<Summary> {
        name::check_word("feature", feature)?;
        Ok(Summary { path: self.summaries_dir().join(format!("{feature}.md")) })
    }

    pub fn summaries_dir(&self) -> PathBuf {
        self.state().join("summaries")
    }
}

impl Summary {
    /// None if it is missing or blank.
    pub fn text(&self) -> Result<Option<String>> {
        Ok(file::read_edited(&self.path)?.filter(|text| !text.trim().is_empty()))
    }

    pub fn write(&self, text: &str) -> Result<()> {
        file::write(&self.path, &format!("{}\n", text.trim_end()))
    }

    pub fn remove(&self) -> Result<()> {
        file::remove(&self.path)
    }
}
