//! Text that someone is looking for, in any letter case.

use std::ops::Range;

use regex::{Regex, RegexBuilder, bytes};

use super::{Failure, Result, text};

const MAX_BYTES: usize = 1 << 10;
/// How much of a line is shown before a match.
const LEAD_BYTES: usize = 30;

#[derive(Clone, Debug)]
pub struct Needle {
    exact: Regex,
    plain: bytes::Regex,
}

impl PartialEq for Needle {
    fn eq(&self, other: &Self) -> bool {
        self.exact.as_str() == other.exact.as_str()
    }
}

impl Needle {
    pub fn new(wanted: &str) -> Result<Self> {
        let unfit = || Failure::invalid("that cannot be searched for", "give some text, of at most 1 KiB");
        if wanted.trim().is_empty() || wanted.len() > MAX_BYTES {
            return Err(unfit());
        }
        let plain = json_pattern(wanted);
        let build = || {
            Ok(Self {
                exact: RegexBuilder::new(&regex::escape(wanted)).case_insensitive(true).build()?,
                plain: bytes::RegexBuilder::new(&plain).unicode(false).case_insensitive(true).build()?,
            })
        };
        build().map_err(|_: regex::Error| unfit())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.exact.is_match(text)
    }

    /// False only if the JSON certainly does not hold it, which spares parsing most of a transcript.
    pub fn may_be_in_json(&self, json: &[u8]) -> bool {
        self.plain.is_match(json)
    }

    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.exact.find_iter(text).map(|found| found.range())
    }

    /// The line of `text` that has the first match, from shortly before it.
    pub fn excerpt(&self, text: &str) -> Option<String> {
        let at = self.exact.find(text)?.start();
        let line = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let start = text.ceil_char_boundary(at.saturating_sub(LEAD_BYTES)).max(line);
        Some(format!("{}{}", if start > line { "…" } else { "" }, text::summary(&text[start..])))
    }
}

/// What any JSON that holds `wanted` must match: its longest run of characters that are never escaped.
/// A plain word after that must be the next one, though that may also be in another string.
fn json_pattern(wanted: &str) -> String {
    let is_escapable = |c: char| !(c.is_ascii_alphanumeric() || "-_.".contains(c));
    let longest = wanted.split(is_escapable).max_by_key(|run| run.len()).unwrap_or_default();
    let after = wanted.split_once(longest).and_then(|(_, after)| after.strip_prefix(' ')?.split(is_escapable).next());
    let next = after.map(|next| format!("(?: {}| ?[^a-z0-9 ]|  )", regex::escape(next)));
    regex::escape(longest) + &next.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_text_and_not_a_pattern_and_is_found_through_escapes() {
        let needle = Needle::new("Größe \"A.B\"").unwrap();
        assert!(needle.is_in("die grÖße \"a.b\"") && !needle.is_in("größe \"axb\""));
        assert!(needle.may_be_in_json(br#""gr\u00f6\u00dfe \"a.b\"""#) && !needle.may_be_in_json(b"other"));
        let phrase = Needle::new("Bash ls").unwrap();
        assert!(phrase.may_be_in_json(br#"["bash","ls"]"#) && !phrase.may_be_in_json(br#""bash is; bashful""#));
        assert_eq!(Needle::new("two").unwrap().excerpt("one\n a Two b\nthree").unwrap(), "a Two b");
    }
}
