//! The needs, scopes and agents as rows, and the cursor among them. The cursor holds on to a thing, not a line.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::model::address::Address;
use crate::model::ask::Ask;
use crate::model::scope::MAIN;
use crate::model::snapshot::{AgentView, ProjectView, ScopeView, Snapshot};
use crate::model::{duration, text};
use crate::ops::context::InScope;
use crate::ops::feat::OnFeature;
use crate::store::Project;

/// A key that comes this soon after the selected thing vanished was meant for that thing.
const REACTION_TIME: Duration = Duration::from_millis(600);

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub kind: RowKind,
    pub project: String,
    pub scope: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RowKind {
    Need,
    Scope,
    Agent(String),
}

/// What a row stands for in the present snapshot.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub project: &'a ProjectView,
    pub scope: &'a ScopeView,
    /// The row's agent, or the one that speaks for its scope.
    pub agent: Option<&'a AgentView>,
}

#[derive(Default)]
pub struct List {
    /// The needs, then the tree.
    pub rows: Vec<Row>,
    pub cursor: usize,
    /// Only rows with all of these words are listed.
    pub filter: String,
    pub marked: BTreeSet<Address>,
    displaced_at: Option<Instant>,
    /// A scope that is about to exist, for the cursor to go to.
    awaited: Option<Row>,
    /// Until the person chooses a row, the cursor goes to the first thing that needs them.
    is_chosen: bool,
}

impl Row {
    pub fn of_scope(project: &str, scope: &str) -> Self {
        Self { kind: RowKind::Scope, project: project.into(), scope: scope.into() }
    }

    /// The row that stands for this agent alone. An orchestrator with no others beside it has only `main`'s.
    pub fn of_agent(agent: &Address, snapshot: &Snapshot) -> Self {
        let has_own = snapshot.scope(&agent.project, &agent.scope).is_some_and(has_agent_rows);
        let kind = if has_own { RowKind::Agent(agent.name.clone()) } else { RowKind::Scope };
        Self { kind, ..Self::of_scope(&agent.project, &agent.scope) }
    }

    pub fn target<'a>(&self, snapshot: &'a Snapshot) -> Option<Target<'a>> {
        let project = snapshot.projects.iter().find(|project| project.name == self.project)?;
        let scope = project.scopes.iter().find(|scope| scope.name == self.scope)?;
        let agent = if let RowKind::Agent(name) = &self.kind { scope.agent(name) } else { scope.lead() };
        Some(Target { project, scope, agent })
    }

    pub fn is_of_the_scope_of(&self, other: &Self) -> bool {
        (&self.project, &self.scope) == (&other.project, &other.scope)
    }

    /// What a mark on it means: its agent, or its whole team.
    pub fn agents(&self, snapshot: &Snapshot) -> Vec<Address> {
        let team = snapshot.scope(&self.project, &self.scope).into_iter().flat_map(|scope| &scope.agents);
        team.filter(|agent| !matches!(&self.kind, RowKind::Agent(own) if *own != agent.name))
            .map(|agent| Address { name: agent.name.clone(), scope: self.scope.clone(), project: self.project.clone() })
            .collect()
    }
}

pub fn has_agent_rows(scope: &ScopeView) -> bool {
    scope.name != MAIN || scope.agents.len() != 1
}

impl Target<'_> {
    pub fn place(&self) -> InScope {
        InScope::named(&self.project.name, &self.scope.name)
    }

    pub fn feature(&self) -> OnFeature {
        OnFeature::at(self.place())
    }

    pub fn address(&self) -> Option<Address> {
        Some(Project::of(self.project).address(&self.scope.name, &self.agent?.name))
    }

    pub fn worktree(&self) -> std::path::PathBuf {
        Project::of(self.project).worktree(&self.scope.name)
    }

    /// `project/scope`.
    pub fn label(&self) -> String {
        format!("{}/{}", self.project.name, self.scope.name)
    }

    /// The ask that a reply would answer: its agent's own, else one from outside the team. A dialog comes first.
    pub fn ask(&self) -> Option<&Ask> {
        let is_own = |ask: &&Ask| self.agent.is_some_and(|agent| agent.name == ask.agent);
        let has_no_row = |ask: &&Ask| self.scope.agent(&ask.agent).is_none();
        let asks = || self.scope.asks.iter();
        asks()
            .find(is_own)
            .or_else(|| asks().find(has_no_row))
            .filter(|_| self.agent.is_none_or(|agent| agent.dialog.is_none()))
    }

    /// How long its need has waited, unless it is no longer known.
    pub fn age(&self, now: jiff::Timestamp) -> String {
        match (self.project.stale_since, self.scope.attention) {
            (Some(_), _) => "stale".into(),
            (None, Some(_)) => duration::age(self.scope.waiting_since, now),
            (None, None) => String::new(),
        }
    }

    /// Whether it is on another machine.
    pub fn is_afar(&self) -> bool {
        self.project.machine.is_some()
    }

    pub fn is_main(&self) -> bool {
        self.scope.name == MAIN
    }
}

impl List {
    pub fn selected(&self) -> Option<&Row> {
        self.rows.get(self.cursor)
    }

    pub fn needs(&self) -> usize {
        self.rows.partition_point(|row| row.kind == RowKind::Need)
    }

    pub fn rebuild(&mut self, snapshot: &Snapshot) {
        let before = self.selected().cloned();
        self.rows = self.rows_of(snapshot);
        self.marked.retain(|agent| {
            snapshot.scope(&agent.project, &agent.scope).is_some_and(|scope| scope.agent(&agent.name).is_some())
        });

        let Some(before) = before else { return };
        // A need that was met is still the same scope, further down.
        let in_tree = (before.kind == RowKind::Need).then(|| Row::of_scope(&before.project, &before.scope));
        if !(self.select(&before) || in_tree.is_some_and(|row| self.select(&row))) {
            self.cursor = self.cursor.min(self.rows.len().saturating_sub(1));
            self.displace();
        }
        if !self.is_chosen && before.kind != RowKind::Need && self.needs() > 0 {
            self.cursor = 0;
            if !self.rows[0].is_of_the_scope_of(&before) {
                self.displace();
            }
        }
        if self.awaited.clone().is_some_and(|row| self.select(&row)) {
            self.awaited = None;
        }
    }

    fn rows_of(&self, snapshot: &Snapshot) -> Vec<Row> {
        let passes = |project: &ProjectView, scope: &ScopeView, agent: Option<&AgentView>| {
            self.filter.is_empty() || {
                let need = scope.attention.map_or_default(|kind| kind.to_string());
                let agent = agent.map_or_default(|agent| format!("{} {} {}", agent.name, agent.state, agent.harness));
                text::has_words(&format!("{}/{} {need} {agent}", project.name, scope.name), &self.filter)
            }
        };
        let is_shown = |&(project, scope): &(&ProjectView, &ScopeView)| {
            scope.agents.iter().map(Some).chain([None]).any(|agent| passes(project, scope, agent))
        };
        let row = |(project, scope): (&ProjectView, &ScopeView), kind| Row {
            kind,
            ..Row::of_scope(&project.name, &scope.name)
        };
        let needs = snapshot.needs().into_iter().filter(is_shown).map(|place| row(place, RowKind::Need));
        let tree = snapshot.scopes().filter(is_shown).flat_map(|place @ (project, scope)| {
            let agents =
                scope.agents.iter().filter(move |agent| has_agent_rows(scope) && passes(project, scope, Some(agent)));
            [RowKind::Scope]
                .into_iter()
                .chain(agents.map(|agent| RowKind::Agent(agent.name.clone())))
                .map(move |kind| row(place, kind))
        });
        needs.chain(tree).collect()
    }

    pub fn is_marked(&self, row: &Row, snapshot: &Snapshot) -> bool {
        !self.marked.is_empty() && {
            let agents = row.agents(snapshot);
            !agents.is_empty() && agents.iter().all(|agent| self.marked.contains(agent))
        }
    }

    /// Selects a row that the person has picked.
    pub fn choose(&mut self, row: &Row) {
        self.select(row);
        self.step(0);
    }

    pub fn select(&mut self, row: &Row) -> bool {
        self.rows.iter().position(|other| other == row).inspect(|&place| self.cursor = place).is_some()
    }

    pub fn select_when_it_appears(&mut self, row: Row) {
        self.awaited = (!self.select(&row)).then_some(row);
    }

    /// Goes to the most urgent need other than the selected scope's, or with none to the next that comes.
    pub fn select_next_need(&mut self) {
        let Some(current) = self.selected() else { return };
        let next = self.rows[..self.needs()].iter().position(|row| !row.is_of_the_scope_of(current));
        (self.cursor, self.is_chosen) = (next.unwrap_or(self.cursor), next.is_some());
    }

    pub fn step(&mut self, by: isize) {
        self.cursor = self.cursor.saturating_add_signed(by).min(self.rows.len().saturating_sub(1));
        (self.displaced_at, self.awaited) = (None, None);
        self.settle();
    }

    /// Notes that the person is content with the row that the cursor is on.
    pub fn settle(&mut self) {
        self.is_chosen = true;
    }

    /// Notes that the cursor now means something that the person did not choose.
    pub fn displace(&mut self) {
        self.displaced_at = Some(Instant::now());
    }

    /// Whether that has just happened. It is told once, so that pressing the key again works.
    pub fn take_displacement(&mut self) -> bool {
        self.displaced_at.take().is_some_and(|at| at.elapsed() < REACTION_TIME)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::model::scope::{Scope, Status};
    use crate::model::snapshot::ProjectView;

    fn snapshot(scopes: &[(&str, Status)]) -> Snapshot {
        let view = |&(name, status): &(&str, _)| {
            ScopeView::new(
                Scope { status, ..Scope::new(name, name, Timestamp::UNIX_EPOCH) },
                Default::default(),
                Vec::new(),
                Timestamp::UNIX_EPOCH,
            )
        };
        let project = ProjectView {
            name: "p".into(),
            root: "/p".into(),
            schedule: Default::default(),
            overrun: None,
            machine: None,
            stale_since: None,
            scopes: scopes.iter().map(view).collect(),
            queue: Vec::new(),
        };
        Snapshot { projects: vec![project], ..Snapshot::default() }
    }

    #[test]
    fn the_cursor_stays_with_its_scope_and_tells_when_it_cannot() {
        let mut list = List::default();
        list.rebuild(&snapshot(&[("a", Status::Wip), ("b", Status::Ready)]));
        list.rebuild(&snapshot(&[("a", Status::Blocked), ("b", Status::Ready)]));
        assert_eq!((list.cursor, list.selected().unwrap().scope.as_str()), (1, "b"));
        list.rebuild(&snapshot(&[("a", Status::Blocked), ("b", Status::Wip)]));
        assert_eq!(list.selected(), Some(&Row::of_scope("p", "b")));
        assert!(!list.take_displacement());

        list.rebuild(&snapshot(&[("a", Status::Blocked)]));
        assert!(list.displaced_at.is_some());
    }
}
