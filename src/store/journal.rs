//! Each machine appends to a journal of its own, so that two of them never conflict.

use std::path::PathBuf;

use super::lines::Lines;
use super::{Dirs, Project, file};
use crate::model::journal::Entry;
use crate::model::{IoContext, Result};

impl Project {
    pub fn record(&self, dirs: &Dirs, entry: &Entry) -> Result<()> {
        let path = self.journal_dir().join(format!("{}.jsonl", dirs.machine()?));
        let journal = file::append_json(&path, entry)?;
        if entry.change.is_on_record_elsewhere() { Ok(()) } else { journal.sync_data().cannot_at("write", &path) }
    }

    /// Each machine's latest `count` entries that are `wanted`. A line that a crash cut short is passed over.
    pub fn journal(&self, count: usize, wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for machine in file::names(&self.journal_dir(), ".jsonl")? {
            let (path, enough) =
                (self.journal_dir().join(format!("{machine}.jsonl")), entries.len().saturating_add(count));
            let read = Lines::open(&[(path.clone(), None)])?.backward(u64::MAX, |_, line| {
                entries.extend(serde_json::from_slice(line).ok().filter(&wanted));
                entries.len() < enough
            });
            read.cannot_at("read", &path)?;
        }
        Ok(entries)
    }

    pub fn journal_dir(&self) -> PathBuf {
        self.state().join("journal")
    }
}

impl Dirs {
    /// A name for this machine. Host names repeat and change, so it is drawn once and kept.
    pub fn machine(&self) -> Result<String> {
        let path = self.state.join("machine");
        if !path.exists() {
            // Of several first commands at once, one wins and the others read its name.
            let staged = file::stage(&self.state, &crate::sys::unique_name()).cannot_at("write", &path)?;
            let _ = staged.persist_noclobber(&path).map(|_| file::sync_dir(&self.state));
        }
        Ok(std::fs::read_to_string(&path).cannot_at("read", &path)?.trim().into())
    }
}
