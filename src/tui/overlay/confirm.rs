//! A yes-or-no question that names its target.

use std::sync::Arc;

use crossterm::event::KeyCode;

use super::{Flow, Overlay};
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::input::Stroke;
use crate::tui::query::Query;
use crate::tui::theme::Role;
use crate::tui::widgets::parts;

pub type Then = Box<dyn FnOnce(&mut App)>;

type Check = Arc<dyn Fn(&Context) -> Result<()> + Send + Sync>;

pub struct Confirm {
    question: String,
    consequence: String,
    /// Whether Enter gives the first answer.
    enter_confirms: bool,
    /// Each answer that does something, with its key and its word.
    answers: Vec<(&'static str, &'static str, Then)>,
    on_no: fn(&mut App),
    forecast: Option<(Query<(), Option<Failure>>, Check)>,
}

impl Confirm {
    pub fn new(question: String, consequence: impl Into<String>, on_yes: impl FnOnce(&mut App) + 'static) -> Self {
        Self::choice(question, consequence.into(), vec![("y", "yes", Box::new(on_yes))])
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
        Self { question, consequence, enter_confirms: false, answers, on_no: |_| {}, forecast: None }
    }

    /// For an offer that costs nothing if a stray Enter takes it.
    pub fn also_by_enter(self) -> Self {
        Self { enter_confirms: true, ..self }
    }

    /// Shows why a yes would be refused, once `check` has found that out. The answer does not wait for it.
    pub fn checked_by(self, check: impl Fn(&Context) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { forecast: Some((Query::default(), Arc::new(check))), ..self }
    }

    fn refusal(&mut self, app: &App) -> Option<String> {
        let (query, check) = self.forecast.as_mut().map(|(query, check)| (query, check.clone()))?;
        let failure = query.ask(app, (), move |cx, ()| Ok(check(cx).err()))?.value.clone()?;
        Some(format!("This would be refused: {}.\nNext: {}.", failure.cause, failure.hint))
    }

    pub fn otherwise(self, on_no: fn(&mut App)) -> Self {
        Self { on_no, ..self }
    }
}

impl Overlay for Confirm {
    fn draw(&mut self, canvas: &mut Canvas, app: &App) {
        let (text, role) = self.refusal(app).map_or((self.consequence.clone(), Role::Base), |why| (why, Role::Error));
        let lines = parts::padded(parts::wrap(&text, super::text_width(canvas), canvas.theme[role]));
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
