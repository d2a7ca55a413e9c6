//! What a project remembers: tasks, decisions, comments and reports.

pub mod backlog;
pub mod cycle;
pub mod decision;
pub mod dossier;
pub mod finding;
pub mod holding;
pub mod id;
pub mod lifecycle;
pub mod note;
pub mod plan;
pub mod recap;
pub mod relevance;
pub mod task;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Failure, Result};

const MAX_TITLE_BYTES: usize = 1000;

/// One file of a project's memory.
pub trait Record: Clone + Default + Send + Sync + Serialize + DeserializeOwned {
    const NOUN: &'static str;
    /// What lists need of it.
    type Card: id::Named + Send + Serialize + DeserializeOwned;

    fn id(&self) -> &str;

    /// The two things that a file written by hand need not say.
    fn origin(&mut self) -> (&mut String, &mut Stamp);

    fn card(&self) -> Self::Card;

    /// Its headline and the rest of its text, if it can be searched for.
    fn words(&self) -> Option<[String; 2]> {
        None
    }
}

/// Those two methods, for a record with the fields `id` and `created`.
macro_rules! id_and_origin {
    () => {
        fn id(&self) -> &str {
            &self.id
        }

        fn origin(&mut self) -> (&mut String, &mut Stamp) {
            (&mut self.id, &mut self.created)
        }
    };
}
pub(crate) use id_and_origin;

/// Who did something, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stamp {
    pub at: Timestamp,
    pub by: String,
    pub harness: Option<String>,
    pub model: Option<String>,
}

impl Stamp {
    pub fn new(by: impl Into<String>, at: Timestamp) -> Self {
        Self { at, by: by.into(), harness: None, model: None }
    }

    /// Such as `qa@login (codex, gpt-6)`.
    pub fn who(&self) -> String {
        let tools: Vec<_> = [&self.harness, &self.model].into_iter().flatten().map(String::as_str).collect();
        if tools.is_empty() { self.by.clone() } else { format!("{} ({})", self.by, tools.join(", ")) }
    }

    /// The day, and who if that is known.
    pub fn byline(&self) -> String {
        format!("{} {}", self.at.strftime("%F"), self.who()).trim_end().into()
    }
}

/// Whether `by` is `wanted`, or an agent of that name in any scope.
pub fn is_author(by: &str, wanted: &str) -> bool {
    [by, super::address::split(by).0].iter().any(|name| name.eq_ignore_ascii_case(wanted))
}

/// `written` as one line, or why it cannot be a title.
pub fn title(written: &str) -> Result<String> {
    match one_line(&super::text::printable(&one_line(written))) {
        line if line.is_empty() => Err(Failure::invalid("the title is empty", "say in one line what it is about")),
        line if line.len() > MAX_TITLE_BYTES => Err(Failure::invalid(
            format!("the title is over the limit of {MAX_TITLE_BYTES} bytes"),
            "keep it to one line, and give the rest as its description or reasoning",
        )),
        line => Ok(line),
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Adds each of `more` that says something and is not there yet.
pub fn extend(list: &mut Vec<String>, more: impl IntoIterator<Item = impl AsRef<str>>) {
    for item in more {
        let item = item.as_ref().trim();
        if !item.is_empty() && !list.iter().any(|known| known == item) {
            list.push(item.into());
        }
    }
}

/// Each of `items` that says something, once.
pub fn distinct(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut list = Vec::new();
    extend(&mut list, items);
    list
}

pub fn has_tags(tags: &[String], wanted: &[String]) -> bool {
    wanted.iter().all(|wanted| tags.iter().any(|tag| tag.to_lowercase() == wanted.trim().to_lowercase()))
}

/// Declares a set of words that files, JSON and the command line all spell the same.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$mark:meta])* $word:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, clap::ValueEnum)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        pub enum $name { $($(#[$mark])* $word,)* }
    };
}
pub(crate) use words;
