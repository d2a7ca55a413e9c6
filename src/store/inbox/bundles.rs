//! Looking for text in a long queue without opening each message.
//!
//! A bundle is a hidden file with the bodies of a hundred messages, which the first search makes. Messages
//! never change, so it stays true. It can be deleted.

use std::ops::RangeInclusive;

use super::Inbox;
use crate::model::needle::Needle;
use crate::store::file;

const BUNDLE: u64 = 100;

impl Inbox {
    /// Those of `sender`'s messages with these `numbers` that may hold `needle`.
    pub fn sift<'a>(
        &'a self,
        sender: &'a str,
        numbers: RangeInclusive<u64>,
        needle: Option<&'a Needle>,
    ) -> impl DoubleEndedIterator<Item = u64> + 'a {
        let (first, last) = numbers.into_inner();
        let may_hold = move |bundle: &RangeInclusive<u64>| {
            let text = || (*bundle.end() <= last).then(|| self.bundle(sender, bundle.clone()))?;
            needle.is_none_or(|needle| text().is_none_or(|text| needle.is_in(&text)))
        };
        ((first - 1) / BUNDLE..last.div_ceil(BUNDLE))
            .map(|place| place * BUNDLE + 1..=(place + 1) * BUNDLE)
            .filter(may_hold)
            .flat_map(move |bundle| first.max(*bundle.start())..=last.min(*bundle.end()))
    }

    /// None if one of them cannot be read, which whoever loads it then reports.
    fn bundle(&self, sender: &str, numbers: RangeInclusive<u64>) -> Option<String> {
        let path = self.dir.join(sender).join(format!(".bundle-{:06}", numbers.start()));
        file::read(&path).ok().flatten().or_else(|| {
            let bodies = numbers.map(|index| self.load(sender, index).map(|message| message.body + "\n"));
            let text: String = bodies.collect::<Result<_, _>>().ok()?;
            // A full disk only costs time.
            let _ = file::write_unlisted(&path, &text);
            Some(text)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::store::inbox::numbered;

    #[test]
    fn only_a_whole_bundle_that_lacks_the_text_is_passed_over() {
        let dir = tempfile::tempdir().unwrap();
        let (inbox, queue) = (Inbox { dir: dir.path().into() }, dir.path().join("qa@main"));
        fs::create_dir(&queue).unwrap();
        for index in 1..=420 {
            let body = if index == 200 { "A Zebra" } else { "A horse" };
            let text = format!("+++\nfrom = 'qa@main'\nsent = '2026-01-01T00:00:00Z'\n+++\n{body}");
            fs::write(numbered(&queue, index), if index == 301 { "damaged" } else { &text }).unwrap();
        }
        let needle = Needle::new("zebra").unwrap();
        let sift = |numbers, needle| Vec::from_iter(inbox.sift("qa@main", numbers, needle));
        for _ in ["making the bundles", "reading them"] {
            assert_eq!(sift(1..=420, Some(&needle)), Vec::from_iter((101..=200).chain(301..=420)));
        }
        assert_eq!(sift(150..=250, Some(&needle)), Vec::from_iter(150..=250));
        assert_eq!(sift(99..=301, None), Vec::from_iter(99..=301));
        assert!(sift(RangeInclusive::new(421, 420), None).is_empty());
    }
}
