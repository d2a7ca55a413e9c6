//! The checkouts that checks run in, and what the runs leave.

use std::path::PathBuf;
use std::time::Duration;

use super::landing::derived;
use super::{Project, file};
use crate::model::scope::Scope;
use crate::model::{IoContext, Result};
use crate::sys::bell::{self, Bell};
use crate::sys::lock::Lock;

/// A holder that was killed rings no bell.
const LOOK_AGAIN: Duration = Duration::from_secs(5);

pub struct Checks<'a> {
    project: &'a Project,
    dir: PathBuf,
}

/// One of the project's reusable checkouts, for as long as this is kept.
pub struct Bench {
    pub dir: PathBuf,
    lock: Option<Lock>,
    bells: PathBuf,
}

impl Project {
    pub fn checks(&self) -> Checks<'_> {
        Checks { project: self, dir: self.local().join("checks") }
    }
}

impl Checks<'_> {
    /// Waits for one of the first `parallel` checkouts. The lowest is the warmest.
    pub fn bench(&self, parallel: u8) -> Result<Bench> {
        let (path, bells) = (self.dir.join("benches.lock"), self.dir.join("bells"));
        let bell = Bell::listen(&bells).cannot_at("wait in", &bells)?;
        loop {
            self.project.check_is_here()?;
            for slot in 0..parallel {
                if let lock @ Some(_) = Lock::try_acquire(&path, slot).cannot_at("lock", &path)? {
                    return Ok(Bench { dir: self.dir.join(slot.to_string()), lock, bells });
                }
            }
            bell.wait(Some(LOOK_AGAIN)).cannot_at("wait in", &bells)?;
        }
    }

    /// The right to check a feature. None if someone has it.
    pub fn try_claim(&self, scope: &Scope) -> Result<Option<Lock>> {
        Lock::try_acquire(&self.lock_path(scope), 0).cannot_at("lock", &self.lock_path(scope))
    }

    pub fn claim(&self, scope: &Scope) -> Result<Lock> {
        Lock::acquire(&self.lock_path(scope), 0).cannot_at("lock", &self.lock_path(scope))
    }

    pub fn is_claimed(&self, scope: &Scope) -> bool {
        Lock::first_held(&self.lock_path(scope), &[0]).is_some()
    }

    /// The output of the feature's last run.
    pub fn log_path(&self, scope: &Scope) -> PathBuf {
        self.dir.join(format!("{}.log", scope.id))
    }

    /// `run` names a commit and a recipe.
    pub fn is_known_to_fail(&self, run: &str) -> bool {
        derived::<String>(&self.failing_path()) == run
    }

    pub fn note_failing(&self, run: &str) -> Result<()> {
        file::write_json(&self.failing_path(), &run)
    }

    pub fn forget(&self, scope: &Scope) -> Result<()> {
        file::remove(&self.log_path(scope)).and_then(|()| file::remove(&self.lock_path(scope)))
    }

    /// Where its release is seen.
    fn lock_path(&self, scope: &Scope) -> PathBuf {
        self.project.landing().dir.join(format!("{}.lock", scope.id))
    }

    fn failing_path(&self) -> PathBuf {
        self.project.cache_dir().join("failing-base.json")
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.lock = None;
        bell::ring(&self.bells);
    }
}
