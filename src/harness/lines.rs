//! A page of a JSON Lines transcript, read without looking at the rest of the file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::model::agent::Conversation;
use crate::model::transcript::{Entry, Page, Window};
use crate::model::{IoContext, Result};
use crate::store::file;

const CHUNK_BYTES: usize = 64 << 10;

/// A file, and how many of its bytes count if not all do.
pub type Part = (PathBuf, Option<u64>);

/// `parse` gives the entries of one line, and none for a line that it does not know.
pub fn read(conversation: &Conversation, window: Window, parse: impl Fn(&[u8]) -> Vec<Entry>) -> Result<Page> {
    read_parts(&[(conversation.transcript.clone(), conversation.bytes)], window, parse)
}

/// Like [`read`], for a transcript that goes on from one file in the next.
pub fn read_parts(parts: &[Part], window: Window, parse: impl Fn(&[u8]) -> Vec<Entry>) -> Result<Page> {
    let passage = |position, line: &[u8]| window.passage(position, line, &parse);
    let files = parts.iter().filter_map(|part| open(part).cannot_at("read", &part.0).transpose());
    let files = files.collect::<Result<Vec<_>>>()?;
    let length = files.iter().map(|(_, length)| length).sum();
    let from = Joined { files: &files, position: window.around.map_or(length, |position| position.min(length)) };
    let read = || {
        let mut page = Page::default();
        page.more_before = backward(from, |position, line| {
            page.passages.extend(passage(position, line));
            page.passages.len() < window.reach
        })?;
        page.passages.reverse();
        if window.around.is_some() {
            let enough = page.passages.len() + window.reach;
            page.more_after = forward(from, |position, line| {
                page.passages.extend(passage(position, line));
                page.passages.len() < enough
            })?;
        }
        io::Result::Ok(page)
    };
    read().cannot("read the transcript")
}

fn open((path, limit): &Part) -> io::Result<Option<(File, u64)>> {
    let Some(file) = file::unless_missing(File::open(path))? else { return Ok(None) };
    let length = file.metadata()?.len().min(limit.unwrap_or(u64::MAX));
    Ok(Some((file, length)))
}

/// A place in several files that are read as one.
#[derive(Clone, Copy)]
struct Joined<'a> {
    files: &'a [(File, u64)],
    position: u64,
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut offset = self.position;
        for (file, length) in self.files {
            if offset < *length {
                let room = buffer.len().min((length - offset).try_into().unwrap_or(usize::MAX));
                return file.read_at(&mut buffer[..room], offset).inspect(|&read| self.position += read as u64);
            }
            offset -= length;
        }
        Ok(0)
    }
}

/// Visits the lines before `end`, last first, while `visit` wants more. True if some remain.
fn backward(end: Joined, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
    let (mut start, mut buffer) = (end.position, Vec::new());
    loop {
        while let Some(newline) = memchr::memrchr(b'\n', &buffer) {
            if !visit(start + newline as u64 + 1, &buffer[newline + 1..]) {
                return Ok(true);
            }
            buffer.truncate(newline);
        }
        if start == 0 {
            visit(0, &buffer);
            return Ok(false);
        }
        // Doubling keeps one very long line from being copied over and over.
        let size = start.min(CHUNK_BYTES.max(buffer.len()) as u64);
        start -= size;
        let mut earlier = vec![0; size as usize];
        Joined { position: start, ..end }.read_exact(&mut earlier)?;
        earlier.append(&mut buffer);
        buffer = earlier;
    }
}

/// Visits the lines from `start` on while `visit` wants more. True if some remain.
fn forward(start: Joined, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
    let (mut reader, mut position) = (BufReader::with_capacity(CHUNK_BYTES, start), start.position);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if !visit(position, &line) {
            return Ok(!reader.fill_buf()?.is_empty());
        }
        position += line.len() as u64;
        line.clear();
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::transcript::Kind;

    fn length_of(line: &[u8]) -> Vec<Entry> {
        let length = line.trim_ascii().len();
        (length > 0).then(|| Entry::new(Kind::Agent, &length.to_string())).into_iter().collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_window_is_a_slice_of_the_whole(
            lengths in prop::collection::vec(prop_oneof![0..40usize, 60_000..140_000usize], 1..20),
            pick: prop::sample::Index,
            seam: prop::sample::Index,
            reach in 1..6usize,
        ) {
            let lines: Vec<_> = lengths.iter().map(|&n| "x".repeat(n) + "\n").collect();
            let (early, late) = lines.split_at(seam.index(lines.len()));
            let dir = tempfile::tempdir().unwrap();
            let parts = [(dir.path().join("a"), Some(early.concat().len() as u64)), (dir.path().join("b"), None)];
            std::fs::write(&parts[0].0, early.concat() + "said after the fork\n").unwrap();
            std::fs::write(&parts[1].0, late.concat()).unwrap();
            let page = |around, reach| read_parts(&parts, Window { around, reach, holding: None }, length_of).unwrap();

            let all = page(None, usize::MAX).passages;
            let seen: Vec<usize> = all.iter().map(|passage| passage.entries[0].text.parse().unwrap()).collect();
            prop_assert_eq!(seen, lengths.into_iter().filter(|&n| n > 0).collect::<Vec<_>>());
            prop_assume!(!all.is_empty());
            let at = pick.index(all.len());
            let expected = &all[at.saturating_sub(reach)..all.len().min(at + reach)];
            prop_assert_eq!(page(Some(all[at].position), reach).passages, expected);
        }
    }
}
