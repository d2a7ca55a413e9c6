//! Marking agents, so that one action is for them all.

use super::Action;
use crate::model::address::Address;
use crate::model::{Failure, Result, text};
use crate::ops::Context;
use crate::tui::app::App;
use crate::tui::cursor::Motion;
use crate::tui::list::{self, Row, RowKind};
use crate::tui::views::{self, agents};

pub const ACTIONS: &[Action] = &[
    Action::new("mark", "Mark the agent, or a scope's whole team", &["space"], mark)
        .on_row(super::has_agent)
        .also_afar(),
    Action::new("mark-all", "Mark every agent that the filter lets through", &["*"], mark_all)
        .on_row(super::has_target)
        .also_afar(),
    CLEAR,
];

pub const CLEAR: Action = Action::new(
    "clear",
    "Clear the range or the marks, or else the filter, the search and the zoom",
    &["esc"],
    |app| {
        let had_range = super::review::with_diff(app, |diff| diff.sheet.end_range()) == Some(true);
        if !had_range && std::mem::take(&mut app.list.marked).is_empty() {
            app.views.get::<agents::Agents>().is_zoomed = false;
            app.set_filter("");
            agents::with_reader(app, |reader| reader.find.look_for(""));
        }
    },
);

fn mark(app: &mut App) {
    let Some(row) = app.list.selected().cloned() else { return };
    let (was_marked, own) = (app.list.is_marked(&row, &app.snapshot), row.agents(&app.snapshot));
    app.list.marked.retain(|agent| !own.contains(agent));
    app.list.marked.extend(own.into_iter().filter(|_| !was_marked));
    if app.views.title() != agents::TITLE {
        return views::steer(app, Motion::Lines(1));
    }
    // On past the agents that were marked with their scope.
    let later = app.list.rows[app.list.cursor + 1..].iter();
    let team = later.take_while(|next| row.kind == RowKind::Scope && matches!(next.kind, RowKind::Agent(_))).count();
    app.list.step(1 + team.cast_signed());
}

fn mark_all(app: &mut App) {
    let has_no_row_below = |row: &&Row| match row.kind {
        RowKind::Need => false,
        RowKind::Scope => row.target(&app.snapshot).is_some_and(|target| !list::has_agent_rows(target.scope)),
        RowKind::Agent(_) => true,
    };
    app.list.marked = app.list.rows.iter().filter(has_no_row_below).flat_map(|row| row.agents(&app.snapshot)).collect();
}

/// Those that are marked, or else the selected one.
pub(super) fn agents(app: &App) -> Vec<Address> {
    let selected = app.target().and_then(|target| target.address()).filter(|_| app.list.marked.is_empty());
    app.list.marked.iter().cloned().chain(selected).collect()
}

pub(super) fn has_agents(app: &App) -> Result<(), String> {
    if app.list.marked.is_empty() { super::has_agent(app) } else { Ok(()) }
}

pub(super) fn names(agents: &[Address]) -> String {
    text::some_of(&agents.iter().map(super::describe).collect::<Vec<_>>())
}

/// Does `work` for each and says for how many it went well. It fails only if it did for none.
pub(super) fn each<T>(cx: &Context, agents: &[Address], work: impl Fn(&Address) -> Result<T>) -> Result<usize> {
    let mut failures: Vec<_> = agents.iter().filter_map(|agent| work(agent).err()).collect();
    let done = agents.len() - failures.len();
    let Some(last) = failures.pop() else { return Ok(done) };
    let cause: String =
        failures.iter().map(|failure| format!("{}\n", failure.cause)).chain([last.cause.clone()]).collect();
    let all = Failure { cause, ..last };
    if done == 0 {
        return Err(all);
    }
    cx.warn(all);
    Ok(done)
}
