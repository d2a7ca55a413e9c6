//! A record of one change: who, what, when, and what it replaced.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::check::Verdict;
use super::memory::one_line;
use super::scope::Status;
use super::text;
use super::trash::{self, What};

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
    FeatureUpdated {
        base: String,
        conflicts: Vec<String>,
    },
    Reviewed {
        comments: usize,
    },
    Checked {
        commit: String,
        verdict: Verdict,
    },
    Queued {
        commit: String,
    },
    Dequeued,
    SentBack {
        reason: String,
    },
    Undone {
        what: String,
        /// The commit of a merge that was taken off its base.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        merge: Option<String>,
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
    Snoozed {
        until: Option<Timestamp>,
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
    TaskChanged {
        id: String,
        title: String,
        action: String,
    },
    /// Any other addition to the memory, such as `decided …`.
    Remembered {
        what: String,
    },
    /// What autopilot did or held back, or how it was set.
    Piloted {
        agent: String,
        deed: Deed,
        what: String,
    },
    /// Of a run, a waiting feature or a job.
    Scheduled {
        what: String,
        is_failure: bool,
    },
    RecordsRemoved {
        label: String,
        places: Vec<PathBuf>,
        trash: PathBuf,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    #[strum(to_string = "set the autopilot of")]
    Set,
    #[strum(to_string = "nudged")]
    Nudged,
    #[strum(to_string = "withheld a nudge from")]
    Withheld,
    #[strum(to_string = "stopped nudging")]
    Stalled,
    #[strum(to_string = "decided for")]
    Decided,
    #[strum(to_string = "left to you an ask of")]
    Escalated,
}

impl Change {
    pub fn undone_merge(&self) -> Option<&String> {
        if let Self::Undone { merge, .. } = self { merge.as_ref() } else { None }
    }

    /// What was done, in one line that goes on from the name of whoever did it.
    pub fn describe(&self) -> String {
        text::summary(&match self {
            // An audit is no use cut short.
            Self::Piloted { agent, deed, what } => {
                return text::printable(&one_line(&format!("{deed} {agent}: {what}")));
            }
            Self::ProjectAdded { .. } => "added the project".into(),
            Self::FeatureCreated { base, .. } => format!("started the feature from {base}"),
            Self::FeatureMerged { base, .. } => format!("merged it into {base}"),
            Self::FeatureRemoved { .. } => "removed the feature".into(),
            Self::FeatureRenamed { from } => format!("renamed it from {from}"),
            Self::Rewound { .. } => "rewound it to a checkpoint".into(),
            Self::FeatureUpdated { base, conflicts } if conflicts.is_empty() => format!("merged {base} into it"),
            Self::FeatureUpdated { base, .. } => {
                format!("began to merge {base} into it, and left the conflicts to its team")
            }
            Self::Reviewed { comments } => format!("reviewed it, with {}", text::count(*comments, "comment")),
            Self::Checked { commit, verdict } => format!("checked {}: its checks {verdict}", text::short_id(commit)),
            Self::Queued { commit } => format!("queued {} for merging", text::short_id(commit)),
            Self::Dequeued => "took it out of the queue".into(),
            Self::SentBack { reason } => format!("sent it back: {reason}"),
            Self::Undone { what, .. } => format!("undid {what}"),
            Self::PullRequestLinked { url } => format!("linked {url}"),
            Self::BaseMoved { from, to } => format!("moved its base from {from} to {to}"),
            Self::StatusSet { to, reason: Some(reason), .. } => format!("set it {to}: {reason}"),
            Self::StatusSet { to, .. } => format!("set it {to}"),
            Self::Snoozed { until: Some(_) } => "snoozed it".into(),
            Self::Snoozed { until: None } => "ended its snooze".into(),
            Self::SummaryWritten { .. } => "wrote its summary".into(),
            Self::SummaryCleared { .. } => "cleared its summary".into(),
            Self::AgentStarted { agent, harness } => format!("started {agent} on {harness}"),
            Self::AgentStopped { agent } => format!("stopped {agent}"),
            Self::AgentDeleted { agent, .. } => format!("deleted {agent}"),
            Self::CommandAllowed { command } => format!("allowed for good: {command}"),
            Self::SettingChanged { key, to: Some(to), .. } => format!("set {key} = {to}"),
            Self::SettingChanged { key, .. } => format!("unset {key}"),
            Self::TaskChanged { id, title, action } => format!("{action}: task {id}, {title}"),
            Self::Remembered { what } | Self::Scheduled { what, .. } => what.clone(),
            Self::RecordsRemoved { label, .. } => format!("removed {label}"),
            Self::DialogAnswered { agent, dialog, answer } => format!("answered {agent}: {dialog} → {answer}"),
        })
    }

    /// Whether a file that is on the disk already says the same, so that its entry need not be flushed.
    pub fn is_on_record_elsewhere(&self) -> bool {
        matches!(self, Self::TaskChanged { .. } | Self::Remembered { .. })
    }

    /// Whether undoing what is in `bin` takes this back.
    pub fn is_kept_in(&self, bin: &trash::Entry) -> bool {
        match (self, &bin.what) {
            (
                Self::FeatureRemoved { trash, .. }
                | Self::AgentDeleted { trash, .. }
                | Self::RecordsRemoved { trash, .. },
                _,
            ) => trash.ends_with(&bin.id),
            (Self::FeatureMerged { after, .. }, _) => bin.landing().is_some_and(|landing| landing.after == *after),
            (Self::Rewound { from, to }, What::Rewind { from: kept, to: reached, .. }) => (from, to) == (kept, reached),
            _ => false,
        }
    }
}
