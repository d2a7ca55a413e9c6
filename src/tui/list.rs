//! The rows on the left and the cursor among them. The cursor holds on to a thing, not a line.

use std::time::{Duration, Instant};

use crate::model::address::Address;
use crate::model::scope::MAIN;
use crate::model::snapshot::{AgentView, ScopeView, Snapshot};
use crate::ops::context::InScope;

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
    pub project: &'a str,
    pub scope: &'a ScopeView,
    /// The row's agent, or the one that speaks for its scope.
    pub agent: Option<&'a AgentView>,
}

#[derive(Default)]
pub struct List {
    /// The needs, then the tree.
    pub rows: Vec<Row>,
    pub cursor: usize,
    /// The first row on screen of the needs and of the tree.
    pub offsets: [usize; 2],
    pub width: u16,
    pub height: usize,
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

    pub fn target<'a>(&'a self, snapshot: &'a Snapshot) -> Option<Target<'a>> {
        let scope = snapshot.scope(&self.project, &self.scope)?;
        let agent = if let RowKind::Agent(name) = &self.kind { scope.agent(name) } else { scope.lead() };
        Some(Target { project: &self.project, scope, agent })
    }
}

impl Target<'_> {
    pub fn place(&self) -> InScope {
        InScope::named(self.project, &self.scope.name)
    }

    pub fn address(&self) -> Option<Address> {
        Some(Address { name: self.agent?.name.clone(), scope: self.scope.name.clone(), project: self.project.into() })
    }

    /// `project/scope`.
    pub fn label(&self) -> String {
        format!("{}/{}", self.project, self.scope.name)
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
        let needs = snapshot
            .needs()
            .into_iter()
            .map(|(project, scope)| Row { kind: RowKind::Need, ..Row::of_scope(&project.name, &scope.name) });
        let tree = snapshot.scopes().flat_map(|(project, scope)| {
            // The orchestrator alone needs no row below `main`.
            let agents = if scope.name == MAIN && scope.agents.len() == 1 { &[] } else { &scope.agents[..] };
            let kinds =
                [RowKind::Scope].into_iter().chain(agents.iter().map(|agent| RowKind::Agent(agent.name.clone())));
            kinds.map(|kind| Row { kind, ..Row::of_scope(&project.name, &scope.name) })
        });
        self.rows = needs.chain(tree).collect();

        let Some(before) = before else { return };
        // A need that was met is still the same scope, further down.
        let in_tree = (before.kind == RowKind::Need).then(|| Row::of_scope(&before.project, &before.scope));
        if !(self.select(&before) || in_tree.is_some_and(|row| self.select(&row))) {
            self.cursor = self.cursor.min(self.rows.len().saturating_sub(1));
            self.displace();
        }
        if !self.is_chosen && before.kind != RowKind::Need && self.needs() > 0 {
            self.cursor = 0;
            self.displace();
        }
        if self.awaited.clone().is_some_and(|row| self.select(&row)) {
            self.awaited = None;
        }
    }

    pub fn select(&mut self, row: &Row) -> bool {
        self.rows.iter().position(|other| other == row).inspect(|&place| self.cursor = place).is_some()
    }

    pub fn select_when_it_appears(&mut self, row: Row) {
        self.awaited = Some(row);
    }

    /// Goes to the most urgent need other than the selected scope's.
    pub fn select_next_need(&mut self) {
        let Some(current) = self.selected() else { return };
        let is_other = |row: &Row| (&row.project, &row.scope) != (&current.project, &current.scope);
        self.cursor = self.rows[..self.needs()].iter().position(is_other).unwrap_or(self.cursor);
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
    fn displace(&mut self) {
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
            ScopeView::new(Scope { status, ..Scope::new(name, name, Timestamp::UNIX_EPOCH) }, None, Vec::new())
        };
        let project = ProjectView { name: "p".into(), root: "/p".into(), scopes: scopes.iter().map(view).collect() };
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
