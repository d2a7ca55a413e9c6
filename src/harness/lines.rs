//! A page of a JSON Lines transcript, read without looking at the rest of the file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::model::transcript::{Entry, Page, Passage, Window};
use crate::model::{IoContext, Result};
use crate::store::file;

const CHUNK_BYTES: usize = 64 << 10;

/// `parse` gives the entries of one line, and none for a line that it does not know.
pub fn read(path: &Path, window: Window, parse: impl Fn(&[u8]) -> Vec<Entry>) -> Result<Page> {
    let passage = |position, line: &[u8]| Passage::new(position, parse(line));
    let read = || {
        let Some(file) = file::unless_missing(File::open(path))? else { return Ok(Page::default()) };
        let length = file.metadata()?.len();
        let middle = window.around.map_or(length, |position| position.min(length));
        let mut page = Page::default();
        page.more_before = backward(&file, middle, |position, line| {
            page.passages.extend(passage(position, line));
            page.passages.len() < window.reach
        })?;
        page.passages.reverse();
        if window.around.is_some() {
            let enough = page.passages.len() + window.reach;
            page.more_after = forward(&file, middle, |position, line| {
                page.passages.extend(passage(position, line));
                page.passages.len() < enough
            })?;
        }
        io::Result::Ok(page)
    };
    read().cannot_at("read", path)
}

/// Visits the lines before `end`, last first, while `visit` wants more. True if some remain.
fn backward(file: &File, end: u64, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
    let (mut start, mut buffer) = (end, Vec::new());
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
        file.read_exact_at(&mut earlier, start)?;
        earlier.append(&mut buffer);
        buffer = earlier;
    }
}

/// Visits the lines from `position` on while `visit` wants more. True if some remain.
fn forward(file: &File, mut position: u64, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
    let mut reader = BufReader::with_capacity(CHUNK_BYTES, file);
    reader.seek(SeekFrom::Start(position))?;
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
            reach in 1..6usize,
        ) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, lengths.iter().map(|&n| "x".repeat(n) + "\n").collect::<String>()).unwrap();
            let page = |around, reach| read(file.path(), Window { around, reach }, length_of).unwrap();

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
