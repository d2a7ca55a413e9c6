//! The lock that serialises operations of several steps, and the intent of the one under way.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Dirs, Project, file, latest};
use crate::model::intent::Intent;
use crate::model::{IoContext, Result};
use crate::sys::lock::Lock;

pub struct Intents {
    pub path: PathBuf,
}

impl Project {
    /// For operations on its features and agents.
    pub fn intents(&self) -> Intents {
        Intents { path: self.local().join("intent.json") }
    }
}

impl Dirs {
    /// For adding and removing projects.
    pub fn intents(&self) -> Intents {
        Intents { path: self.state.join("intent.json") }
    }
}

impl Intents {
    pub fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.lock_path(), 0).cannot_at("lock", &self.path)
    }

    /// The lock, if there is an intent and whoever wrote it is gone.
    pub fn lock_if_abandoned(&self) -> Option<Lock> {
        self.path.exists().then(|| Lock::try_acquire(&self.lock_path(), 0).ok()?).flatten()
    }

    /// Returns once no operation is under way, or after `patience`. It never takes the lock.
    pub fn await_lull(&self, patience: Duration) {
        let start = Instant::now();
        while start.elapsed() < patience && Lock::first_held(&self.lock_path(), &[0]).is_some() {
            std::thread::sleep(patience / 25);
        }
    }

    pub fn pending(&self) -> Result<Option<Intent>> {
        latest::read(&self.path)
    }

    pub fn record(&self, intent: &Intent) -> Result<()> {
        latest::write(&self.path, intent)
    }

    pub fn clear(&self) -> Result<()> {
        file::remove(&self.path)
    }

    fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }
}
