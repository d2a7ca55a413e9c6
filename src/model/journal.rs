//! A record of one change: who, what, when, and what it replaced.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::scope::Status;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    pub by: String,
    pub scope: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    ProjectAdded {
        checkout: PathBuf,
    },
    FeatureCreated {
        branch: String,
        base: String,
        commit: Option<String>,
    },
    FeatureMerged {
        base: String,
        before: String,
        after: String,
    },
    /// `trash` holds its worktree, record and inboxes.
    FeatureRemoved {
        branch: String,
        commit: Option<String>,
        trash: PathBuf,
    },
    FeatureRenamed {
        from: String,
    },
    Rewound {
        from: String,
        to: String,
    },
    Undone {
        what: String,
    },
    PullRequestLinked {
        url: String,
    },
    BaseMoved {
        from: String,
        to: String,
    },
    StatusSet {
        from: Status,
        to: Status,
        reason: Option<String>,
    },
    SummaryWritten {
        previous: Option<String>,
    },
    SummaryCleared {
        previous: String,
    },
    AgentStarted {
        agent: String,
        harness: String,
    },
    AgentStopped {
        agent: String,
    },
    AgentDeleted {
        agent: String,
        trash: PathBuf,
    },
    CommandAllowed {
        command: String,
    },
    SettingChanged {
        key: String,
        from: Option<String>,
        to: Option<String>,
    },
    DialogAnswered {
        agent: String,
        dialog: String,
        answer: String,
    },
}
