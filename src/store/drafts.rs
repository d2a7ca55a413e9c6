//! Text that was typed in the dashboard and not sent. It outlasts the dashboard.

use std::path::PathBuf;

use super::{Dirs, file};
use crate::model::{Result, text};

pub struct Draft(PathBuf);

impl Dirs {
    /// `purpose` says which field of which form it belongs in.
    pub fn draft(&self, purpose: &str) -> Draft {
        Draft(self.state.join("drafts").join(text::digest(purpose)))
    }
}

impl Draft {
    pub fn text(&self) -> Option<String> {
        file::read(&self.0).ok()?
    }

    pub fn keep(&self, text: &str) -> Result<()> {
        if text.is_empty() { file::remove(&self.0) } else { file::write(&self.0, text) }
    }
}
