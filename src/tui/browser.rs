//! A list of one project's records beside the page of the one that is selected.

use std::rc::Rc;
use std::sync::Arc;

use jiff::Timestamp;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::actions::Action;
use super::app::App;
use super::canvas::{Canvas, Click, row_width};
use super::cursor::{Cursor, Motion};
use super::overlay::picker::{Item, Picker};
use super::query::{Answer, Query};
use super::theme::Role;
use super::views::View;
use super::widgets::markdown;
use crate::model::{Result, text};
use crate::ops::Context;
use crate::runtime::watcher::Change;
use crate::store::Project;

const SIDE_BY_SIDE_FROM: u16 = 100;
const WHEEL_LINES: isize = 3;
/// The page is laid out on the screen's thread.
const PAGE_BYTES: usize = 64 << 10;

/// A view that is built on a [`Browser`].
pub trait Browsing: View {
    /// What a double click runs.
    const OPEN: &'static Action;

    fn browser(&mut self) -> &mut Browser;
}

/// The rows on offer.
pub trait Rows {
    fn count(&self) -> usize;
    fn id(&self, row: usize) -> &str;
    fn created(&self, row: usize) -> Timestamp;
    fn spans(&self, row: usize, width: usize, canvas: &Canvas) -> Vec<Span<'static>>;
}

/// A record's id, and what tells that its page is out of date.
type Subject = (String, [u64; 4]);

#[derive(Default)]
pub struct Browser {
    cursor: Cursor,
    /// The id that the cursor is on, and stays on as rows come and go.
    pub chosen: Option<String>,
    /// The cursor goes to the first record that is made after this.
    pub awaits: Option<Timestamp>,
    is_in_page: bool,
    page: Query<Subject, String>,
    lines: Vec<Line<'static>>,
    /// What `lines` were made of, and for which width.
    laid_out: Option<(Arc<Answer<Subject, String>>, u16)>,
    scroll: usize,
    height: usize,
}

/// The one that was selected when the person came from the Agents view, or that they have chosen since.
pub fn project(app: &App) -> Option<Project> {
    let own = || app.snapshot.own_projects();
    own().find(|view| view.name == app.views.project).or(own().next()).map(Project::of)
}

pub fn has_project(app: &App) -> Result<(), String> {
    project(app).map(drop).ok_or_else(|| "There is no project yet.".into())
}

pub fn choose_project(app: &mut App) {
    let item = |name: String| Item::new(name.clone(), "", move |app| app.views.project.clone_from(&name));
    let items = app.snapshot.own_projects().map(|view| item(view.name.clone())).collect();
    app.open(Picker::new("Project", items).starting_at(&app.views.project));
}

/// Differs once a record has changed, or an agent or a branch that a task may hang on.
pub fn revision(app: &App) -> [u64; 4] {
    let running = app.snapshot.agents().filter(|agent| agent.state.is_running()).count();
    [app.revision(Change::Memory), app.revision(Change::Refs), app.revision(Change::Summary), running as u64]
}

impl Browser {
    /// Draws the two boxes, and returns them.
    pub fn frame<V: Browsing>(&self, canvas: &mut Canvas, area: Rect, titles: [&str; 2]) -> [Rect; 2] {
        let halves = match area.width {
            SIDE_BY_SIDE_FROM.. => {
                Layout::horizontal([Constraint::Length((area.width / 20 * 11).min(120)), Constraint::Fill(1)])
            }
            _ => Layout::vertical([Constraint::Fill(1); 2]),
        };
        let [list, page] = area.layout(&halves);
        canvas.panel(titles[0], !self.is_in_page, list);
        canvas.panel(titles[1], self.is_in_page, page);
        canvas.on_click(page, Click::Do(Rc::new(|app| app.views.get::<V>().browser().is_in_page = true)));
        canvas.spots.wheels.push((page, |app, lines| app.views.get::<V>().browser().turn(lines * WHEEL_LINES)));
        [list, page]
    }

    pub fn draw_rows<V: Browsing>(&mut self, canvas: &mut Canvas, panel: Rect, rows: &impl Rows, if_empty: &str) {
        let inside = panel.inner(Margin::new(1, 1));
        self.find(rows);
        if rows.count() == 0 {
            canvas.invitation(if_empty, inside.inner(Margin::new(1, 0)));
        }
        for (area, row) in inside.rows().zip(self.cursor.window(rows.count(), inside.height.into())) {
            canvas.row(rows.spans(row, row_width(inside), canvas), row == self.cursor.at, area);
            let id = rows.id(row).to_owned();
            let select = move |app: &mut App| {
                let mut view = app.views.get::<V>();
                (view.browser().chosen, view.browser().is_in_page) = (Some(id.clone()), false);
            };
            canvas.on_click(area, Click::Select(Rc::new(select), V::OPEN));
        }
        if rows.count() > inside.height.into() {
            canvas.footnote(&format!("{} of {}", self.cursor.at + 1, rows.count()), Role::Muted, panel);
        }
    }

    /// `read` gives a record's page from what was there at `revision`.
    pub fn draw_page(
        &mut self,
        canvas: &mut Canvas,
        (panel, app): (Rect, &App),
        revision: [u64; 4],
        read: impl FnOnce(&Context, &str) -> Result<String> + Send + 'static,
    ) {
        let (Some(id), inside) = (self.chosen.clone(), panel.inner(Margin::new(2, 1))) else { return };
        let Some(answer) = self.page.ask(app, (id, revision), |cx, (id, _)| read(cx, id)) else { return };
        if self.laid_out.as_ref().is_none_or(|(was, width)| !Arc::ptr_eq(was, &answer) || *width != inside.width) {
            if self.laid_out.as_ref().is_some_and(|(was, _)| was.question.0 != answer.question.0) {
                self.scroll = 0;
            }
            self.lines = markdown::lay_out(&text::clip(&answer.value, PAGE_BYTES), inside.width, canvas.theme, false);
            self.laid_out = Some((answer.clone(), inside.width));
        }
        self.height = inside.height.into();
        self.turn(0);
        canvas.lines(self.lines[self.scroll..].iter().take(self.height).cloned(), inside);
        if self.scroll + self.height < self.lines.len() {
            canvas.footnote(if self.is_in_page { "↓ more" } else { "↓ more: tab" }, Role::Muted, panel);
        }
        canvas.fault(answer.fault.as_ref(), panel);
    }

    /// Returns a move across, which is the view's to make sense of.
    pub fn steer(&mut self, motion: Motion, rows: &impl Rows) -> Option<isize> {
        match motion {
            Motion::NextPanel => self.is_in_page ^= true,
            Motion::Across(by) if self.is_in_page => self.is_in_page = by > 0,
            Motion::Across(by) => return Some(by),
            _ if self.is_in_page => self.turn(motion.distance(self.height)),
            _ => {
                self.find(rows);
                self.cursor.steer(motion, rows.count());
                self.chosen = (rows.count() > 0).then(|| rows.id(self.cursor.at).into());
            }
        }
        None
    }

    pub fn focus_page(&mut self) {
        self.is_in_page = true;
    }

    /// For a list that has been asked for anew, such as by other words.
    pub fn rewind(&mut self) {
        (self.chosen, self.cursor.at) = (None, 0);
    }

    /// Keeps only its place.
    pub fn hide(&mut self) {
        *self = Self { cursor: self.cursor, chosen: self.chosen.take(), ..Self::default() };
    }

    fn turn(&mut self, lines: isize) {
        self.scroll = self.scroll.saturating_add_signed(lines).min(self.lines.len().saturating_sub(self.height));
    }

    fn find(&mut self, rows: &impl Rows) {
        let new = self.awaits.and_then(|since| (0..rows.count()).find(|&row| rows.created(row) > since));
        self.awaits.take_if(|_| new.is_some());
        let is_chosen = |&row: &usize| row < rows.count() && self.chosen.as_deref() == Some(rows.id(row));
        let kept = || [self.cursor.at].into_iter().chain(0..rows.count()).find(is_chosen);
        self.cursor.at = new.or_else(kept).unwrap_or(self.cursor.at).min(rows.count().saturating_sub(1));
        self.chosen = (rows.count() > 0).then(|| rows.id(self.cursor.at).into());
    }
}
