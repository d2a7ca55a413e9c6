//! What pm keeps of each agent in order to guide it, and the last fault in doing so.
//!
//! Hooks change it all day and nothing in it is work, so it is written in place and never flushed.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Dirs, Project, file};
use crate::model::conduct::Conduct;
use crate::model::{Failure, IoContext, Result};
use crate::sys::lock::Lock;

pub struct ConductFile {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub at: Timestamp,
    pub failure: Failure,
}

impl Project {
    /// `agent` is as the journal names it.
    pub fn conduct(&self, agent: &str) -> ConductFile {
        ConductFile { path: self.conduct_dir().join(agent.replace('/', "_")) }
    }

    /// Forgets the agents that have not been heard of since then.
    pub fn forget_conduct(&self, before: Timestamp) -> Result<()> {
        let all = file::names(&self.conduct_dir(), "")?.into_iter().map(|agent| self.conduct(&agent));
        all.filter(|one| one.last_heard().is_some_and(|at| at < before)).try_for_each(|one| file::remove(&one.path))
    }

    fn conduct_dir(&self) -> PathBuf {
        self.local().join("conduct")
    }
}

impl ConductFile {
    /// Reads it under its lock, and writes it if it has changed. One that was cut short starts afresh.
    pub fn update<T>(&self, change: impl FnOnce(&mut Conduct) -> T) -> Result<T> {
        let _lock = Lock::acquire(&self.path, 0).cannot_at("lock", &self.path)?;
        let before: Conduct =
            serde_json::from_slice(&fs::read(&self.path).cannot_at("read", &self.path)?).unwrap_or_default();
        let mut conduct = before.clone();
        let outcome = change(&mut conduct);
        let write = || {
            // Emptying the file first would have ext4 flush it.
            let (mut file, text) = (File::options().write(true).open(&self.path)?, serde_json::to_vec(&conduct)?);
            file.write_all(&text).and_then(|()| file.set_len(text.len() as u64))
        };
        if conduct == before { Ok(outcome) } else { write().cannot_at("write", &self.path).map(|()| outcome) }
    }

    pub fn read(&self) -> Result<Conduct> {
        self.update(|conduct| conduct.clone())
    }

    /// For others than its agent: it takes no lock and makes no file.
    pub fn peek(&self) -> Option<Conduct> {
        file::read_json(&self.path).ok()?
    }

    /// An agent that pm did not start has no lock to say that it lives.
    pub fn note_sign_of_life(&self) {
        let _ = File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn last_heard(&self) -> Option<Timestamp> {
        self.path.metadata().ok()?.modified().ok()?.try_into().ok()
    }
}

impl Dirs {
    pub fn hook_fault(&self) -> Option<Fault> {
        file::read_json(&self.hook_fault_path()).ok()?
    }

    pub fn set_hook_fault(&self, fault: Option<&Fault>) -> Result<()> {
        fault.map_or_else(
            || file::remove(&self.hook_fault_path()),
            |fault| file::write_json(&self.hook_fault_path(), fault),
        )
    }

    fn hook_fault_path(&self) -> PathBuf {
        self.state.join("hook-fault.json")
    }
}
