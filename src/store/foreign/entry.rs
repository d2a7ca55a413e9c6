//! One thing of another tool's, read leniently: people and agents have edited these files.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::Haul;
use crate::model::memory::task::{Priority, Status};
use crate::model::memory::{self, Stamp};
use crate::model::text;

const TITLE_BYTES: usize = 1000;
/// The words that the tools use, and that people write in their place.
pub const STATUSES: [(&str, Status); 7] = [
    ("triage draft", Status::Triage),
    ("backlog todo pending planned open", Status::Todo),
    ("in_progress doing active", Status::Doing),
    ("review in_review", Status::Review),
    ("error failed", Status::Failed),
    ("done complete completed", Status::Done),
    ("cancelled canceled dropped", Status::Dropped),
];
pub const PRIORITIES: [(&str, Priority); 4] = [
    ("urgent critical 1", Priority::Urgent),
    ("high 2", Priority::High),
    ("medium 3", Priority::Medium),
    ("low 4 5", Priority::Low),
];

/// The fields that have not been taken yet.
pub struct Entry {
    fields: Map<String, Value>,
    /// What it is called in the list of what could not be mapped.
    pub label: String,
}

/// Any value as words. An unquoted `a: b` in YAML is a map, where its writer meant text.
pub fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}", words(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// The parts that say something, as paragraphs.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl Entry {
    /// Bare text stands for a thing with only that `field`.
    pub fn of(value: Value, field: &str, label: impl ToString) -> Self {
        let fields = match value {
            Value::Object(fields) => fields,
            other => Map::from_iter([(field.into(), other)]),
        };
        Self { fields, label: label.to_string() }
    }

    pub fn take(&mut self, field: &str) -> Value {
        self.fields.remove(field).unwrap_or_default()
    }

    pub fn ignore(&mut self, fields: &[&str]) {
        fields.iter().for_each(|field| drop(self.take(field)));
    }

    /// The first of `fields` that says something. All of them are taken.
    pub fn text(&mut self, fields: &[&str]) -> Option<String> {
        let texts: Vec<_> = fields.iter().map(|field| words(&self.take(field))).collect();
        texts.into_iter().find(|text| !text.is_empty())
    }

    /// One thing counts as a list of it.
    pub fn items(&mut self, field: &str) -> Vec<Value> {
        match self.take(field) {
            Value::Array(items) => items.into_iter().filter(|item| !item.is_null()).collect(),
            Value::Null => Vec::new(),
            one => vec![one],
        }
    }

    pub fn list(&mut self, field: &str) -> Vec<String> {
        memory::distinct(self.items(field).iter().map(words))
    }

    /// Like [`Self::list`], where one item may hold several with commas between.
    pub fn names(&mut self, field: &str) -> Vec<String> {
        memory::distinct(self.list(field).iter().flat_map(|names| names.split(',')))
    }

    pub fn flag(&mut self, field: &str) -> bool {
        self.text(&[field]).is_some_and(|word| word.eq_ignore_ascii_case("true"))
    }

    pub fn number(&mut self, field: &str, haul: &mut Haul) -> Option<u16> {
        let written = self.text(&[field])?;
        written
            .parse()
            .inspect_err(|_| {
                haul.leave(format!("`{field}: {}` is no whole number", text::summary(&written)), &self.label)
            })
            .ok()
    }

    /// The meaning of a field's word. An unknown one is listed, and stands for `unknown`.
    pub fn choice<T: Copy + ToString>(
        &mut self,
        field: &str,
        meanings: &[(&str, T)],
        unknown: T,
        haul: &mut Haul,
    ) -> Option<T> {
        let written = self.text(&[field])?;
        let word = written.to_lowercase().replace(['-', ' '], "_");
        let known = meanings.iter().find(|(spellings, _)| spellings.split(' ').any(|spelling| spelling == word));
        Some(known.map_or_else(
            || {
                haul.leave(
                    format!("the {field} `{}` is unknown, and became {}", text::summary(&written), unknown.to_string()),
                    &self.label,
                );
                unknown
            },
            |(_, meaning)| *meaning,
        ))
    }

    /// A time with no zone is in UTC, and a day begins at midnight.
    pub fn time(&mut self, fields: &[&str]) -> Option<Timestamp> {
        let written = self.text(fields)?;
        ["", "Z", "T00:00Z"].iter().find_map(|rest| format!("{written}{rest}").parse().ok())
    }

    pub fn stamp(&mut self, by: &[&str], at: &[&str], otherwise: Timestamp) -> Stamp {
        let author = by.iter().map(|field| self.take(field)).find(|author| !author.is_null()).unwrap_or_default();
        let name = ["agent_id", "name"].iter().find_map(|field| author.get(field)).unwrap_or(&author);
        Stamp { model: self.text(&["model"]), ..Stamp::new(words(name), self.time(at).unwrap_or(otherwise)) }
    }

    /// A title of one line, and the whole text if that is longer.
    pub fn title(&mut self, fields: &[&str], haul: &mut Haul) -> (String, String) {
        let whole = self.text(fields).unwrap_or_else(|| {
            haul.leave("it has no title, and got its code for one", &self.label);
            self.label.clone()
        });
        let line = memory::one_line(&whole);
        (text::clip(&line, TITLE_BYTES), if line.len() > TITLE_BYTES { whole } else { String::new() })
    }

    /// The fields that pm has no place for, as text to keep with the rest.
    pub fn remainder(self, haul: &mut Haul) -> String {
        let said = self.fields.iter().map(|(name, value)| (name, words(value))).filter(|(_, said)| !said.is_empty());
        let line = |(name, said): (&String, String)| {
            haul.leave(format!("pm has no field `{name}`, so that is kept as text"), &self.label);
            format!("{name}: {said}")
        };
        said.map(line).collect::<Vec<_>>().join("\n")
    }

    /// Like [`Self::remainder`], where there is no text to keep them in.
    pub fn discard(self, haul: &mut Haul) {
        let said = self.fields.iter().filter(|(_, value)| !words(value).is_empty());
        said.for_each(|(name, _)| haul.leave(format!("pm has no field `{name}`"), &self.label));
    }
}

/// Lists go by age, so what has no time of its own is a moment younger than what came before it.
pub fn just_after(time: Timestamp, place: usize) -> Timestamp {
    time.checked_add(jiff::SignedDuration::from_nanos(place as i64 + 1)).unwrap_or(time)
}
