//! A conversation, in one form for every harness.

use serde::{Deserialize, Serialize};

use super::needle::Needle;
use super::text;

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_OUTPUT_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Agent,
    /// A tool call, as one line.
    Tool,
    /// The start of what a tool returned.
    Output,
    /// A failed tool call or model request.
    Error,
    /// A wake, an interrupt, a compaction.
    Notice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    pub text: String,
}

impl Entry {
    /// Long text is cut, so that a page of entries has a bounded size.
    pub fn new(kind: Kind, text: &str) -> Self {
        let text = text.trim_matches('\n').trim_end();
        let limit = if matches!(kind, Kind::Output | Kind::Error) { MAX_OUTPUT_BYTES } else { MAX_TEXT_BYTES };
        let kept = text::head(text, limit);
        Self { kind, text: if kept.len() < text.len() { format!("{kept}…") } else { kept.into() } }
    }
}

/// The entries of one record in a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// Grows through the transcript and never changes, so it can anchor a view.
    pub position: u64,
    pub entries: Vec<Entry>,
}

impl Passage {
    /// None if no entry says anything.
    pub fn new(position: u64, mut entries: Vec<Entry>) -> Option<Self> {
        entries.retain(|entry| !entry.text.is_empty());
        (!entries.is_empty()).then_some(Self { position, entries })
    }
}

/// Which passages to read.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    /// A passage's position, or none for the end.
    pub around: Option<u64>,
    /// How many to take before that point, and how many from it on.
    pub reach: usize,
    /// If given, only the entries that hold it count.
    pub holding: Option<&'a Needle>,
}

impl Window<'_> {
    pub fn last(reach: usize) -> Self {
        Self { around: None, reach, holding: None }
    }

    /// The passage of one record of JSON, whose entries `parse` gives, if anything in it counts.
    pub fn passage(&self, position: u64, json: &[u8], parse: impl FnOnce(&[u8]) -> Vec<Entry>) -> Option<Passage> {
        let mut entries = self.holding.is_none_or(|needle| needle.may_be_in_json(json)).then(|| parse(json))?;
        entries.retain(|entry| self.holding.is_none_or(|needle| needle.is_in(&entry.text)));
        Passage::new(position, entries)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub passages: Vec<Passage>,
    pub more_before: bool,
    pub more_after: bool,
}
