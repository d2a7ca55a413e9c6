//! A line to type in, over the footer, that acts on the view as it changes.

use crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::Span;

use super::{Flow, Overlay};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Chip, cells};
use crate::tui::cursor::Motion;
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::field::Field;

pub struct Bar {
    pub label: &'static str,
    pub field: Field,
    pub hints: &'static [(&'static str, &'static str)],
    /// Gets the text after each change, and none on Esc.
    pub on_change: fn(&mut App, &str),
    pub on_move: fn(&mut App, Motion),
}

impl Overlay for Bar {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let row = canvas.buffer.area.rows().next_back().unwrap_or_default();
        let chips: Vec<_> = self.hints.iter().map(|(key, meaning)| Chip::of_key(key, meaning)).collect();
        let hinted = chips.iter().map(Chip::width).sum::<u16>().min(row.width * 2 / 3);
        let columns =
            [Constraint::Length(cells(self.label.len() + 2)), Constraint::Fill(1), Constraint::Length(hinted)];
        let [label, field, hints] = row.layout(&Layout::horizontal(columns));
        super::clear(canvas, row);
        canvas.put(Span::styled(format!(" {}", self.label), canvas.theme[Role::Accent]), label);
        self.field.draw(canvas, field, true);
        canvas.chips(chips, hints);
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        let before = self.field.text();
        match (stroke.plain(), stroke.motion()) {
            (Some(KeyCode::Enter), _) => return Flow::Close,
            (Some(KeyCode::Esc), _) => {
                (self.on_change)(app, "");
                return Flow::Close;
            }
            (_, Some(motion)) => (self.on_move)(app, motion),
            _ => self.field.handle(stroke, app),
        }
        if self.field.text() != before {
            (self.on_change)(app, &self.field.text());
        }
        Flow::Stay
    }
}
