//! A feature's pull request, as GitHub last told of it.

use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub state: State,
    pub is_draft: bool,
    pub is_approved: bool,
    /// The commit that GitHub has of it, and keeps whatever becomes of the branch.
    pub head: String,
    /// The branch that it goes into.
    pub base: Option<String>,
    pub merge_commit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    #[serde(alias = "OPEN")]
    Open,
    #[serde(alias = "MERGED")]
    Merged,
    #[serde(alias = "CLOSED")]
    Closed,
}

impl PullRequest {
    pub fn ending(&self) -> Option<String> {
        (self.state != State::Open).then(|| format!("PR #{} was {}", self.number, self.state))
    }

    /// Where GitHub keeps its head.
    pub fn reference(&self) -> String {
        format!("refs/pull/{}/head", self.number)
    }

    /// Such as `#12 open, draft`.
    pub fn standing(&self) -> String {
        let flags = [(self.is_draft, ", draft"), (self.is_approved, ", approved")];
        let flags = flags.into_iter().filter(|(is_set, _)| *is_set && self.state == State::Open).map(|(_, flag)| flag);
        format!("#{} {}{}", self.number, self.state, flags.collect::<String>())
    }
}
