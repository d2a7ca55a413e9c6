//! A JSON value that changes often, and whose writer holds a lock.
//!
//! Its file is written whole now and then. In between each new value is one more line, which costs the disk
//! much less. The last line that parses counts, so a write that was cut short leaves the value before it.

use std::fs::{self, File};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::file;
use crate::model::{IoContext, Result};

const MAX_LINES: usize = 16;

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = file::unless_missing(fs::read(path)).cannot_at("read", path)? else { return Ok(None) };
    match bytes.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok()) {
        // It was laid out by hand, or is damaged and this names the line.
        None => file::read_json(path),
        found => Ok(found),
    }
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    add(path, value)?.map_or(Ok(()), |unflushed| unflushed.sync_data().cannot_at("write", path))
}

/// Like [`write`], but a power cut may bring back one of the last few values.
pub fn write_unflushed(path: &Path, value: &impl Serialize) -> Result<()> {
    add(path, value).map(drop)
}

/// Returns the file if the value is yet to reach the disk.
fn add(path: &Path, value: &impl Serialize) -> Result<Option<File>> {
    let has_room = |bytes: Vec<u8>| bytes.ends_with(b"\n") && memchr::memchr_iter(b'\n', &bytes).count() < MAX_LINES;
    match fs::read(path).is_ok_and(has_room) {
        true => file::append_json(path, value).map(Some),
        false => file::write_json(path, value).map(|()| None),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn count_on(path: &Path) -> u64 {
        let count = || read::<Value>(path).unwrap().map_or(0, |value| value["count"].as_u64().unwrap());
        write(path, &json!({ "count": count() + 1 })).unwrap();
        count()
    }

    #[test]
    fn the_file_stays_short() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("value.json");
        for count in 1..50 {
            assert_eq!(count_on(&path), count);
            assert!(fs::read_to_string(&path).unwrap().lines().count() <= MAX_LINES);
        }
    }

    #[test]
    fn a_line_that_was_cut_short_costs_only_its_own_value() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("value.json");
        assert_eq!([count_on(&path), count_on(&path)], [1, 2]);
        let whole = fs::read(&path).unwrap();
        for cut in whole.len() / 2..whole.len() - 1 {
            for rest in [&b""[..], b"\0\0\xff", b"\0\n"] {
                fs::write(&path, [&whole[..cut], rest].concat()).unwrap();
                assert_eq!(count_on(&path), 2, "{cut} {rest:?}");
            }
        }
    }

    #[test]
    fn an_edited_file_counts_and_a_damaged_one_is_named() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("value.json");
        fs::write(&path, "\u{feff}{\r\n  \"count\": 7\r\n}\r\n").unwrap();
        assert_eq!(count_on(&path), 8);
        for damaged in ["", "{\"count\":"] {
            fs::write(&path, damaged).unwrap();
            assert!(read::<Value>(&path).is_err_and(|failure| failure.cause.contains("value.json:1")));
        }
    }
}
