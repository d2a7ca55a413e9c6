//! One labelled input of a form.

use clap::ValueEnum;
use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::paths::{self, Paths};
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::field::Field;
use crate::tui::widgets::parts;

pub struct Part {
    pub label: &'static str,
    /// None if it is only chosen from its options.
    field: Option<Field>,
    /// Each with a description. For a path they are its completions.
    pub options: Vec<(String, String)>,
    pub cursor: Cursor,
    /// Whether the cursor is on an option, which for a path it is not until it is moved.
    pub has_pick: bool,
    pub paths: Option<Paths>,
    /// What it stands for while it is empty, given the texts of all parts.
    pub suggest: Option<fn(&[String]) -> String>,
}

impl Part {
    pub fn line(label: &'static str, placeholder: &str) -> Self {
        Self { field: Some(Field::line(placeholder)), has_pick: false, ..Self::choice(label, Vec::new()) }
    }

    pub fn text(label: &'static str, placeholder: &str) -> Self {
        Self { field: Some(Field::text_box(placeholder)), ..Self::line(label, "") }
    }

    pub fn path(label: &'static str, placeholder: &str, paths: Paths) -> Self {
        Self { paths: Some(paths), ..Self::line(label, placeholder) }
    }

    pub fn choice(label: &'static str, options: Vec<(String, String)>) -> Self {
        Self { label, field: None, options, cursor: Cursor::default(), has_pick: true, paths: None, suggest: None }
    }

    /// A choice among the words of a type, which [`Self::word`] reads back.
    pub fn words<T: ValueEnum + ToString>(label: &'static str, chosen: T) -> Self {
        let options = T::value_variants().iter().map(|word| (word.to_string(), String::new()));
        Self::choice(label, options.collect()).holding(&chosen.to_string())
    }

    pub fn word<T: ValueEnum>(value: &str) -> Option<T> {
        T::from_str(value, false).ok()
    }

    pub fn suggesting(self, suggest: fn(&[String]) -> String) -> Self {
        Self { suggest: Some(suggest), ..self }
    }

    pub fn holding(mut self, value: &str) -> Self {
        self.set(value);
        self
    }

    pub fn set(&mut self, value: &str) {
        match &mut self.field {
            Some(field) => field.set(value),
            None => self.cursor.at = self.options.iter().position(|(name, _)| name == value).unwrap_or(self.cursor.at),
        }
    }

    pub fn value(&self) -> String {
        self.field.as_ref().map_or_else(|| self.pick().unwrap_or_default(), Field::text)
    }

    pub fn is_typed(&self) -> bool {
        self.field.is_some()
    }

    pub fn is_tall(&self) -> bool {
        self.field.as_ref().is_some_and(|field| !field.is_one_line)
    }

    fn pick(&self) -> Option<String> {
        self.options.get(self.cursor.at).filter(|_| self.has_pick).map(|(name, _)| name.clone())
    }

    pub fn list_paths(&mut self, app: &App) {
        let Some((paths, field)) = self.paths.zip(self.field.as_ref()) else { return };
        self.options =
            paths.candidates(&field.typed(), &app.cx.dirs).into_iter().map(|path| (path, String::new())).collect();
        (self.cursor.at, self.has_pick) = (0, false);
    }

    /// Takes the picked path, or with `or_common` as much as all paths share. False if that adds nothing.
    pub fn complete(&mut self, or_common: bool, app: &App) -> bool {
        let (all, pick): (Vec<_>, _) = (self.options.iter().map(|(path, _)| path.clone()).collect(), self.pick());
        let Some((paths, field)) = self.paths.zip(self.field.as_mut()) else { return false };
        let before = field.typed();
        let common = || (or_common && !before.is_empty()).then(|| paths::common_start(&all).into());
        let Some(after) =
            pick.or_else(common).map(|path| paths.with_last(&before, &path)).filter(|after| after.len() > before.len())
        else {
            return false;
        };
        field.set(&after);
        self.list_paths(app);
        true
    }

    pub fn handle(&mut self, stroke: &Stroke, app: &mut App) {
        let sideways = match stroke.plain() {
            Some(KeyCode::Right | KeyCode::Char(' ')) => Some(Motion::Lines(1)),
            Some(KeyCode::Left) => Some(Motion::Lines(-1)),
            _ => None,
        };
        let motion = if self.is_typed() { stroke.motion() } else { sideways.or(stroke.free_motion(app)) };
        match (motion.filter(|_| !self.options.is_empty()), &mut self.field) {
            (Some(_), _) if !self.has_pick => self.has_pick = true,
            (Some(motion), _) => self.cursor.steer(motion, self.options.len()),
            (None, Some(field)) => {
                field.handle(stroke, app);
                // A whole path, typed after the home that the field began with.
                let whole =
                    field.typed().strip_prefix("~/").filter(|rest| rest.starts_with(['~', '/'])).map(String::from);
                whole.filter(|_| self.paths.is_some()).inspect(|whole| field.set(whole));
                self.list_paths(app);
            }
            (None, None) => {}
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool, suggestion: &str) {
        let Some(field) = &mut self.field else {
            let chosen =
                parts::cell(&self.value(), area.width.into(), canvas.theme[Role::Base]).content.trim_end().to_owned();
            return canvas.put(Span::raw(chosen) + Span::styled(" ▾", canvas.theme[Role::Muted]), area);
        };
        if self.suggest.is_some() {
            field.set_placeholder(suggestion);
        }
        field.draw(canvas, area, has_focus);
    }
}
