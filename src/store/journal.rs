//! Each machine appends to a journal of its own, so that two of them never conflict.

use super::{Dirs, Project, file};
use crate::model::journal::Entry;
use crate::model::{IoContext, Result};

impl Project {
    pub fn record(&self, dirs: &Dirs, entry: &Entry) -> Result<()> {
        let path = self.state().join(format!("journal/{}.jsonl", machine(dirs)?));
        file::append_json(&path, entry)?.sync_data().cannot_at("write", &path)
    }
}

/// A name for this machine. Host names repeat and change, so it is drawn once and kept.
fn machine(dirs: &Dirs) -> Result<String> {
    let path = dirs.state.join("machine");
    if let Some(name) = file::read(&path)? {
        return Ok(name.trim().into());
    }
    let name = crate::sys::unique_name();
    file::write(&path, &name)?;
    Ok(name)
}
