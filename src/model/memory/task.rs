//! A task, as its file has it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::holding::Holding;
use super::id::Named;
use super::{Record, Stamp, id_and_origin, words};

words! {
    Kind { Epic, Phase, #[default] Story, Bug, Change, }
}

words! {
    Status { Triage, #[default] Todo, Doing, Review, Failed, Done, Dropped, }
}

words! {
    /// The most urgent first.
    Priority { Urgent, High, #[default] Medium, Low, }
}

words! {
    /// What tells whether someone is still at work: nothing for a person, the lock of an agent that pm
    /// started, and signs of life for any other.
    Role { #[default] Person, Member, Visitor, }
}

impl Kind {
    /// Whether it only gathers other tasks.
    pub fn is_group(self) -> bool {
        matches!(self, Self::Epic | Self::Phase)
    }

    /// Whether it is meant to stay small.
    pub fn is_quick(self) -> bool {
        matches!(self, Self::Bug | Self::Change)
    }
}

impl Status {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }

    /// Whether nothing in such a task is to be started.
    pub fn is_on_hold(self) -> bool {
        matches!(self, Self::Triage | Self::Dropped)
    }

    pub fn is_begun(self) -> bool {
        matches!(self, Self::Doing | Self::Review | Self::Failed)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// Its file's name.
    #[serde(skip_deserializing)]
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub kind: Kind,
    #[serde(default)]
    pub status: Status,
    #[serde(default)]
    pub priority: Priority,
    pub points: Option<u16>,
    pub parent: Option<String>,
    #[serde(default)]
    pub depends_on: Vec<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub criteria: Vec<String>,
    /// The files that it is expected to touch.
    #[serde(default)]
    pub files: Vec<String>,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Whether it must pass a review to be done.
    #[serde(default)]
    pub needs_review: bool,
    #[serde(default)]
    pub failures: u16,
    pub max_attempts: Option<u16>,
    #[serde(default)]
    pub created: Stamp,
    pub claim: Option<Claim>,
    #[serde(default)]
    pub features: Vec<Holding>,
    #[serde(default)]
    pub log: Vec<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub by: String,
    pub role: Role,
    /// The id of a member's scope, which stays through a rename.
    pub scope: Option<String>,
    /// Only that machine can tell whether the claimant has gone.
    pub machine: String,
    pub since: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Such as `started`.
    pub action: String,
    pub note: Option<String>,
    #[serde(flatten)]
    pub stamp: Stamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub status: Status,
    pub parent: Option<String>,
    pub depends_on: Vec<String>,
    pub priority: Priority,
    pub points: Option<u16>,
    pub aliases: Vec<String>,
    pub claim: Option<Claim>,
    /// The features whose work on it is on its way to the main branch.
    pub features: Vec<String>,
    pub created: Timestamp,
    pub updated: Timestamp,
}

impl Task {
    pub fn note(&mut self, stamp: &Stamp, action: impl Into<String>, note: Option<String>) {
        let note = note.filter(|note| !note.trim().is_empty());
        self.log.push(Event { action: action.into(), note, stamp: stamp.clone() });
    }

    /// All that has happened to it, from its creation on.
    pub fn history(&self) -> impl Iterator<Item = Event> {
        [Event { action: "added".into(), note: None, stamp: self.created.clone() }].into_iter().chain(self.log.clone())
    }
}

impl Event {
    /// Its action, with any note.
    pub fn what(&self) -> String {
        self.note.as_ref().map_or_else(|| self.action.clone(), |note| format!("{}: {note}", self.action))
    }
}

/// Who a claim is of, in terms that a feature's rename does not change.
#[derive(PartialEq)]
pub struct Claimant<'a> {
    pub role: Role,
    pub name: &'a str,
    pub scope_id: Option<&'a str>,
}

impl Claim {
    /// Without the scope.
    pub fn name(&self) -> &str {
        crate::model::address::split(&self.by).0
    }

    pub fn is_of_the_same_as(&self, other: &Self) -> bool {
        self.claimant() == other.claimant()
    }

    pub fn claimant(&self) -> Claimant<'_> {
        Claimant { role: self.role, name: self.name(), scope_id: self.scope.as_deref() }
    }
}

impl Card {
    /// Who has it, if anyone does.
    pub fn holder(&self) -> Option<String> {
        let features = (!self.features.is_empty()).then(|| self.features.join(", "));
        self.claim.as_ref().map(|claim| claim.by.clone()).or(features)
    }
}

impl Record for Task {
    const NOUN: &'static str = "task";
    type Card = Card;

    id_and_origin!();

    fn card(&self) -> Card {
        Card {
            id: self.id.clone(),
            title: self.title.clone(),
            kind: self.kind,
            status: self.status,
            parent: self.parent.clone(),
            depends_on: self.depends_on.clone(),
            priority: self.priority,
            points: self.points,
            aliases: self.aliases.clone(),
            claim: self.live_claim().cloned(),
            features: self.under_way().map(|holding| holding.name.clone()).collect(),
            created: self.created.at,
            updated: self.log.iter().map(|event| event.stamp.at).fold(self.created.at, Timestamp::max),
        }
    }

    fn words(&self) -> Option<[String; 2]> {
        let body = [&self.description].into_iter().chain(&self.criteria).chain(&self.files).chain(&self.aliases);
        Some([self.title.clone(), body.map(String::as_str).collect::<Vec<_>>().join("\n")])
    }
}

impl Named for Card {
    fn id(&self) -> &str {
        &self.id
    }

    fn title(&self) -> &str {
        &self.title
    }

    fn aliases(&self) -> &[String] {
        &self.aliases
    }
}
