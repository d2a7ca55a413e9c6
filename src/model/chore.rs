//! Work left on disk for the driver.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::intent::Retirement;
use super::message::Envelope;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "chore", rename_all = "snake_case")]
pub enum Chore {
    /// Ask the orchestrator to review a ready feature, once its team is quiet.
    AnnounceReady {
        feature: String,
    },
    /// The rest of a merge or delete that would have ended its own caller.
    Retire(Retirement),
    /// A stop that an agent asked for itself.
    Stop {
        scope: String,
        agent: String,
    },
    /// A restart that an agent asked for itself, or one that waits for its turn to end.
    Restart {
        scope: String,
        agent: String,
        once_idle: bool,
        #[serde(default)]
        after_update: bool,
    },
    /// Empty what has expired from the trash.
    Collect,
    /// Consolidate reports and comments, once the project's trigger says so.
    Consolidate,
    EndSnoozes,
    Deliver(Box<HeldMessage>),
    /// Bring back a dead agent that has mail.
    Revive {
        scope: String,
        agent: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldMessage {
    pub id: String,
    pub due: Timestamp,
    pub to: Address,
    pub envelope: Envelope,
    pub body: String,
    /// Why it could not be delivered. It then stays until it is cancelled.
    pub failed: Option<String>,
}

/// What is left of a chore after an attempt at it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remainder {
    Nothing,
    /// It waits for an agent's state to change.
    Waiting,
    Until(Timestamp),
}

impl Chore {
    pub fn needs_driver(&self) -> bool {
        !matches!(self, Self::Deliver(held) if held.failed.is_some())
    }

    /// Two chores with one key are the same work; the later replaces the earlier.
    pub fn key(&self) -> String {
        match self {
            Self::AnnounceReady { feature } => format!("announce@{feature}"),
            Self::Retire(retirement) => format!("retire@{}", retirement.feature),
            Self::Stop { scope, agent } | Self::Restart { scope, agent, .. } => format!("agent@{agent}@{scope}"),
            Self::EndSnoozes => "snoozes".into(),
            Self::Consolidate => "consolidate".into(),
            Self::Collect => "collect".into(),
            Self::Deliver(held) => format!("deliver@{}", held.id),
            Self::Revive { scope, agent } => format!("revive@{agent}@{scope}"),
        }
    }
}
