//! One agent in the snapshot.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::agent::{Conversation, Pane, Record, Report, State};
use crate::model::autopilot::Autopilot;
use crate::model::cost::Usage;
use crate::model::dialog::Dialog;
use crate::model::limit::Resumption;
use crate::model::scope::Member;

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
