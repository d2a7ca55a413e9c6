//! Small facts that all of this machine's projects share.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::landing::derived;
use super::{Dirs, file};
use crate::model::limit::Resumption;
use crate::model::{IoContext, Result, text};
use crate::sys::env;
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

    /// A directory in which `pm` is this program, also if its file has another name.
    pub fn dir_with_this_pm(&self) -> Result<PathBuf> {
        let program = env::own_program()?;
        if program.ends_with("pm") {
            return Ok(program.parent().unwrap_or(&program).into());
        }
        let dir = self.state.join("bin").join(text::digest(program.as_os_str().as_encoded_bytes()));
        file::create_dir(&dir).cannot_at("create", &dir)?;
        // Another pm may be making the same link.
        let linked = std::os::unix::fs::symlink(&program, dir.join("pm"));
        if dir.join("pm").is_symlink() { Ok(dir) } else { linked.map(|()| dir.clone()).cannot_at("write in", &dir) }
    }

    /// When the person last had the dashboard open.
    pub fn last_visit(&self) -> Option<Timestamp> {
        derived(&self.state.join("visit.json"))
    }

    pub fn note_visit(&self, now: Timestamp) -> Result<()> {
        file::write_derived(&self.state.join("visit.json"), &format!("\"{now}\""))
    }
}
