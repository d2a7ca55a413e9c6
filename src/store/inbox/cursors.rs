//! How far each queue of an inbox has been read.
//!
//! The file is written whole now and then. In between, each read adds a line with all the cursors and does
//! not wait for the disk. The last line that parses counts, so after a power cut a few messages may be
//! unread again, which suits a reader whose turn was lost too.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::{IoContext, Result};
use crate::store::file;

const MAX_LINES: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cursors {
    /// How many of each sender's messages were read.
    read: BTreeMap<String, u64>,
    /// The sender whose message was read last.
    pub last: Option<String>,
    /// Whether the file can take another line.
    #[serde(skip)]
    has_room: bool,
}

impl Cursors {
    pub fn load(path: &Path) -> Result<Self> {
        let Some(bytes) = file::unless_missing(fs::read(path)).cannot_at("read", path)? else {
            return Ok(Self::default());
        };
        let has_room = bytes.ends_with(b"\n") && memchr::memchr_iter(b'\n', &bytes).count() < MAX_LINES;
        match bytes.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok()) {
            Some(cursors) => Ok(Self { has_room, ..cursors }),
            // It was edited or is damaged, and this names the line.
            None => Ok(file::read_json(path)?.unwrap_or_default()),
        }
    }

    pub fn of(&self, sender: &str) -> u64 {
        self.read.get(sender).copied().unwrap_or_default()
    }

    /// Counts one more of `sender`'s messages as read. The caller has held the inbox's lock since loading.
    pub fn advance(mut self, sender: String, path: &Path) -> Result<()> {
        *self.read.entry(sender.clone()).or_default() += 1;
        self.last = Some(sender);
        if self.has_room { file::append_json(path, &self).map(drop) } else { file::write_json(path, &self) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QA: &str = "qa@main";

    fn advance(path: &Path) -> u64 {
        Cursors::load(path).unwrap().advance(QA.into(), path).unwrap();
        Cursors::load(path).unwrap().of(QA)
    }

    #[test]
    fn the_file_stays_short() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("cursors.json");
        for count in 1..50 {
            assert_eq!(advance(&path), count);
            assert!(fs::read_to_string(&path).unwrap().lines().count() <= MAX_LINES);
        }
    }

    #[test]
    fn a_line_that_was_cut_short_costs_only_its_own_read() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("cursors.json");
        assert_eq!([advance(&path), advance(&path)], [1, 2]);
        let whole = fs::read(&path).unwrap();
        for cut in whole.len() / 2..whole.len() - 1 {
            for rest in [&b""[..], b"\0\0\xff", b"\0\n"] {
                fs::write(&path, [&whole[..cut], rest].concat()).unwrap();
                assert_eq!(advance(&path), 2, "{cut} {rest:?}");
            }
        }
    }

    #[test]
    fn an_edited_file_counts_and_a_damaged_one_is_named() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("cursors.json");
        fs::write(&path, "\u{feff}{\r\n  \"read\": {\"qa@main\": 7}\r\n}\r\n").unwrap();
        assert_eq!(advance(&path), 8);
        for damaged in ["", "{\"read\":"] {
            fs::write(&path, damaged).unwrap();
            assert!(Cursors::load(&path).is_err_and(|failure| failure.cause.contains("cursors.json:1")));
        }
    }
}
