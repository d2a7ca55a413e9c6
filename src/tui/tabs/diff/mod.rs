//! A feature's change: its files, and the lines of one of them.

mod decisions;
mod files;
mod ink;
mod sheet;
mod words;

use std::sync::Arc;

use ratatui::layout::{Constraint, Layout, Rect};

use self::sheet::{Page, Sheet};
use super::Tab;
use crate::model::diff::FileChange;
use crate::model::memory::decision::Standing;
use crate::model::review::{Review, Spot};
use crate::model::text;
use crate::ops::review::{self, Comparison};
use crate::runtime::watcher::Change;
use crate::store::Project;
use crate::tui::actions::review::{COMMENT, NEXT_FILE, RANGE, SEEN, SEND, SINCE, SPLIT};
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, cells};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::list::Target;
use crate::tui::query::{Answer, Query};

pub const TITLE: &str = "Diff";
/// From this width the files go beside the lines.
const ROOMY: u16 = 110;

/// A project, and the name of one of its features.
pub type Whose = (Project, String);

#[derive(Clone, PartialEq)]
pub struct Question {
    pub whose: Whose,
    since_review: bool,
    /// No event tells of an edit in a worktree, so it is looked at again whenever there is a sign of one.
    signs: String,
}

#[derive(Default)]
pub struct Diff {
    comparison: Query<Question, Comparison>,
    review: Query<(Whose, u64), Review>,
    decisions: Query<(Whose, u64), Vec<Standing>>,
    page: Query<(Project, FileChange), Page>,
    /// What is on screen, which is what keys act on.
    pub shown: Option<Arc<Answer<Question, Comparison>>>,
    /// The selected file. By its path, so that it stays selected as others come and go.
    path: String,
    files: Cursor,
    pub sheet: Sheet,
    pub since_review: bool,
    /// How often it has been brought on screen or asked to look again.
    pub visits: u64,
}

pub fn open() -> Diff {
    Diff::default()
}

impl Diff {
    pub fn file(&self) -> Option<&FileChange> {
        self.shown.as_ref()?.value.files.get(self.files.at)
    }

    pub fn review(&self) -> Option<Review> {
        let whose = &self.shown.as_ref()?.question.whose;
        Some(self.review.latest().filter(|answer| answer.question.0 == *whose)?.value.clone())
    }

    /// Those made on the feature that is on show.
    pub fn decisions(&self) -> Vec<Standing> {
        let is_its = |answer: &Arc<Answer<(Whose, u64), _>>| {
            self.shown.as_ref().is_some_and(|shown| shown.question.whose == answer.question.0)
        };
        self.decisions.latest().filter(is_its).map_or_default(|answer| answer.value.clone())
    }

    /// The lines that are selected.
    pub fn spot(&self) -> Option<Spot> {
        Some(Spot::of(&self.file()?.path, &self.sheet.selection(&self.current_page()?.value)))
    }

    /// False if there is no file in that direction.
    pub fn turn(&mut self, by: isize) -> bool {
        self.files.at.checked_add_signed(by).is_some_and(|place| self.select(place))
    }

    fn select(&mut self, place: usize) -> bool {
        let Some(file) = self.shown.as_ref().and_then(|shown| shown.value.files.get(place)) else { return false };
        if file.path != self.path {
            self.sheet.rewind();
        }
        (self.files.at, self.path) = (place, file.path.clone());
        true
    }

    /// While a file that has changed again is being read, its page from before.
    fn current_page(&self) -> Option<Arc<Answer<(Project, FileChange), Page>>> {
        self.page.latest().filter(|page| page.question.1.path == self.path)
    }

    fn compare(&mut self, target: Target, app: &App) {
        let whose = (Project::of(target.project), target.scope.name.clone());
        let revisions = [Change::Refs, Change::Transcript].map(|change| app.revision(change));
        let turns: Vec<_> = target.scope.agents.iter().map(|agent| agent.since).collect();
        let signs = format!("{:?}", (revisions, turns, self.visits, &target.scope.base));
        let question = Question { whose: whose.clone(), since_review: self.since_review, signs };
        let answer = self.comparison.ask(app, question, |_, Question { whose: (project, name), since_review, .. }| {
            review::compare(project, &project.scopes().get(name)?, *since_review)
        });
        self.review.ask(app, (whose.clone(), app.revision(Change::Landing)), |_, ((project, name), _)| {
            project.landing().review(&project.scopes().get(name)?)
        });
        self.decisions.ask(app, (whose.clone(), app.revision(Change::Memory)), decisions::read);
        if self.shown.as_ref().is_some_and(|shown| shown.question.whose != whose) {
            (self.path, self.files, self.page) = Default::default();
        }
        self.shown = answer.filter(|answer| answer.question.whose == whose);
        let files = self.shown.as_ref().map_or(&[][..], |shown| &shown.value.files);
        let place = files.iter().position(|file| file.path == self.path);
        self.select(place.unwrap_or(self.files.at.min(files.len().saturating_sub(1))));
    }

    fn draw_chips(&self, canvas: &mut Canvas, panel: Rect, review: &Review) {
        let send = match review.comments.len() {
            0 => "reviewed".into(),
            some => format!("send {}", text::count(some, "comment")),
        };
        let chips = [
            (&COMMENT, "comment"),
            (&SEND, &send),
            (&SEEN, "seen"),
            (&NEXT_FILE, "file"),
            (&SINCE, if self.since_review { "whole change" } else { "since review" }),
            (&SPLIT, if self.sheet.wants_split { "unified" } else { "side by side" }),
            (&RANGE, "range"),
        ];
        canvas.chips(chips.map(|(action, word)| Chip::of_action(action, word, canvas.look)), canvas::lower_edge(panel));
    }
}

impl Tab for Diff {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, panel: Rect, target: Target, app: &App) {
        if target.is_main() {
            self.shown = None;
            return canvas.invitation("Select a feature to see what it changes.", area);
        }
        self.compare(target, app);
        let Some(shown) = self.shown.clone() else { return canvas.invitation("Comparing…", area) };
        let (all, review) = (&shown.value.files, self.review().unwrap_or_default());
        let is_since = shown.question.since_review && review.reviewed.is_some();
        let base = target.scope.base.as_deref().unwrap_or_default();
        let against = if is_since { "since your last review".into() } else { format!("against {base}") };
        self.draw_chips(canvas, panel, &review);
        let area = decisions::draw(canvas, area, &self.decisions());
        let Some(file) = self.file().cloned() else {
            return canvas.invitation(
                &shown.fault.as_ref().map_or_else(|| format!("No changes {against}."), ToString::to_string),
                area,
            );
        };
        let halves = if area.width >= ROOMY {
            Layout::horizontal([Constraint::Length((area.width / 4).min(52)), Constraint::Fill(1)]).spacing(2)
        } else {
            Layout::vertical([Constraint::Length(cells(all.len()).min(area.height / 5).max(1)), Constraint::Fill(1)])
        };
        let [top, body] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let [list, lines] = body.layout(&halves);
        files::draw_totals(canvas, top, all, &review, &against);
        files::draw(canvas, list, (all, &review), &mut self.files);

        self.page.ask(app, (shown.question.whose.0.clone(), file.clone()), |_, (project, file)| {
            review::patch_of(project, file).map(Page::new)
        });
        let [heading, lines] = lines.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        files::draw_heading(canvas, heading, &file);
        if let Some(page) = self.current_page() {
            let comments: Vec<_> = review.comments.iter().filter(|comment| comment.spot.path == file.path).collect();
            self.sheet.draw(canvas, lines, &page, &comments, app);
            canvas.fault(page.fault.as_ref(), panel);
        }
    }

    fn steer(&mut self, motion: Motion) {
        let Some(page) = self.current_page() else { return };
        // A step past either end goes on into the next file.
        if !self.sheet.steer(motion, &page.value)
            && let Motion::Lines(by @ (-1 | 1)) = motion
            && self.turn(by)
            && by < 0
        {
            self.sheet.wind_to_end();
        }
    }

    fn hide(&mut self) {
        (self.visits, self.shown) = (self.visits + 1, None);
        (self.comparison, self.page) = Default::default();
    }
}
