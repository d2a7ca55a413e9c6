//! Each machine appends to a journal of its own, so that two of them never conflict.

use std::path::PathBuf;

use jiff::Timestamp;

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

    /// Each machine's latest `count` entries that are `wanted`.
    pub fn journal(&self, count: usize, wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        self.read_journal(|entry, found| {
            found.extend(Some(entry).filter(&wanted));
            found.len() < count
        })
    }

    /// Oldest first.
    pub fn journal_since(&self, since: Timestamp) -> Result<Vec<Entry>> {
        let mut entries = self.read_journal(|entry, found| (entry.at >= since).then(|| found.push(entry)).is_some())?;
        entries.sort_by_key(|entry| entry.at);
        Ok(entries)
    }

    /// Goes back through each machine's while `visit` wants more. A line that a crash cut short is passed over.
    fn read_journal(&self, visit: impl Fn(Entry, &mut Vec<Entry>) -> bool) -> Result<Vec<Entry>> {
        let mut all = Vec::new();
        for machine in file::names(&self.journal_dir(), ".jsonl")? {
            let (path, mut found) = (self.journal_dir().join(format!("{machine}.jsonl")), Vec::new());
            let read = Lines::open(&[(path.clone(), None)])?.backward(u64::MAX, |_, line| {
                serde_json::from_slice(line).ok().is_none_or(|entry| visit(entry, &mut found))
            });
            read.cannot_at("read", &path)?;
            all.append(&mut found);
        }
        Ok(all)
    }

    pub fn journal_dir(&self) -> PathBuf {
        self.state().join("journal")
    }
}

impl Dirs {
    pub fn machine_file(&self) -> PathBuf {
        self.state.join("machine")
    }

    /// A name for this machine. Host names repeat and change, so it is drawn once and kept.
    pub fn machine(&self) -> Result<String> {
        let path = self.machine_file();
        if !path.exists() {
            // Of several first commands at once, one wins and the others read its name.
            let staged = file::stage(&self.state, &crate::sys::unique_name()).cannot_at("write", &path)?;
            let _ = staged.persist_noclobber(&path).map(|_| file::sync_dir(&self.state));
        }
        Ok(std::fs::read_to_string(&path).cannot_at("read", &path)?.trim().into())
    }
}
