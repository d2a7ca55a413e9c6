//! The directory that has the driver's lock and bell. A logout can remove it.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::model::{IoContext, Result};

pub struct Post {
    path: PathBuf,
    /// While it is open, no other directory gets its number.
    dir: File,
}

impl Post {
    pub fn at(path: PathBuf) -> Result<Self> {
        Ok(Self { dir: File::open(&path).cannot_at("open", &path)?, path })
    }

    /// Ends the driver if nothing could ever wake it again. A directory that was made anew is another's.
    pub fn leave_if_gone(&self) {
        let [own, present] =
            [self.dir.metadata(), self.path.metadata()].map(|dir| dir.map(|dir| (dir.dev(), dir.ino())).ok());
        if own != present {
            std::process::exit(0);
        }
    }
}
