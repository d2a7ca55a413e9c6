//! Scopes as cards, in columns that follow from their live state.

use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::{Kind, View};
use crate::model::agent::State;
use crate::model::attention::Attention;
use crate::model::check::Verdict;
use crate::model::snapshot::ScopeView;
use crate::model::text;
use crate::tui::actions::{Action, attach::ATTACH, dispatch::NEW, project::NEW_PROJECT};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::list::{Row, RowKind, Target};
use crate::tui::theme::Role;
use crate::tui::widgets::parts;

const TITLE: &str = "Board";
pub const VIEW: Kind = Kind {
    title: TITLE,
    open: super::open::<Board>,
    shows_rows: true,
    actions: &[Action::new("board", "Show the scopes as cards", &["2"], |app| super::show(app, TITLE))],
};

const NARROWEST_COLUMN: u16 = 19;
const CARD_LINES: u16 = 4;
/// Below this width a card's last line goes to what it says, and not to its team.
const ROOMY: usize = 26;

struct Column {
    title: &'static str,
    /// With none, it is left out while it is empty.
    if_empty: Option<&'static str>,
    /// A scope goes to the first column that takes it, from the last.
    takes: fn(&ScopeView) -> bool,
}

const COLUMNS: [Column; 5] = [
    Column { title: "Needs you", if_empty: Some("Nothing right now."), takes: |scope| scope.attention.is_some() },
    Column { title: "Working", if_empty: Some(""), takes: |scope| scope.attention.is_none() },
    Column {
        title: "Autopilot",
        if_empty: None,
        takes: |scope| scope.attention.is_none() && scope.agents.iter().any(|agent| agent.piloted().is_some()),
    },
    Column {
        title: "Ready",
        if_empty: Some("Features wait here for your merge."),
        takes: |scope| scope.attention == Some(Attention::Ready) || is_queued(scope),
    },
    Column { title: "Paused", if_empty: Some("Nothing is stopped, parked, closed or snoozed."), takes: is_paused },
];

fn is_queued(scope: &ScopeView) -> bool {
    scope.attention.is_none() && scope.queued.is_some()
}

fn is_paused(scope: &ScopeView) -> bool {
    let is_resting = scope.agents.iter().all(|agent| matches!(agent.state, State::Stopped | State::Parked));
    scope.attention.is_none()
        && !is_queued(scope)
        && scope.checks != Some(Verdict::Running)
        && (is_resting || scope.snoozed_until.is_some())
}

#[derive(Default)]
pub struct Board {
    cursors: [Cursor; COLUMNS.len()],
}

type Cards<'a> = [Vec<(&'a Row, Target<'a>)>; COLUMNS.len()];

fn cards(app: &App) -> Cards<'_> {
    let mut cards = Cards::default();
    for (row, target) in app.list.rows.iter().filter_map(|row| Some((row, row.target(&app.snapshot)?))) {
        let own_row = if target.scope.attention.is_some() { RowKind::Need } else { RowKind::Scope };
        let column = COLUMNS.iter().rposition(|column| row.kind == own_row && (column.takes)(target.scope));
        column.inspect(|&column| cards[column].push((row, target)));
    }
    cards
}

/// The column and the place in it of the selected scope.
fn selection(cards: &Cards, app: &App) -> Option<(usize, usize)> {
    let selected = app.list.selected()?;
    let is_it = |(row, _): &(&Row, _)| row.is_of_the_scope_of(selected);
    cards.iter().enumerate().find_map(|(column, cards)| Some((column, cards.iter().position(is_it)?)))
}

impl View for Board {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let cards = cards(app);
        let selected = selection(&cards, app);
        let shown: Vec<_> = (0..COLUMNS.len())
            .filter(|&column| COLUMNS[column].if_empty.is_some() || !cards[column].is_empty())
            .collect();
        let room = usize::from(area.width / NARROWEST_COLUMN).clamp(1, shown.len());
        let first =
            selected.map_or(0, |(column, _)| shown.partition_point(|&other| other <= column).saturating_sub(room));
        let areas = area.layout_vec(&Layout::horizontal(vec![Constraint::Fill(1); room]));
        for (&column, area) in shown[first..].iter().zip(areas) {
            let (own, place) = (&cards[column], selected.filter(|(at, _)| *at == column).map(|(_, place)| place));
            let inside = canvas.panel(&format!("{} {}", COLUMNS[column].title, own.len()), place.is_some(), area);
            if own.is_empty() {
                canvas.invitation(&invitation(&COLUMNS[column], app), inside.inner(Margin::new(1, 0)));
            }
            let (cursor, height) = (&mut self.cursors[column], CARD_LINES + 1);
            cursor.at = place.unwrap_or(cursor.at);
            // The last card needs no gap below it.
            let window = cursor.window(own.len(), ((inside.height + 1) / height).max(1).into());
            if window.end < own.len() {
                canvas.footnote(&format!("{} more ↓", own.len() - window.end), Role::Muted, area);
            }
            for (y, index) in (inside.y..).step_by(height.into()).zip(window) {
                let area = Rect { y, height: height - 1, ..inside }.intersection(inside);
                draw_card(canvas, area, own[index], place == Some(index), app);
            }
        }
    }

    fn steer(&mut self, motion: Motion, app: &mut App) {
        let cards = cards(app);
        let Some((column, place)) = selection(&cards, app) else { return };
        let is_filled = |other: &usize| !cards[*other].is_empty();
        let column = match motion {
            Motion::Across(..0) => (0..column).rfind(is_filled),
            Motion::Across(_) => (column + 1..COLUMNS.len()).find(is_filled),
            Motion::NextPanel => (column + 1..COLUMNS.len()).chain(0..column).find(is_filled),
            _ => None,
        }
        .unwrap_or(column);
        let cursor = &mut self.cursors[column];
        cursor.at = place;
        cursor.steer(motion, cards[column].len());
        let row = cards[column][cursor.at].0.clone();
        app.list.choose(&row);
    }
}

fn invitation(column: &Column, app: &App) -> String {
    match column.if_empty.unwrap_or_default() {
        "" if app.snapshot.projects.is_empty() => {
            format!("Press {} to add a project.", app.look.keys.first(&NEW_PROJECT))
        }
        "" => format!("Press {} to dispatch a feature.", app.look.keys.first(&NEW)),
        own => own.into(),
    }
}

fn draw_card(canvas: &mut Canvas, area: Rect, (row, target): (&Row, Target), is_selected: bool, app: &App) {
    let (theme, glyphs, scope) = (canvas.theme, canvas.look.glyphs, target.scope);
    let (sign, width) = (glyphs.of_scope(scope), usize::from(area.width).saturating_sub(3));
    let project = text::fit(&target.project.name, width.saturating_sub(scope.name.len() + 1).max(width / 4));
    let name = format!("{project}/{}", scope.name);
    let mark = if app.list.is_marked(row, &app.snapshot) { "✚ " } else { "" };
    let age = target.age(app.cx.now());
    let said =
        scope.attention.map(|_| scope.gist()).or(target.agent.map(|agent| agent.line().into())).unwrap_or_default();
    let team = scope.agents.iter().flat_map(|agent| {
        let sign = glyphs.of_state(agent.state);
        [
            Span::styled(format!("{} ", sign.glyph), theme[sign.tone.into()]),
            Span::styled(format!("{}  ", agent.name), theme[Role::Muted]),
        ]
    });
    let style = theme[if scope.attention.is_some() { Role::Base } else { Role::Muted }];
    let said = text::summary(&said);
    let first = textwrap::wrap(&said, width.max(2)).swap_remove(0).into_owned();
    let rest = match said.strip_prefix(&first) {
        Some(rest) if width < ROOMY => [vec![parts::cell(&first, width, style)], vec![parts::cell(rest, width, style)]],
        _ => [vec![parts::cell(&said, width, style)], team.collect()],
    };
    let head = [
        vec![parts::cell(&format!("{mark}{name}"), width, theme[Role::Person])],
        vec![parts::sign(&sign, width.saturating_sub(age.len()), theme), Span::styled(age, theme[Role::Muted])],
    ];
    let lines = [head, rest].concat();
    let edge = |line: usize| Span::styled(if is_selected && line == 0 { "▸ " } else { "▎ " }, theme[sign.tone.into()]);
    canvas
        .lines(lines.into_iter().enumerate().map(|(line, spans)| Line::from([vec![edge(line)], spans].concat())), area);
    if is_selected {
        canvas.highlight(area);
    }
    let row = row.clone();
    canvas.on_click(area, Click::Select(Rc::new(move |app| app.list.choose(&row)), &ATTACH));
}
