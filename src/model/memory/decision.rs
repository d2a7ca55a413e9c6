//! A recorded choice. One with its context and consequences filled in is an ADR.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::dossier::Page;
use super::id::Named;
use super::{Record, Stamp, id_and_origin, one_line, words};
use crate::model::text;
use crate::model::trash::Which;

words! {
    Status { Proposed, #[default] Accepted, Deprecated, Superseded, }
}

impl Status {
    pub fn holds(self) -> bool {
        matches!(self, Self::Proposed | Self::Accepted)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// Its file's name.
    #[serde(skip_deserializing)]
    pub id: String,
    /// What was decided.
    pub title: String,
    #[serde(default)]
    pub status: Status,
    pub task: Option<String>,
    #[serde(default)]
    pub reasoning: String,
    /// What to do, or never to do, because of it.
    #[serde(default)]
    pub action: String,
    #[serde(default)]
    pub context: String,
    #[serde(default)]
    pub consequences: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub supersedes: Vec<String>,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The reports and comments that it was drawn from.
    #[serde(default)]
    pub sources: Vec<String>,
    /// Where it was made.
    pub feature: Option<Which>,
    #[serde(default)]
    pub created: Stamp,
    pub updated: Option<Stamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub title: String,
    pub status: Status,
    pub task: Option<String>,
    pub tags: Vec<String>,
    pub supersedes: Vec<String>,
    pub aliases: Vec<String>,
    pub feature: Option<Which>,
    pub by: String,
    pub created: Timestamp,
    pub updated: Timestamp,
}

/// A decision as it stands among the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub decision: Decision,
    /// The latest of the decisions that have replaced it in turn.
    pub superseded_by: Option<Successor>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Successor {
    pub id: String,
    pub title: String,
}

/// Only the newer decision says that it replaces an older one, so no machine has to edit the other's file.
#[derive(Default)]
pub struct Succession(HashMap<String, Card>);

impl Succession {
    pub fn among(cards: &[Card]) -> Self {
        let mut replacing: Vec<_> =
            cards.iter().filter(|card| !card.supersedes.is_empty() && card.status != Status::Proposed).collect();
        replacing.sort_by_key(|card| card.created);
        let pairs =
            replacing.into_iter().flat_map(|card| card.supersedes.iter().map(|old| (old.clone(), card.clone())));
        Self(pairs.collect())
    }

    /// Each that replaced it in turn.
    pub fn after(&self, id: &str) -> impl Iterator<Item = &Card> {
        std::iter::successors(self.0.get(id), |card| self.0.get(&card.id)).take(self.0.len())
    }

    pub fn status(&self, card: &Card) -> Status {
        if self.0.contains_key(card.id.as_str()) { Status::Superseded } else { card.status }
    }

    pub fn standing(&self, mut decision: Decision) -> Standing {
        let last = self.after(&decision.id).last();
        decision.status = last.map_or(decision.status, |_| Status::Superseded);
        let superseded_by = last.map(|card| Successor { id: card.id.clone(), title: card.title.clone() });
        Standing { decision, superseded_by }
    }
}

impl Standing {
    /// All that matters of it in one line, of at most about `bytes`.
    pub fn gist(&self, bytes: usize) -> String {
        let Decision { id, title, status, reasoning, action, .. } = &self.decision;
        let standing = match (&self.superseded_by, status) {
            (Some(successor), _) => format!(" (superseded by {})", successor.id),
            (None, Status::Accepted) => String::new(),
            (None, status) => format!(" ({status})"),
        };
        let part = |lead: &str, part: &str| match one_line(text::head(part, 4 * bytes)) {
            line if line.is_empty() => line,
            line => format!("{lead}{}", text::clip(&line, bytes / 3)),
        };
        format!("{id}{standing}{}{}{}", part(" ", title), part(" | Why: ", reasoning), part(" | Do: ", action))
    }

    pub fn markdown(&self) -> String {
        let decision = &self.decision;
        let mut page = Page::titled(&decision.title);
        page.facts([
            Some(decision.id.clone()),
            Some(decision.status.to_string()),
            Some(decision.created.byline()),
            decision.feature.as_ref().map(|feature| format!("in {}", feature.name)),
            decision.task.as_ref().map(|task| format!("for task {task}")),
            (!decision.aliases.is_empty()).then(|| format!("also {}", decision.aliases.join(", "))),
        ]);
        page.list("Superseded by", self.superseded_by.iter().map(|next| format!("{} {}", next.id, next.title)));
        page.section("Context", &decision.context);
        page.section("Reasoning", &decision.reasoning);
        page.section("Action", &decision.action);
        page.list("Consequences", &decision.consequences);
        page.list("Supersedes", &decision.supersedes);
        page.section("Tags", &decision.tags.join(", "));
        page.section("Drawn from", &decision.sources.join(", "));
        page.text
    }
}

impl Record for Decision {
    const NOUN: &'static str = "decision";
    type Card = Card;

    id_and_origin!();

    fn card(&self) -> Card {
        Card {
            id: self.id.clone(),
            title: self.title.clone(),
            status: self.status,
            task: self.task.clone(),
            tags: self.tags.clone(),
            supersedes: self.supersedes.clone(),
            aliases: self.aliases.clone(),
            feature: self.feature.clone(),
            by: self.created.by.clone(),
            created: self.created.at,
            updated: self.updated.as_ref().unwrap_or(&self.created).at,
        }
    }

    fn words(&self) -> Option<[String; 2]> {
        let body = [&self.reasoning, &self.action, &self.context].into_iter().chain(&self.consequences);
        Some([
            format!("{}\n{}", self.title, self.tags.join("\n")),
            body.map(String::as_str).collect::<Vec<_>>().join("\n"),
        ])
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
