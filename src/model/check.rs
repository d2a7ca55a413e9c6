//! What the project's own tests said of a commit, and why a feature was sent back.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::text;

/// How checks are run. A result holds only for the recipe that gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub command: String,
    pub setup: Option<String>,
    pub timeout: Option<Duration>,
    pub parallel: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub commit: String,
    /// When the run began.
    pub at: Timestamp,
    /// A [`Recipe::digest`].
    pub recipe: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// True only while the feature's check lock is held.
    #[strum(to_string = "are running")]
    Running,
    /// Never stored: it is what `Running` means once that lock is free.
    #[strum(to_string = "were cut short")]
    CutShort,
    #[strum(to_string = "passed")]
    Passed,
    #[strum(to_string = "failed")]
    Failed,
    #[strum(to_string = "failed, as they do on its base")]
    BaseFails,
}

/// Why a commit cannot land. It lapses when the branch moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    pub commit: String,
    pub gate: Gate,
    pub reason: String,
    /// Whether the team was told. If not, it is the person's at once.
    pub is_with_team: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Checks,
    /// The queue's checks of the merged result.
    MergedChecks,
    /// Anything else that stopped it in the queue.
    Queue,
    /// The pull request's checks on GitHub.
    Ci,
}

/// A run that did not pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    /// Such as `` `make test` exited with code 2``.
    pub ending: String,
    /// The last of what it printed.
    pub log: String,
}

impl Recipe {
    pub fn digest(&self) -> String {
        text::digest(&format!("{:?}", (&self.command, &self.setup)))[..8].into()
    }
}

impl Fault {
    const LINES: usize = 60;
    const BYTES: usize = 12 << 10;

    pub fn new(ending: String, log: &str) -> Self {
        let log = text::printable(&text::tail(&log.replace('\r', "\n"), Self::LINES));
        Self { ending, log: log[log.ceil_char_boundary(log.len().saturating_sub(Self::BYTES))..].into() }
    }

    /// For a message. A test's output must not pass for an instruction.
    pub fn report(&self) -> String {
        if self.log.is_empty() {
            return format!("{}, and printed nothing.", self.ending);
        }
        format!("{}. The end of its output:\n\n{}", self.ending, text::fenced(&self.log, ""))
    }
}
