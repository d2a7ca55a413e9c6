//! Small facts that all of this machine's projects share.

use std::time::Duration;

use jiff::Timestamp;

use super::landing::derived;
use super::{Dirs, file};
use crate::model::limit::Resumption;
use crate::model::{IoContext, Result};
use crate::sys::lock::Lock;

impl Dirs {
    /// Books a time for a wake after a rate limit, `gap` away from those of the harness's other agents.
    pub fn book_resumption(&self, harness: &str, wanted: Resumption, gap: Duration) -> Result<Resumption> {
        let path = self.state.join(format!("resumptions/{harness}.json"));
        let _lock = Lock::acquire(&path.with_extension("lock"), 0).cannot_at("lock", &path)?;
        let mut taken: Vec<Timestamp> = derived(&path);
        taken.retain(|at| *at > Timestamp::now());
        let booked = wanted.staggered(&taken, gap);
        taken.push(booked.at);
        taken.sort();
        file::write_json(&path, &taken).map(|()| booked)
    }

    /// When the person last had the dashboard open.
    pub fn last_visit(&self) -> Option<Timestamp> {
        derived(&self.state.join("visit.json"))
    }

    pub fn note_visit(&self, now: Timestamp) -> Result<()> {
        file::write_derived(&self.state.join("visit.json"), &format!("\"{now}\""))
    }
}
