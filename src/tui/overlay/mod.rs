//! Dialogs, stacked over the view. A new one needs no field on the app.

pub mod bar;
pub mod card;
pub mod confirm;
pub mod form;
pub mod notice;
pub mod picker;

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::Clear;

use super::app::App;
use super::canvas::{self, Canvas, Chip, cells};
use super::input::Stroke;
use super::theme::Role;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Stay,
    Close,
}

impl Flow {
    pub fn stays(self) -> bool {
        self == Self::Stay
    }
}

pub trait Overlay {
    fn draw(&mut self, canvas: &mut Canvas, app: &App);
    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow;

    /// Why it should close by itself, if what it is about has gone.
    fn outdated(&self, _app: &App) -> Option<String> {
        None
    }

    /// It is being closed with its business not done.
    fn dismiss(&mut self, _app: &mut App) {}
}

const WIDEST: u16 = 96;
/// The border and the padding, across and down.
const FRAME: (u16, u16) = (4, 2);

/// The columns that an overlay has for its content.
pub fn text_width(canvas: &Canvas) -> u16 {
    canvas.buffer.area.width.min(WIDEST).saturating_sub(FRAME.0)
}

/// Dims the view, draws a box in the middle with room for `height` lines if the screen allows, and
/// returns its inside.
pub fn window(canvas: &mut Canvas, title: &str, hints: &[(&str, &str)], height: usize) -> Rect {
    let screen = canvas.buffer.area;
    canvas.buffer.set_style(screen, canvas.theme.afresh(Role::Muted));
    let area = screen.centered(Constraint::Max(WIDEST), Constraint::Max(cells(height).saturating_add(FRAME.1)));
    boxed(canvas, title, hints, area)
}

pub fn boxed(canvas: &mut Canvas, title: &str, hints: &[(&str, &str)], area: Rect) -> Rect {
    clear(canvas, area);
    let inside = canvas.panel(title, true, area);
    canvas.chips(hints.iter().map(|(key, meaning)| Chip::of_key(key, meaning)), canvas::lower_edge(area));
    inside.inner(Margin::new(1, 0))
}

pub fn clear(canvas: &mut Canvas, area: Rect) {
    // A wide character that began just outside would cover the first column.
    for row in area.rows().filter(|row| row.x > 0) {
        let cell = canvas.buffer.cell_mut((row.x - 1, row.y));
        cell.into_iter()
            .filter(|cell| ratatui::text::Span::raw(cell.symbol()).width() > 1)
            .for_each(|cell| _ = cell.set_char(' '));
    }
    canvas.put(Clear, area);
    canvas.buffer.set_style(area, Style::reset().patch(canvas.theme[Role::Base]));
}
