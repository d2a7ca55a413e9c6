//! When each agent that pm did not start was last heard of. It has no lock to say that it lives.

use std::fs::File;
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;

use super::{Project, file};
use crate::model::Result;

pub struct Visitor {
    path: PathBuf,
}

impl Project {
    pub fn visitor(&self, name: &str) -> Visitor {
        Visitor { path: self.local().join("visitors").join(name.replace('/', "_")) }
    }
}

impl Visitor {
    pub fn enrol(&self) -> Result<()> {
        file::write(&self.path, "")
    }

    /// Does nothing for one that has never claimed a task.
    pub fn note_sign_of_life(&self) {
        let _ = File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn last_heard(&self) -> Option<Timestamp> {
        self.path.metadata().ok()?.modified().ok()?.try_into().ok()
    }
}
