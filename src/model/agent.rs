//! An agent's state, and the record that its runner keeps of it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::evidence::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Starting,
    Busy,
    Idle,
    Asking,
    Background,
    Limited,
    Unarmed,
    Parked,
    Stopped,
    Dead,
}

impl State {
    pub fn is_running(self) -> bool {
        !matches!(self, Self::Stopped | Self::Dead)
    }

    /// Between turns, with nothing under way that a restart would cut short.
    pub fn is_at_rest(self) -> bool {
        matches!(self, Self::Idle | Self::Limited | Self::Unarmed | Self::Parked)
    }

    pub fn is_working(self) -> bool {
        matches!(self, Self::Starting | Self::Busy | Self::Background)
    }
}

/// Written by the runner alone. Whether the runner still lives is for its lock to say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub harness: String,
    /// Of the launch that it runs with.
    pub fingerprint: String,
    /// How mail reaches it.
    pub channel: String,
    pub worktree: PathBuf,
    pub pane: Pane,
    /// Where the runner takes requests.
    pub socket: PathBuf,
    /// When the state last changed.
    pub since: Timestamp,
    /// The conversation that it is a copy of, until its first turn. Before that the copy may not be whole.
    pub forked_from: Option<Conversation>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    /// The socket of the tmux server that `id` means something to.
    pub server: PathBuf,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    pub transcript: PathBuf,
    /// How much of the transcript a fork has taken over, where the rest is only its source's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
}

impl Conversation {
    pub fn new(id: impl Into<String>, transcript: impl Into<PathBuf>) -> Self {
        Self { id: id.into(), transcript: transcript.into(), bytes: None }
    }
}

/// An agent's own word on its progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub progress: Progress,
    pub text: String,
    pub next: Option<String>,
    #[serde(default)]
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Progress {
    Working,
    Monitoring,
    Blocked,
    Done,
}
