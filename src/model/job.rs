//! One headless run in a worktree of its own, for the agent that asked for it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::memory::id::Named;
use super::memory::words;
use super::trash::Which;

/// How many of a project's jobs run at once.
pub const AT_ONCE: usize = 5;

words! {
    State { #[default] Waiting, Running, Done, Failed, Cancelled, Applied, }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    pub state: State,
    pub request_id: String,
    pub title: String,
    /// Whose inbox gets the result, in which scope.
    pub parent: String,
    pub scope: Which,
    pub harness: String,
    pub model: Option<String>,
    pub permissions: Option<String>,
    /// The commit that it starts from.
    pub start: String,
    pub created: Timestamp,
    /// What it said at its end, or why it failed.
    pub result: Option<String>,
    /// The size of its change, if it has made one.
    pub change: Option<String>,
    /// Says where its work is that is not on its branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside: Option<String>,
}

impl Job {
    pub fn branch(&self) -> String {
        format!("pm-job-{}", self.id)
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Waiting | State::Running)
    }

    /// For its parent, once it has ended.
    pub fn message(&self) -> String {
        let (Self { id, title, state, .. }, branch) = (self, self.branch());
        let on_branch = self.change.as_ref().map(|size| {
            format!("Its work ({size}) is on the branch {branch}, and not yet in your checkout. Read it with `git diff HEAD...{branch}`. `pm job apply {id}` merges it.")
        });
        let work = on_branch.into_iter().chain(self.outside.clone()).reduce(|one, other| format!("{one}\n\n{other}"));
        let work = work.as_deref().unwrap_or("It changed nothing.");
        format!("Job {id}, {title}: {state}.\n\n{}\n\n{work}", self.result.as_deref().unwrap_or_default())
    }
}

impl Named for Job {
    fn id(&self) -> &str {
        &self.id
    }

    fn title(&self) -> &str {
        &self.title
    }
}
