//! Work left on disk for the driver.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "chore", rename_all = "snake_case")]
pub enum Chore {
    /// Ask the orchestrator to review a ready feature, once its team is quiet.
    AnnounceReady { feature: String },
    /// The rest of a merge or delete that would have ended its own caller.
    Retire(Retirement),
    /// A stop that an agent asked for itself.
    Stop { scope: String, agent: String },
    /// A restart that an agent asked for itself.
    Restart { scope: String, agent: String },
    /// Bring back a dead agent that has mail.
    Revive { scope: String, agent: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retirement {
    pub feature: String,
    pub fate: Fate,
    pub by: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Merged,
    Deleted,
    /// Deleted although it holds work that is nowhere else.
    Discarded,
}

impl Chore {
    /// Two chores with one key are the same work; the later replaces the earlier.
    pub fn key(&self) -> String {
        match self {
            Self::AnnounceReady { feature } => format!("announce@{feature}"),
            Self::Retire(retirement) => format!("retire@{}", retirement.feature),
            Self::Stop { scope, agent } | Self::Restart { scope, agent } => format!("agent@{agent}@{scope}"),
            Self::Revive { scope, agent } => format!("revive@{agent}@{scope}"),
        }
    }
}
