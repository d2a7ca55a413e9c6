//! A list to pick from, which typing narrows.

use std::cmp::Reverse;
use std::rc::Rc;

use crossterm::event::KeyCode;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32String};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::{Flow, Overlay};
use crate::model::text;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click, Deed, cells, row_width};
use crate::tui::cursor::Cursor;
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::field::Field;
use crate::tui::widgets::parts;

const MAX_ROWS: usize = 16;
const KEY_COLUMNS: usize = 10;
const PREVIEWING_WIDTH: u16 = 38;

pub struct Item {
    pub label: String,
    pub about: String,
    pub key: String,
    /// Why it cannot be picked now.
    pub obstacle: Option<String>,
    /// It comes after others that fit equally.
    pub is_minor: bool,
    pub deed: Deed,
}

impl Item {
    pub fn new(label: impl Into<String>, about: impl Into<String>, deed: impl Fn(&mut App) + 'static) -> Self {
        Self {
            label: label.into(),
            about: about.into(),
            key: String::new(),
            obstacle: None,
            is_minor: false,
            deed: Rc::new(deed),
        }
    }
}

pub struct Picker {
    title: String,
    field: Field,
    items: Vec<Item>,
    /// Indexes into the items, the best first.
    matching: Vec<usize>,
    cursor: Cursor,
    /// Shows what picking a label would do, or with none takes that back.
    preview: Option<fn(&mut App, Option<&str>)>,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let (field, matching) = (Field::line("Type to narrow the list"), (0..items.len()).collect());
        Self { title: title.into(), field, items, matching, cursor: Cursor::default(), preview: None }
    }

    pub fn starting_at(mut self, label: &str) -> Self {
        self.cursor.at = self.items.iter().position(|item| item.label == label).unwrap_or_default();
        self
    }

    /// It then keeps to the side and leaves the view in its colours.
    pub fn previewing(self, preview: fn(&mut App, Option<&str>)) -> Self {
        Self { preview: Some(preview), ..self }
    }

    fn selected(&self) -> Option<&Item> {
        self.matching.get(self.cursor.at).map(|&index| &self.items[index])
    }

    /// Names that hold the words come first, then descriptions that do, then names with only their letters.
    fn narrow(&mut self) {
        let (typed, mut matcher) = (self.field.text(), Matcher::new(Config::DEFAULT));
        let pattern = Pattern::new(&typed, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let rank = |(index, Item { label, about, is_minor, .. }): (usize, &Item)| {
            let score = pattern.score(Utf32String::from(&**label).slice(..), &mut matcher);
            let fit =
                [*label == typed, text::has_words(label, &typed), text::has_words(&format!("{label} {about}"), &typed)];
            let length = if typed.is_empty() { 0 } else { label.len() };
            (score.is_some() || fit[2]).then_some((Reverse(fit), *is_minor, Reverse(score), length, index))
        };
        let mut ranked: Vec<_> = self.items.iter().enumerate().filter_map(rank).collect();
        ranked.sort();
        (self.matching, self.cursor.at) = (ranked.into_iter().map(|(.., index)| index).collect(), 0);
    }

    fn pick(&mut self, app: &mut App) -> Flow {
        match self.selected() {
            Some(Item { obstacle: None, deed, .. }) => deed(app),
            _ => return Flow::Stay,
        }
        Flow::Close
    }

    fn frame(&self, canvas: &mut Canvas) -> Rect {
        let (hints, height) = ([("enter", "pick"), ("esc", "close")], self.items.len().min(MAX_ROWS) + 2);
        if self.preview.is_none() {
            return super::window(canvas, &self.title, &hints, height);
        }
        let area = canvas.buffer.area.centered_vertically(Constraint::Max(cells(height) + super::FRAME.1));
        super::boxed(canvas, &self.title, &hints, Rect { width: area.width.min(PREVIEWING_WIDTH), ..area })
    }
}

/// Draws a prompt and `field` at the top of `area`, and returns what is left below them.
pub fn prompt(canvas: &mut Canvas, field: &mut Field, area: Rect) -> Rect {
    let [top, _, rest] =
        area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)]));
    let [mark, typed] = top.layout(&Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]));
    canvas.put(Span::styled("❯", canvas.theme[Role::Accent]), mark);
    field.draw(canvas, typed, true);
    rest
}

impl Overlay for Picker {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let (inside, theme) = (self.frame(canvas), canvas.theme);
        let list = prompt(canvas, &mut self.field, inside);
        if self.matching.is_empty() {
            canvas.invitation("Nothing fits that.", list);
        }
        let width = row_width(list);
        let labels = parts::column_width(self.items.iter().map(|item| &*item.label), width.min(26));
        for (row, place) in list.rows().zip(self.cursor.window(self.matching.len(), list.height.into())) {
            let Item { label, about, key, obstacle, .. } = &self.items[self.matching[place]];
            let about = obstacle.as_ref().map_or_else(|| about.clone(), |why| format!("✗ {why}"));
            let spans = [
                parts::column(label, labels, theme[if obstacle.is_some() { Role::Muted } else { Role::Base }]),
                parts::column(&about, width.saturating_sub(labels + KEY_COLUMNS), theme[Role::Muted]),
                Span::styled(format!("{key:>0$}", KEY_COLUMNS - 1), theme[Role::Accent]),
            ];
            canvas.row(spans, place == self.cursor.at, row);
            canvas.on_click(row, Click::Item(place));
        }
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        let before = self.field.text();
        match (stroke, stroke.plain(), stroke.motion()) {
            (_, Some(KeyCode::Esc), _) => {
                self.dismiss(app);
                return Flow::Close;
            }
            (_, Some(KeyCode::Enter), _) => return self.pick(app),
            (Stroke::Item(place), ..) => {
                self.cursor.at = *place;
                return self.pick(app);
            }
            (.., Some(motion)) => self.cursor.steer(motion, self.matching.len()),
            _ => self.field.handle(stroke, app),
        }
        if self.field.text() != before {
            self.narrow();
        }
        self.preview.inspect(|preview| preview(app, self.selected().map(|item| &*item.label)));
        Flow::Stay
    }

    fn dismiss(&mut self, app: &mut App) {
        self.preview.inspect(|preview| preview(app, None));
    }
}
