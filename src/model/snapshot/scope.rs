//! One scope in the snapshot.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::AgentView;
use crate::model::agent::State;
use crate::model::ask::Ask;
use crate::model::attention::{self, Attention, Situation};
use crate::model::check::{Gate, Setback, Verdict};
use crate::model::cost::Usage;
use crate::model::forecast::Conflict;
use crate::model::pull_request::PullRequest;
use crate::model::scope::{Scope, Status, Variant};
use crate::model::{diff, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScopeView {
    pub name: String,
    pub status: Status,
    pub attention: Option<Attention>,
    pub reason: Option<String>,
    pub conflicts: Vec<Conflict>,
    pub agents: Vec<AgentView>,
    /// The agent that the attention is about.
    pub attention_agent: Option<String>,
    /// Changes exactly when the need is a new one.
    pub attention_id: Option<String>,
    /// When that need began.
    pub waiting_since: Timestamp,
    /// Set while its need is put off, and it then has no attention.
    pub snoozed_until: Option<Timestamp>,
    /// The whole question of a blocked scope.
    pub question: Option<String>,
    /// The open ones, oldest first.
    pub asks: Vec<Ask>,
    pub branch: String,
    pub base: Option<String>,
    pub workflow: Option<String>,
    pub tasks: Vec<String>,
    pub pr: Option<PullRequest>,
    pub since: Timestamp,
    /// Stays through a rename.
    pub id: String,
    /// Lines, against where it left its base.
    pub added: u64,
    pub removed: u64,
    /// Of the commit that its branch is at.
    pub checks: Option<Verdict>,
    pub setback: Option<Setback>,
    /// Its place in the merge queue, from 1.
    pub queued: Option<usize>,
    pub variant: Option<Variant>,
    /// Whether it came by a pull, and has no worktree here.
    pub is_elsewhere: bool,
    pub cost: Usage,
}

impl ScopeView {
    pub fn new(scope: Scope, situation: Situation, agents: Vec<AgentView>, now: Timestamp) -> Self {
        let need = attention::need(&scope, &situation, &agents);
        let snooze = scope
            .snooze
            .filter(|snooze| now < snooze.until && need.as_ref().is_some_and(|need| need.id == snooze.need));
        let need = need.filter(|_| snooze.is_none());
        let view = Self {
            waiting_since: scope.since,
            attention_id: need.as_ref().map(|need| need.id.clone()),
            snoozed_until: snooze.map(|snooze| snooze.until),
            name: scope.name,
            status: scope.status,
            attention: need.as_ref().map(|need| need.kind),
            attention_agent: need.as_ref().and_then(|need| need.agent.clone()),
            reason: need.map(|need| need.reason),
            conflicts: situation.outlook.conflicts,
            added: situation.outlook.added,
            removed: situation.outlook.removed,
            queued: situation.queued,
            variant: scope.variant,
            is_elsewhere: situation.is_elsewhere,
            cost: situation.cost,
            checks: scope.checked.map(|checked| checked.verdict),
            setback: scope.setback,
            id: scope.id,
            agents,
            question: scope.reason,
            asks: situation.asks,
            branch: scope.branch,
            base: scope.base,
            workflow: scope.workflow,
            tasks: scope.tasks,
            pr: scope.pr,
            since: scope.since,
        };
        Self { waiting_since: view.start_of_need(), ..view }
    }

    pub fn agent(&self, name: &str) -> Option<&AgentView> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    /// The agent that speaks for the scope: the one that needs the person, else one at work, else the first.
    pub fn lead(&self) -> Option<&AgentView> {
        let needy = self.attention_agent.as_deref().and_then(|name| self.agent(name));
        needy.or_else(|| self.agents.iter().find(|agent| agent.state == State::Busy)).or(self.agents.first())
    }

    /// Its need in a line, such as `shop/login · blocked: Which one?`.
    pub fn headline(&self, project: &str) -> String {
        let kind = self.attention.map_or_default(|kind| kind.to_string());
        format!("{project}/{} · {kind}: {}", self.name, self.reason.as_deref().unwrap_or_default())
    }

    /// What bears on merging it, such as `+12 −3 · checks passed · conflicts with cart`.
    pub fn prospects(&self) -> String {
        let rivals: Vec<_> = self.conflicts.iter().map(|conflict| &conflict.with).collect();
        let facts = [
            self.is_elsewhere.then(|| "on another machine; `pm restore` brings it here".into()),
            (self.added + self.removed > 0).then(|| diff::size(self.added, self.removed)),
            (!rivals.is_empty()).then(|| format!("conflicts with {}", text::some_of(&rivals))),
            self.checks.map(|verdict| format!("checks {verdict}")),
            self.setback
                .as_ref()
                .filter(|back| back.gate != Gate::Checks && self.attention.is_none())
                .map(|back| back.reason.clone()),
            self.queued.map(|place| format!("number {place} in the queue")),
            self.pr.as_ref().map(|pr| format!("PR {}", pr.standing())),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// Why it needs the person. For one that is ready, what they would want to know first.
    pub fn gist(&self) -> String {
        let prospects = (self.attention == Some(Attention::Ready)).then(|| self.prospects());
        prospects.filter(|line| !line.is_empty()).or(self.reason.clone()).unwrap_or_default()
    }

    fn start_of_need(&self) -> Timestamp {
        match self.attention {
            Some(Attention::Blocked) if !self.asks.is_empty() => self.asks[0].created.at,
            Some(Attention::Blocked | Attention::Failing | Attention::Cleanup | Attention::Ready) | None => self.since,
            Some(_) => self.lead().and_then(|agent| agent.since).unwrap_or(self.since),
        }
    }
}
