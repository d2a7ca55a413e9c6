//! A yes-or-no question that names its target.

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::widgets::Paragraph;

use super::{Flow, Overlay};
use crate::tui::app::App;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

type Then = Box<dyn FnOnce(&mut App)>;

pub struct Confirm {
    question: String,
    consequence: String,
    enter_confirms: bool,
    on_yes: Option<Then>,
    on_no: fn(&mut App),
}

impl Confirm {
    pub fn new(question: String, consequence: impl Into<String>, on_yes: impl FnOnce(&mut App) + 'static) -> Self {
        Self {
            question,
            consequence: consequence.into(),
            enter_confirms: true,
            on_yes: Some(Box::new(on_yes)),
            on_no: |_| {},
        }
    }

    /// For a question that may appear just as the person presses Enter for something else.
    pub fn only_by_letter(self) -> Self {
        Self { enter_confirms: false, ..self }
    }

    pub fn otherwise(self, on_no: fn(&mut App)) -> Self {
        Self { on_no, ..self }
    }
}

impl Overlay for Confirm {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let lines = parts::padded(parts::wrap(&self.consequence, super::text_width(frame), theme[Role::Base]));
        let inside = super::window(frame, theme, &self.question, &[("y", "yes"), ("n", "no")], lines.len());
        frame.render_widget(Paragraph::new(lines), inside);
    }

    fn handle(&mut self, event: &Event, app: &mut App) -> Flow {
        match super::plain_key(event) {
            Some(KeyCode::Enter) if !self.enter_confirms => return Flow::Stay,
            Some(KeyCode::Char('y' | 'Y') | KeyCode::Enter) => {
                self.on_yes.take().into_iter().for_each(|on_yes| on_yes(app))
            }
            Some(KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc) => (self.on_no)(app),
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
