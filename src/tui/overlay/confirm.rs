//! A yes-or-no question that names its target.

use crossterm::event::KeyCode;

use super::{Flow, Overlay};
use crate::model::Result;
use crate::ops::Context;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::parts;

pub type Then = Box<dyn FnOnce(&mut App)>;

pub struct Confirm {
    question: String,
    consequence: String,
    /// Whether Enter gives the first answer.
    enter_confirms: bool,
    /// Each answer that does something, with its key and its word.
    answers: Vec<(&'static str, &'static str, Then)>,
    on_no: fn(&mut App),
}

impl Confirm {
    pub fn new(question: String, consequence: impl Into<String>, on_yes: impl FnOnce(&mut App) + 'static) -> Self {
        Self {
            question,
            consequence: consequence.into(),
            enter_confirms: false,
            answers: vec![("y", "yes", Box::new(on_yes))],
            on_no: |_| {},
        }
    }

    /// One whose yes starts `work`, with `label` for its progress.
    pub fn of_work(
        question: String,
        consequence: impl Into<String>,
        label: String,
        work: impl FnOnce(&Context) -> Result<String> + Send + 'static,
    ) -> Self {
        Self::new(question, consequence, |app| app.perform(label, work))
    }

    /// One with answers of its own, none of which is the obvious one.
    pub fn choice(question: String, consequence: String, answers: Vec<(&'static str, &'static str, Then)>) -> Self {
        Self { question, consequence, enter_confirms: false, answers, on_no: |_| {} }
    }

    /// For an offer that costs nothing if a stray Enter takes it.
    pub fn also_by_enter(self) -> Self {
        Self { enter_confirms: true, ..self }
    }

    pub fn otherwise(self, on_no: fn(&mut App)) -> Self {
        Self { on_no, ..self }
    }
}

impl Overlay for Confirm {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let lines = parts::padded(parts::wrap(&self.consequence, super::text_width(canvas), canvas.theme[Role::Base]));
        let hints: Vec<_> = self.answers.iter().map(|(key, word, _)| (*key, *word)).chain([("n", "no")]).collect();
        let inside = super::window(canvas, &self.question, &hints, lines.len());
        canvas.lines(lines, inside);
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        let picked = match stroke.plain() {
            Some(KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc) => {
                (self.on_no)(app);
                return Flow::Close;
            }
            Some(KeyCode::Enter) => self.enter_confirms.then_some(0),
            Some(KeyCode::Char(pressed)) => {
                self.answers.iter().position(|(key, ..)| key.starts_with(pressed.to_ascii_lowercase()))
            }
            _ => None,
        };
        picked.map_or(Flow::Stay, |picked| {
            (self.answers.swap_remove(picked).2)(app);
            Flow::Close
        })
    }
}
