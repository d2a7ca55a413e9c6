//! Everything at one moment. The dashboard and `pm status` show this one value.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::agent::{Conversation, Pane, Record, Report, State};
use super::ask::Ask;
use super::attention::{self, Attention, Situation};
use super::autopilot::Autopilot;
use super::check::{Gate, Setback, Verdict};
use super::cost::{Overrun, Usage};
use super::dialog::Dialog;
use super::forecast::Conflict;
use super::limit::Resumption;
use super::pull_request::PullRequest;
use super::schedule::Schedule;
use super::scope::{Member, Scope, Status, Variant};
use super::{Failure, diff, text};

/// Raised only if a field is removed or changes its meaning.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub projects: Vec<ProjectView>,
    /// Files that could not be read. Everything else is still shown.
    pub problems: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectView {
    pub name: String,
    pub root: PathBuf,
    pub scopes: Vec<ScopeView>,
    /// The features in the merge queue, the next to land first.
    pub queue: Vec<String>,
    pub schedule: Schedule,
    /// Set while its budget is spent.
    pub overrun: Option<Overrun>,
    /// The other machine that it is on. Its paths are then that machine's.
    pub machine: Option<String>,
    /// When that machine was last heard, if it does not answer.
    pub stale_since: Option<Timestamp>,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentView {
    pub name: String,
    pub harness: String,
    pub state: State,
    pub unread: u64,
    pub pane: Option<String>,
    /// The socket of the tmux server that has `pane`.
    #[serde(skip)]
    pub server: Option<PathBuf>,
    pub last_line: Option<String>,
    pub reason: Option<String>,
    pub since: Option<Timestamp>,
    /// When a `limited` agent goes on with its turn by itself, if it does.
    pub retries_at: Option<Timestamp>,
    /// When pm wakes a `limited` agent whose turn has ended.
    pub resumption: Option<Resumption>,
    pub autopilot: Option<Autopilot>,
    pub cost: Usage,
    pub dialog: Option<Dialog>,
    pub denied: Option<String>,
    pub report: Option<Report>,
    pub conversation: Option<Conversation>,
    /// The source of a fork that has had no turn of its own.
    #[serde(skip)]
    pub forked_from: Option<Conversation>,
}

impl Snapshot {
    /// The scopes that need the person: the most urgent first, then the one waiting longest.
    pub fn needs(&self) -> Vec<(&ProjectView, &ScopeView)> {
        let mut needs: Vec<_> = self.scopes().filter(|(_, scope)| scope.attention.is_some()).collect();
        needs.sort_by_key(|(_, scope)| (scope.attention, scope.waiting_since));
        needs
    }

    pub fn scopes(&self) -> impl Iterator<Item = (&ProjectView, &ScopeView)> {
        self.projects.iter().flat_map(|project| project.scopes.iter().map(move |scope| (project, scope)))
    }

    /// Those that are on this machine.
    pub fn own_projects(&self) -> impl Iterator<Item = &ProjectView> {
        self.projects.iter().filter(|view| view.machine.is_none())
    }

    pub fn scope(&self, project: &str, name: &str) -> Option<&ScopeView> {
        self.projects.iter().find(|view| view.name == project)?.scopes.iter().find(|scope| scope.name == name)
    }

    /// Every agent whose open dialog asks the same as `dialog`, with that dialog.
    pub fn asking_alike<'a>(&'a self, dialog: &'a Dialog) -> impl Iterator<Item = (Address, &'a Dialog)> {
        self.scopes().flat_map(move |(project, scope)| {
            scope.agents.iter().filter_map(move |agent| {
                let address =
                    Address { name: agent.name.clone(), scope: scope.name.clone(), project: project.name.clone() };
                Some((address, agent.dialog.as_ref().filter(|open| open.is_like(dialog))?))
            })
        })
    }

    /// Whether the two differ in nothing but the insides of their scopes.
    pub fn has_the_outline_of(&self, other: &Self) -> bool {
        let outline = |Self { version, projects, problems }: &Self| {
            let of = |view: &ProjectView| {
                let names: Vec<_> = view.scopes.iter().map(|scope| scope.name.clone()).collect();
                let ProjectView { name, root, scopes: _, queue, schedule, overrun, machine, stale_since } = view;
                (
                    name.clone(),
                    root.clone(),
                    names,
                    queue.clone(),
                    schedule.clone(),
                    overrun.clone(),
                    machine.clone(),
                    *stale_since,
                )
            };
            (*version, problems.clone(), projects.iter().map(of).collect::<Vec<_>>())
        };
        outline(self) == outline(other)
    }

    pub fn agents(&self) -> impl Iterator<Item = &AgentView> {
        self.scopes().flat_map(|(_, scope)| &scope.agents)
    }

    /// Whether there is work that stands still unless a driver runs.
    pub fn awaits_driver(&self) -> bool {
        self.scopes().any(|(_, scope)| scope.queued.is_some() || scope.checks == Some(Verdict::CutShort))
            || self.is_unattended()
    }

    /// Whether the person counts on the driver to go on while they are away.
    pub fn is_unattended(&self) -> bool {
        self.projects.iter().any(|project| project.schedule.has_work())
            || self.agents().any(|agent| agent.state.is_running() && agent.piloted().is_some())
    }

    pub fn working(&self) -> usize {
        self.agents().filter(|agent| agent.state.is_working()).count()
    }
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

impl AgentView {
    /// What to show beside its state: the reason for it, or else what it last said.
    pub fn line(&self) -> &str {
        self.reason.as_deref().or(self.last_line.as_deref()).unwrap_or_default()
    }

    /// Its line, after when it resumes and whether it is on autopilot.
    pub fn caption(&self) -> String {
        let resumes = self.resumes_at().map(|at| {
            let (at, today) = (at.to_zoned_datetime(jiff::tz::TimeZone::system()), jiff::ZonedDateTime::now().date());
            format!("resumes {}", at.strftime(if at.date() == today { "%H:%M" } else { "%b %d %H:%M" }))
        });
        let parts = [resumes, self.piloted().map(|_| "auto".into()), Some(self.line().into())];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }

    /// Its autopilot, if that is on.
    pub fn piloted(&self) -> Option<&Autopilot> {
        self.autopilot.as_ref().filter(|pilot| pilot.is_on)
    }

    /// When a `limited` agent goes on, by itself or by a wake.
    pub fn resumes_at(&self) -> Option<Timestamp> {
        self.retries_at.or(self.resumption.map(|resumption| resumption.at))
    }

    pub fn live_pane(&self) -> Option<Pane> {
        Some(Pane { server: self.server.clone()?, id: self.pane.clone()? })
    }

    /// Whether it is at work, or about to be woken.
    pub fn has_work(&self) -> bool {
        self.state.is_working()
            || self.resumes_at().is_some()
            || (matches!(self.state, State::Idle | State::Parked) && self.unread > 0)
    }

    /// Whether a restart would cut something short.
    pub fn is_occupied(&self) -> bool {
        self.state.is_running() && (!self.state.is_at_rest() || self.retries_at.is_some())
    }

    pub fn without_record(member: &Member, state: State) -> Self {
        Self {
            name: member.name.clone(),
            harness: member.harness.clone(),
            state,
            unread: 0,
            pane: None,
            server: None,
            last_line: None,
            reason: None,
            since: None,
            retries_at: None,
            resumption: None,
            autopilot: None,
            cost: Usage::default(),
            dialog: None,
            denied: None,
            report: None,
            conversation: None,
            forked_from: None,
        }
    }

    /// An agent whose runner lives, so that its record is true.
    pub fn running(member: &Member, record: Record) -> Self {
        let (state, reason) = record.evidence.state();
        Self {
            reason,
            retries_at: record.evidence.retries_at(),
            resumption: record.evidence.resumption,
            pane: Some(record.pane.id.clone()),
            server: Some(record.pane.server.clone()),
            dialog: record.evidence.dialogs.first().cloned(),
            denied: record.evidence.denied.clone(),
            ..Self::remembered(member, state, record)
        }
    }

    /// An agent with no runner: its record tells only what it left behind.
    pub fn remembered(member: &Member, state: State, record: Record) -> Self {
        let evidence = record.evidence;
        let ending = evidence.ended.map_or_else(|| "its pane is gone".into(), |ended| ended.reason);
        Self {
            reason: (state == State::Dead).then_some(ending),
            since: Some(record.since),
            last_line: evidence.last_line,
            report: evidence.report,
            conversation: evidence.conversation,
            forked_from: record.forked_from,
            ..Self::without_record(member, state)
        }
    }
}
