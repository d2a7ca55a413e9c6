//! An agent's files on this machine: its record, its lock, and what its harness is launched with.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use super::{Project, file};
use crate::model::agent::Record;
use crate::model::{IoContext, Result};
use crate::sys::lock::{Lock, Slot};

/// Held by the runner for as long as the agent lives.
const RUNNER: Slot = 0;
/// Held by whoever is starting, restarting or stopping it.
const HANDLER: Slot = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Running,
    /// It has no runner, but someone is attending to that.
    InHand,
    Absent,
}

pub struct AgentFiles {
    stem: PathBuf,
}

impl Project {
    pub fn agent(&self, scope: &str, name: &str) -> AgentFiles {
        AgentFiles { stem: self.agents_dir().join(format!("{name}@{scope}")) }
    }

    /// Whether a scope's session was closed on purpose, so that its agents are not taken for dead.
    pub fn is_closed(&self, scope: &str) -> bool {
        self.closed_marker(scope).exists()
    }

    pub fn set_closed(&self, scope: &str, is_closed: bool) -> Result<()> {
        if is_closed { file::write(&self.closed_marker(scope), "") } else { file::remove(&self.closed_marker(scope)) }
    }

    /// Everything of an agent's that is worth keeping, with a name for each part.
    pub fn belongings(&self, scope: &str, name: &str) -> [(&'static str, PathBuf); 3] {
        let agent = self.agent(scope, name);
        [("inbox", self.inbox(scope, name).dir), ("record.json", agent.record_path()), ("launch", agent.launch_dir())]
    }

    fn closed_marker(&self, scope: &str) -> PathBuf {
        self.agents_dir().join(format!("{scope}.closed"))
    }

    pub(super) fn agents_dir(&self) -> PathBuf {
        self.root.join(".pm/local/agents")
    }
}

impl AgentFiles {
    pub fn presence(&self) -> Presence {
        match Lock::first_held(&self.lock_path(), &[RUNNER, HANDLER]) {
            Some(RUNNER) => Presence::Running,
            Some(_) => Presence::InHand,
            None => Presence::Absent,
        }
    }

    /// None if the agent has a runner already.
    pub fn claim_as_runner(&self) -> Result<Option<Lock>> {
        Lock::try_acquire(&self.lock_path(), RUNNER).cannot_at("lock", &self.lock_path())
    }

    /// False if the runner still lives after `limit`.
    pub fn wait_until_gone(&self, limit: Duration) -> bool {
        let (path, (gone, told)) = (self.lock_path(), mpsc::channel());
        // Waiting for a lock has no time limit of its own.
        crate::sys::detach(move || {
            let was_free = Lock::acquire(&path, RUNNER).is_ok();
            let _ = gone.send(was_free);
        });
        told.recv_timeout(limit) == Ok(true)
    }

    /// Waits until nobody else is starting or stopping the agent.
    pub fn take_in_hand(&self) -> Result<Lock> {
        Lock::acquire(&self.lock_path(), HANDLER).cannot_at("lock", &self.lock_path())
    }

    pub fn record(&self) -> Result<Option<Record>> {
        file::read_json(&self.record_path())
    }

    pub fn write_record(&self, record: &Record) -> Result<()> {
        file::write_json(&self.record_path(), record)
    }

    /// For the harness's adapter to use as it likes.
    pub fn launch_dir(&self) -> PathBuf {
        self.stem.clone()
    }

    /// For an agent that has left this name.
    pub fn remove_lock(&self) -> Result<()> {
        file::remove(&self.lock_path())
    }

    fn record_path(&self) -> PathBuf {
        self.stem.with_added_extension("json")
    }

    fn lock_path(&self) -> PathBuf {
        self.stem.with_added_extension("lock")
    }
}
