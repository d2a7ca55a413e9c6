//! What is written on a task: comments along the way, and a report on the work.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::id::Named;
use super::{Record, Stamp, id_and_origin, words};

words! {
    /// Whom a comment is for.
    Audience { #[default] Agent, Human, }
}

words! {
    Outcome { #[default] Complete, Partial, Failed, }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    /// Its file's name.
    #[serde(skip_deserializing)]
    pub id: String,
    pub task: String,
    #[serde(default, rename = "type")]
    pub audience: Audience,
    pub text: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// The agents that were given it with the task.
    #[serde(default)]
    pub read_by: Vec<String>,
    #[serde(default)]
    pub consolidated: bool,
    #[serde(default)]
    pub created: Stamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Its file's name.
    #[serde(skip_deserializing)]
    pub id: String,
    pub task: String,
    #[serde(default)]
    pub status: Outcome,
    #[serde(default)]
    pub text: String,
    /// Choices that should outlast the task.
    #[serde(default)]
    pub decisions: Vec<String>,
    #[serde(default)]
    pub assumptions: Vec<String>,
    #[serde(default)]
    pub tradeoffs: Vec<String>,
    /// Work that turned up and was left.
    #[serde(default)]
    pub gaps: Vec<String>,
    /// What may clash with the work of others.
    #[serde(default)]
    pub conflicts: Vec<String>,
    #[serde(default)]
    pub consolidated: bool,
    #[serde(default)]
    pub created: Stamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub task: String,
    pub by: String,
    pub created: Timestamp,
    pub is_consolidated: bool,
    /// Whether it still waits for an agent to take up its task.
    pub awaits_reader: bool,
}

impl Card {
    fn new(id: &str, task: &str, created: &Stamp, is_consolidated: bool) -> Self {
        let (by, created) = (created.by.clone(), created.at);
        Self { id: id.into(), task: task.into(), by, created, is_consolidated, awaits_reader: false }
    }
}

impl Comment {
    pub fn heading(&self) -> String {
        let tags: String = self.tags.iter().map(|tag| format!(" #{tag}")).collect();
        let audience = if self.audience == Audience::Human { ", for the person" } else { "" };
        format!("{}{audience}{tags}", self.created.byline())
    }
}

impl Report {
    pub fn heading(&self) -> String {
        format!("{}, {}", self.created.byline(), self.status)
    }

    /// Its text, and then a line for each thing that it lists.
    pub fn body(&self) -> String {
        let lists = [
            ("Decided", &self.decisions),
            ("Assumed", &self.assumptions),
            ("Traded off", &self.tradeoffs),
            ("Left", &self.gaps),
            ("May conflict", &self.conflicts),
        ];
        let items =
            lists.into_iter().flat_map(|(verb, items)| items.iter().map(move |item| format!("\n{verb}: {item}")));
        [self.text.trim().to_owned()].into_iter().chain(items).collect::<String>().trim().into()
    }
}

impl Record for Comment {
    const NOUN: &'static str = "comment";
    type Card = Card;

    id_and_origin!();

    fn card(&self) -> Card {
        Card {
            awaits_reader: self.read_by.is_empty(),
            ..Card::new(&self.id, &self.task, &self.created, self.consolidated)
        }
    }
}

impl Record for Report {
    const NOUN: &'static str = "report";
    type Card = Card;

    id_and_origin!();

    fn card(&self) -> Card {
        Card::new(&self.id, &self.task, &self.created, self.consolidated)
    }
}

impl Named for Card {
    fn id(&self) -> &str {
        &self.id
    }
}
