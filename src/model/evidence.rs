//! What a runner has observed of its harness, and the state that follows from it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent::{Conversation, Report, State};
use super::dialog::Dialog;
use super::limit::Resumption;
use super::text;

/// One thing seen, in terms that every harness shares.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// The harness is at its prompt, past any trust or login screen.
    CameUp,
    Conversation(Conversation),
    /// The model that it runs on, in its own terms.
    Model(String),
    Activity(Activity),
    Prompted {
        by_person: bool,
    },
    Said(String),
    TurnEnded(Outcome),
    DialogOpened(Dialog),
    DialogClosed(String),
    /// The harness refused a tool call without asking anyone.
    Denied(String),
    Reported(Report),
    /// The person's words, which it had taken and cannot enter after all. The runner sends them as mail.
    Unheard(String),
    /// A part of the harness has gone, and the rest is of no use without it.
    Broken(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    #[default]
    Idle,
    Busy,
    Background,
    /// Something on its screen needs a key, and pm may not know what.
    Waiting(String),
    /// The model's API has turned a request away, and the harness will send it again by itself.
    Retrying {
        at: Timestamp,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Completed,
    Failed(String),
    Limited(String),
}

/// Why a harness is not at its prompt, with what its pane showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stoppage {
    pub reason: String,
    pub screen: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub up: bool,
    pub parked: bool,
    pub activity: Activity,
    pub conversation: Option<Conversation>,
    pub model: Option<String>,
    /// How the latest turn ended. None while it runs, and after an interrupt.
    pub outcome: Option<Outcome>,
    /// When its runner wakes it after a rate limit.
    pub resumption: Option<Resumption>,
    pub dialogs: Vec<Dialog>,
    pub denied: Option<String>,
    /// Why mail no longer wakes it.
    pub unarmed: Option<String>,
    /// A screen that holds up the start.
    pub held: Option<Stoppage>,
    pub ended: Option<Stoppage>,
    pub last_line: Option<String>,
    pub report: Option<Report>,
}

impl Evidence {
    pub fn add(&mut self, observation: Observation) {
        match observation {
            Observation::CameUp => (self.up, self.held) = (true, None),
            Observation::Conversation(conversation) => self.conversation = Some(conversation),
            Observation::Model(model) => self.model = Some(model),
            Observation::Activity(activity) => self.activity = activity,
            Observation::Prompted { .. } => {
                (self.activity, self.outcome, self.denied) = (Activity::Busy, None, None);
            }
            Observation::Unheard(_) => {}
            Observation::Said(said) if said.trim().is_empty() => {}
            Observation::Said(said) => self.last_line = Some(text::summary(&said)),
            Observation::TurnEnded(outcome) => self.outcome = Some(outcome),
            Observation::DialogOpened(dialog) => self.dialogs.push(dialog),
            Observation::DialogClosed(id) => self.dialogs.retain(|dialog| dialog.id != id),
            Observation::Denied(reason) => self.denied = Some(text::summary(&reason)),
            Observation::Broken(reason) => self.ended = Some(Stoppage { reason, screen: String::new() }),
            Observation::Reported(report) => {
                self.add(Observation::Said(report.text.clone()));
                self.report = Some(report);
            }
        }
    }

    /// The state, and the reason for one that is not self-explanatory.
    pub fn state(&self) -> (State, Option<String>) {
        let because = |state, reason: &String| (state, Some(text::summary(reason)));
        if let Some(ended) = &self.ended {
            return because(State::Dead, &ended.reason);
        }
        if self.parked {
            return (State::Parked, None);
        }
        if !self.up {
            return self.held.as_ref().map_or((State::Starting, None), |held| because(State::Asking, &held.reason));
        }
        if let Some(dialog) = self.dialogs.first() {
            return (State::Asking, Some(dialog.headline()));
        }
        match (&self.activity, &self.unarmed, &self.outcome) {
            (Activity::Waiting(reason), ..) => because(State::Asking, reason),
            (Activity::Retrying { reason, .. }, ..) => because(State::Limited, reason),
            (Activity::Busy, ..) => (State::Busy, None),
            (_, Some(reason), _) => because(State::Unarmed, reason),
            (_, _, Some(Outcome::Limited(reason))) => because(State::Limited, reason),
            (Activity::Background, ..) => (State::Background, None),
            (Activity::Idle, _, Some(Outcome::Failed(reason))) => because(State::Idle, reason),
            (Activity::Idle, ..) => (State::Idle, None),
        }
    }

    pub fn retries_at(&self) -> Option<Timestamp> {
        if let Activity::Retrying { at, .. } = self.activity { Some(at) } else { None }
    }

    /// Whether it is between turns with nothing in the way of a new one.
    pub fn is_at_prompt(&self) -> bool {
        self.up && self.dialogs.is_empty() && matches!(self.activity, Activity::Idle | Activity::Background)
    }
}
