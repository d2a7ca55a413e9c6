//! A question that an agent has put to the person. Its answer goes back as a message.

use serde::{Deserialize, Serialize};

use super::dialog::{Choice, Dialog, Question};
use super::memory::id::Named;
use super::memory::{Record, Stamp, id_and_origin, words};
use super::trash::Which;

words! {
    Topic { #[default] Decision, Clarification, Approval, Error, }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    #[serde(default)]
    pub id: String,
    pub question: String,
    #[serde(default, rename = "type")]
    pub topic: Topic,
    #[serde(default)]
    pub options: Vec<String>,
    /// Whose inbox gets the answer.
    pub agent: String,
    pub scope: Which,
    pub answer: Option<String>,
    /// Why autopilot has left it to the person.
    pub escalated: Option<String>,
    #[serde(default)]
    pub created: Stamp,
    /// Set with no answer if it was withdrawn.
    pub closed: Option<Stamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub question: String,
}

impl Ask {
    /// Its agent, by the name that the feature has now. None if it came from a session that pm did not start.
    pub fn member(&self) -> Option<String> {
        self.created.by.contains('@').then(|| format!("{}@{}", self.agent, self.scope.name))
    }

    pub fn asker(&self) -> String {
        self.member().unwrap_or_else(|| self.created.by.clone())
    }

    /// As a card shows it.
    pub fn dialog(&self) -> Dialog {
        let options =
            self.options.iter().map(|label| Choice { label: label.clone(), description: String::new() }).collect();
        let question = Question { title: self.question.clone(), detail: String::new(), options, multiple: false };
        Dialog::questions(self.id.clone(), vec![question])
    }
}

impl Record for Ask {
    const NOUN: &'static str = "ask";
    type Card = Card;

    id_and_origin!();

    fn card(&self) -> Card {
        Card { id: self.id.clone(), question: super::text::summary(&self.question) }
    }
}

impl Named for Card {
    fn id(&self) -> &str {
        &self.id
    }

    fn title(&self) -> &str {
        &self.question
    }
}
