//! The left side: what needs the person, then every project's tree.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::parts::{self, cell};
use crate::model::duration;
use crate::model::snapshot::{AgentView, ScopeView};
use crate::tui::actions::FIRST;
use crate::tui::app::{App, Focus};
use crate::tui::list::{Row, RowKind, Target};
use crate::tui::theme::{Role, Theme};

/// The widest sign and word, `◐ background`, and a space.
const STATE_COLUMNS: usize = 13;
const ROOMY: u16 = 50;

/// One line of a panel: a row by its index, or a project's name above its rows.
enum Slot<'a> {
    Row(usize),
    Heading(&'a str),
}

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let needs = app.list.needs();
    let wanted = u16::try_from(needs.max(1)).unwrap_or(u16::MAX).saturating_add(2);
    let [top, bottom] =
        area.layout(&Layout::vertical([Constraint::Length(wanted.min((area.height / 2).max(3))), Constraint::Fill(1)]));
    (app.list.width, app.list.height) = (area.width, bottom.height.into());
    let nothing = "No projects. Run pm in a git repository, or try `pm demo`.";
    app.list.offsets = [
        panel(frame, top, app, ("Needs you", "Nothing right now."), 0..needs, app.list.offsets[0]),
        panel(frame, bottom, app, ("Projects", nothing), needs..app.list.rows.len(), app.list.offsets[1]),
    ];
}

/// Draws the rows of `range` with the cursor in view, and returns the offset that this took.
fn panel(
    frame: &mut Frame,
    area: Rect,
    app: &App,
    (title, if_empty): (&str, &str),
    range: Range<usize>,
    offset: usize,
) -> usize {
    let (rows, cursor, theme) = (&app.list.rows, app.list.cursor, &app.theme);
    let block = parts::panel(title, app.focus == Focus::List && range.contains(&cursor), theme);
    let inside = block.inner(area);
    let (width, height) = (usize::from(inside.width), usize::from(inside.height));

    let mut slots = Vec::new();
    for index in range.clone() {
        let starts_project = rows[index].kind != RowKind::Need
            && (index == range.start || rows[index - 1].project != rows[index].project);
        slots.extend(
            starts_project.then_some(Slot::Heading(&rows[index].project)).into_iter().chain([Slot::Row(index)]),
        );
    }
    let selected = slots.iter().position(|slot| matches!(slot, Slot::Row(index) if *index == cursor));
    let offset = selected.map_or(offset, |at| offset.min(at.saturating_sub(1)).max((at + 1).saturating_sub(height)));
    let offset = offset.min(slots.len().saturating_sub(height));

    let name_columns =
        rows[range.clone()].iter().map(|row| name(row, app).width()).max().unwrap_or(0).min(width * 2 / 5) + 2;
    let line = |slot: &Slot| match *slot {
        Slot::Heading(project) => {
            Line::from(vec![Span::raw(" "), cell(project, width.saturating_sub(1), theme[Role::Person])])
        }
        Slot::Row(index) => {
            let spans =
                rows[index].target(&app.snapshot).map(|target| spans(&rows[index], target, (name_columns, width), app));
            let line: Line = [Span::raw(if index == cursor { "▸" } else { " " })]
                .into_iter()
                .chain(spans.into_iter().flatten())
                .collect();
            if index == cursor { highlighted(line, theme) } else { line }
        }
    };
    let mut lines: Vec<_> = slots.iter().skip(offset).take(height).map(line).collect();
    if slots.is_empty() {
        lines = parts::hang((" ", theme[Role::Muted]), if_empty, inside.width, theme[Role::Muted]);
    }
    let hidden = Some(slots.len().saturating_sub(offset + height)).filter(|&hidden| hidden > 0);
    let more = Line::from(hidden.map(|hidden| format!(" {hidden} more ↓ ")).unwrap_or_default()).right_aligned();
    let is_elsewhere =
        range.start == 0 && range.end <= app.list.needs() && !range.is_empty() && !range.contains(&cursor);
    let way_here = parts::hints(is_elsewhere.then(|| (app.keys.first(&FIRST), "go here", true)), theme).right_aligned();
    frame.render_widget(Paragraph::new(lines).block(block.title(way_here).title_bottom(more)), area);
    offset
}

/// Reversed video would turn each colour of the row into a patch of background.
fn highlighted<'a>(line: Line<'a>, theme: &Theme) -> Line<'a> {
    let style = theme[Role::Selected];
    line.spans
        .into_iter()
        .map(|span| if style.bg.is_some() { span.patch_style(style) } else { span.style(style) })
        .collect()
}

fn name(row: &Row, app: &App) -> String {
    match &row.kind {
        // On a narrow screen the reason needs the room more than the only project's name does.
        RowKind::Need if app.snapshot.projects.len() == 1 && app.list.width < ROOMY => row.scope.clone(),
        RowKind::Need => format!("{}/{}", row.project, row.scope),
        RowKind::Scope => format!("  {}", row.scope),
        RowKind::Agent(name) => format!("    {name}"),
    }
}

fn spans(row: &Row, target: Target, (name_columns, width): (usize, usize), app: &App) -> Vec<Span<'static>> {
    let theme = &app.theme;
    let name = name(row, app);
    let indent = name.len() - name.trim_start().len();
    let name = [
        Span::raw(" ".repeat(indent)),
        cell(&name, name_columns.saturating_sub(indent + 1), theme[Role::Base]),
        Span::raw(" "),
    ];
    let rest = width.saturating_sub(1 + name_columns + STATE_COLUMNS);
    match (&row.kind, target.agent) {
        (RowKind::Need, _) => {
            let (state, role) = of_scope(target.scope);
            let age = format!(" {}", duration::age(target.scope.waiting_since(), app.cx.now()));
            let reason = cell(
                target.scope.reason.as_deref().unwrap_or_default(),
                (rest + 3).saturating_sub(age.len()),
                theme[Role::Base],
            );
            [cell(&state, STATE_COLUMNS - 3, theme[role])]
                .into_iter()
                .chain(name)
                .chain([reason, Span::styled(age, theme[Role::Muted])])
                .collect()
        }
        (RowKind::Agent(_), Some(agent)) => {
            let (state, role) = parts::of_state(agent.state);
            name.into_iter()
                .chain([cell(&state, STATE_COLUMNS, theme[role]), cell(&latest(agent), rest, theme[Role::Muted])])
                .collect()
        }
        _ => {
            let (state, role) = of_scope(target.scope);
            let own = target.agent.filter(|_| target.is_main() && target.scope.agents.len() == 1).map(latest);
            let line = cell(&own.unwrap_or_default(), rest, theme[Role::Muted]);
            name.into_iter().chain([cell(&state, STATE_COLUMNS, theme[role]), line]).collect()
        }
    }
}

fn of_scope(scope: &ScopeView) -> (String, Role) {
    match (scope.attention, scope.lead()) {
        (Some(attention), _) => parts::of_attention(attention),
        (None, Some(lead)) => parts::of_state(lead.state),
        (None, None) => ("· no agents".into(), Role::Muted),
    }
}

fn latest(agent: &AgentView) -> String {
    if agent.unread > 0 { format!("✉ {} {}", agent.unread, agent.line()) } else { agent.line().into() }
}
