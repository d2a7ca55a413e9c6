//! A page of a JSON Lines transcript, read without looking at the rest of the file.

use std::path::Path;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::model::agent::Conversation;
use crate::model::cost::{Cursors, Spend};
use crate::model::transcript::{Entry, Page, Window};
use crate::model::{IoContext, Result};
use crate::store::lines::{Lines, Part};

/// `parse` gives the entries of one line, and none for a line that it does not know.
pub fn read(conversation: &Conversation, window: Window, parse: impl Fn(&[u8]) -> Vec<Entry>) -> Result<Page> {
    read_parts(&[(conversation.transcript.clone(), conversation.bytes)], window, parse)
}

/// Like [`read`], for a transcript that goes on from one file in the next.
pub fn read_parts(parts: &[Part], window: Window, parse: impl Fn(&[u8]) -> Vec<Entry>) -> Result<Page> {
    let (lines, mut page) = (Lines::open(parts)?, Page::default());
    let before = lines.backward(window.around.unwrap_or(u64::MAX), |position, line| {
        page.passages.extend(window.passage(position, line, &parse));
        page.passages.len() < window.reach
    });
    page.more_before = before.cannot("read the transcript")?;
    page.passages.reverse();
    if let Some(middle) = window.around {
        let enough = page.passages.len() + window.reach;
        let after = lines.forward(middle, |position, line| {
            page.passages.extend(window.passage(position, line, &parse));
            page.passages.len() < enough
        });
        page.more_after = after.cannot("read the transcript")?;
    }
    Ok(page)
}

/// What `parse` finds in the whole lines of a file that come after its cursor and hold `sign`.
pub fn spends(
    path: &Path,
    cursors: &mut Cursors,
    sign: &str,
    parse: fn(&Value) -> Option<Spend>,
) -> Result<Vec<Spend>> {
    let (cursor, finder, mut spends) =
        (cursors.entry(path.to_string_lossy().into()).or_default(), Finder::new(sign), Vec::new());
    let more = Lines::open(&[(path.into(), None)])?.forward(*cursor, |position, line| {
        if line.ends_with(b"\n") {
            spends.extend(finder.find(line).and_then(|_| parse(&serde_json::from_slice(line).ok()?)));
            *cursor = position + line.len() as u64;
        }
        true
    });
    more.cannot_at("read", path).map(|_| spends)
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
