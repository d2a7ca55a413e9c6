//! The lines of one file, unified or side by side, with the comments on them.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Diff;
use super::ink::{self, Colours, Pen};
use crate::model::diff::{self, FileChange, Patch, Side};
use crate::model::review::Comment;
use crate::store::Project;
use crate::tui::actions::review::COMMENT;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::query::{Answer, Query};
use crate::tui::theme::{Role, Theme};
use crate::tui::views::agents::Agents;
use crate::tui::widgets::parts;

const SIDEWAYS: isize = 16;
/// Syntax is worked out for this many lines at a time, and as many on either side.
const STRETCH: usize = 100;

/// The places in the patch of the lines on the left and on the right.
type Row = [Option<usize>; 2];

#[derive(Default)]
pub struct Page {
    patch: Patch,
    side_by_side: Vec<Row>,
    /// The digits of its highest line number.
    digits: usize,
}

#[derive(Default)]
pub struct Sheet {
    cursor: Cursor,
    /// The other end of a range.
    anchor: Option<usize>,
    /// How many columns are scrolled out on the left.
    shift: usize,
    pub wants_split: bool,
    /// The layout whose rows `cursor` counts.
    is_split: bool,
    colours: Query<(FileChange, usize), Colours>,
}

impl Page {
    pub fn new(patch: Patch) -> Self {
        let row = |(place, line): (usize, &diff::Line)| match line.only_on() {
            None => Some([Some(place); 2]),
            Some(Side::Old) => Some([Some(place), line.partner]),
            Some(Side::New) => line.partner.is_none().then_some([None, Some(place)]),
        };
        let highest = patch.lines.iter().flat_map(|line| line.numbers).max().flatten().unwrap_or_default();
        Self {
            side_by_side: patch.lines.iter().enumerate().filter_map(row).collect(),
            digits: highest.to_string().len(),
            patch,
        }
    }

    fn length(&self, is_split: bool) -> usize {
        if is_split { self.side_by_side.len() } else { self.patch.lines.len() }
    }

    fn places(&self, row: usize, is_split: bool) -> impl Iterator<Item = usize> {
        let own = if is_split {
            self.side_by_side.get(row).copied()
        } else {
            self.patch.lines.get(row).map(|_| [Some(row), None])
        };
        own.into_iter().flatten().flatten()
    }
}

impl Sheet {
    pub fn rewind(&mut self) {
        (self.cursor, self.anchor, self.shift) = Default::default();
    }

    pub fn wind_to_end(&mut self) {
        self.cursor.at = usize::MAX;
    }

    pub fn toggle_range(&mut self) {
        self.anchor = self.anchor.is_none().then_some(self.cursor.at);
    }

    pub fn end_range(&mut self) -> bool {
        self.anchor.take().is_some()
    }

    pub fn selection<'a>(&self, page: &'a Page) -> Vec<&'a diff::Line> {
        let rows = self.selected().take(page.length(self.is_split));
        let places: std::collections::BTreeSet<_> = rows.flat_map(|row| page.places(row, self.is_split)).collect();
        places.into_iter().map(|place| &page.patch.lines[place]).collect()
    }

    /// False if the cursor is at the end already, and free to leave the file.
    pub fn steer(&mut self, motion: Motion, page: &Page) -> bool {
        let before = self.cursor.at;
        match motion {
            Motion::Across(by) => self.shift = self.shift.saturating_add_signed(by * SIDEWAYS),
            _ => self.cursor.steer(motion, page.length(self.is_split)),
        }
        self.cursor.at != before || self.anchor.is_some()
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        answer: &Arc<Answer<(Project, FileChange), Page>>,
        comments: &[&Comment],
        app: &App,
    ) {
        let (page, theme, height) = (&answer.value, canvas.theme, usize::from(area.height));
        self.follow_layout(page, &answer.question.1);
        let window = self.cursor.window(page.length(self.is_split), height);
        let stretch = page.places(window.start, self.is_split).next().unwrap_or_default() / STRETCH;
        let whole = answer.clone();
        let colours = self.colours.ask(app, (answer.question.1.clone(), stretch), move |_, (file, stretch)| {
            Ok(ink::colours(
                &whole.value.patch.lines,
                stretch.saturating_sub(1) * STRETCH..(stretch + 3) * STRETCH,
                &file.path,
            ))
        });
        let colours =
            colours.as_ref().filter(|colours| colours.question.0 == answer.question.1).map(|colours| &colours.value);
        let pen = Pen { lines: &page.patch.lines, colours, theme, digits: page.digits, shift: self.shift };

        let mut lines: Vec<(Option<usize>, Line)> = Vec::new();
        if window.start == 0 {
            let notes = page.patch.notes.iter().flat_map(|note| parts::wrap(note, area.width, theme[Role::Warning]));
            let adrift =
                comments.iter().filter(|comment| !page.patch.lines.iter().any(|line| comment.spot.ends_at(line)));
            lines.extend(
                notes.chain(adrift.flat_map(|comment| remark(comment, area.width, theme))).map(|line| (None, line)),
            );
        }
        for row in window {
            lines.push((Some(row), self.line(&pen, page, row, area.width.into())));
            let is_here = |comment: &&&Comment| {
                page.places(row, self.is_split).any(|place| comment.spot.ends_at(&page.patch.lines[place]))
            };
            lines.extend(
                comments
                    .iter()
                    .filter(is_here)
                    .flat_map(|comment| remark(comment, area.width, theme))
                    .map(|line| (None, line)),
            );
        }
        // Comments take room that the cursor's window does not know of.
        let own = lines.iter().position(|(row, _)| *row == Some(self.cursor.at)).unwrap_or_default();
        let next = lines.iter().position(|(row, _)| *row > Some(self.cursor.at)).unwrap_or(lines.len());
        for (area, (row, line)) in area.rows().zip(lines.into_iter().skip(next.saturating_sub(height).min(own))) {
            canvas.put(line, area);
            let Some(row) = row else { continue };
            if self.selected().contains(&row) {
                canvas.put(Span::raw(if row == self.cursor.at { "▸" } else { "┃" }), area);
                canvas.highlight(Rect { width: crate::tui::canvas::cells(page.digits + 2).min(area.width), ..area });
            }
            canvas.on_click(area, Click::Select(Rc::new(move |app| point_at(app, row)), &COMMENT));
        }
    }

    fn line(&self, pen: &Pen, page: &Page, row: usize, width: usize) -> Line<'static> {
        let is_heading = |place: &usize| page.patch.lines[*place].is_heading();
        let first = page.places(row, self.is_split).next().unwrap_or_default();
        if !self.is_split || is_heading(&first) {
            return pen.cell(Some(first), None, width).into();
        }
        let ([left, right], half) = (page.side_by_side[row], width.saturating_sub(1) / 2);
        let rule = vec![Span::styled("│", pen.theme[Role::Border])];
        [pen.cell(left, Some(Side::Old), half), rule, pen.cell(right, Some(Side::New), half)].concat().into()
    }

    fn selected(&self) -> RangeInclusive<usize> {
        let (at, anchor) = (self.cursor.at, self.anchor.unwrap_or(self.cursor.at));
        at.min(anchor)..=at.max(anchor)
    }

    /// Keeps the cursor on its line when the layout changes. A file that is all new or all gone has one side.
    fn follow_layout(&mut self, page: &Page, file: &FileChange) {
        let is_split = self.wants_split && file.versions.iter().all(Option::is_some);
        if is_split != self.is_split {
            let row = self.cursor.at.min(page.length(self.is_split).saturating_sub(1));
            let place = page.places(row, self.is_split).next();
            let has_it = |row: &usize| page.places(*row, is_split).any(|own| Some(own) == place);
            self.cursor.at = (0..page.length(is_split)).find(has_it).unwrap_or_default();
            (self.is_split, self.anchor) = (is_split, None);
        }
    }
}

fn point_at(app: &mut App, row: usize) {
    let mut view = app.views.get::<Agents>();
    view.is_in_detail = true;
    view.tab_as::<Diff>().into_iter().for_each(|diff| diff.sheet.cursor.at = row);
}

fn remark(Comment { spot, text }: &Comment, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let lines =
        spot.lines.map(|(first, last)| if first == last { format!("{first}: ") } else { format!("{first}-{last}: ") });
    parts::hang(
        (&format!("  ✎ {}", lines.unwrap_or_default()), theme[Role::Urgent]),
        text,
        width,
        theme[Role::Urgent].not_bold(),
    )
}
