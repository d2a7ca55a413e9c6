//! One project's tasks as a tree, beside the trail of the one that is selected.

mod edit;
mod keys;
mod rows;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ratatui::layout::Rect;

use self::rows::Tree;
use super::{Kind, View};
use crate::model::Result;
use crate::model::memory::backlog::Backlog as Tasks;
use crate::model::memory::decision::Decision;
use crate::model::memory::task::Status;
use crate::ops::memory::Memory;
use crate::ops::{Context, task};
use crate::store::Project;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::browser::{self, Browser, Browsing};
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Motion;
use crate::tui::query::{Answer, Query};

const TITLE: &str = "Backlog";
pub const VIEW: Kind = Kind { title: TITLE, open: super::open::<Backlog>, shows_rows: false, actions: keys::ACTIONS };

/// Which tasks are shown, with those above them.
#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
enum Showing {
    #[default]
    Open,
    Ready,
    #[strum(to_string = "under way")]
    UnderWay,
    #[strum(to_string = "to triage")]
    Triage,
    All,
}

#[derive(Clone, PartialEq)]
struct Question {
    project: Project,
    showing: Showing,
    words: String,
    revision: [u64; 4],
}

#[derive(Default)]
struct Sheet {
    tasks: Tasks,
    /// The places of those to show.
    shown: Vec<usize>,
    /// The first of them that has the words looked for.
    first_found: Option<usize>,
}

/// How many decisions were made for a task, by its id.
type Decided = HashMap<String, usize>;

type Shown = Arc<Answer<Question, Sheet>>;

#[derive(Default)]
pub struct Backlog {
    browser: Browser,
    query: Query<Question, Sheet>,
    /// Asked once the tasks are there, so that they do not wait for it.
    decided: Query<(Project, [u64; 4]), Decided>,
    /// What is on screen, which is what keys act on.
    sheet: Option<Shown>,
    showing: Showing,
    folded: HashSet<String>,
}

fn read(cx: &Context, Question { project, showing, words, .. }: &Question) -> Result<Sheet> {
    let memory = Memory::of(cx, project)?;
    let tasks = memory.backlog()?;
    let status = match showing {
        Showing::UnderWay => vec![Status::Doing, Status::Review, Status::Failed],
        Showing::Triage => vec![Status::Triage],
        _ => Vec::new(),
    };
    let search = Some(words.clone()).filter(|words| !words.is_empty());
    let list = task::List { all: *showing == Showing::All, status, search, ..Default::default() };
    let mut wanted = list.select(&memory, &tasks)?;
    if *showing == Showing::Ready {
        let ready: HashSet<_> = tasks.next().into_iter().collect();
        wanted.retain(|place| ready.contains(place));
    }
    let shown = tasks.with_ancestors(|place, _| wanted.binary_search(&place).is_ok());
    Ok(Sheet { tasks, shown, first_found: wanted.first().copied().filter(|_| !words.is_empty()) })
}

fn count_decisions(project: &Project) -> Result<Decided> {
    let (cards, mut decided) = (project.shelf::<Decision>().at_a_glance().survey(&[])?.cards, Decided::new());
    cards.into_iter().filter_map(|made| made.task).for_each(|task| *decided.entry(task).or_default() += 1);
    Ok(decided)
}

impl Backlog {
    /// Left folds a task or goes to its parent. Right unfolds it or goes to its page.
    fn go_across(&mut self, by: isize) -> Option<()> {
        let (tasks, id) = (&self.sheet.as_ref()?.value.tasks, self.browser.chosen.clone()?);
        let node = tasks.node(tasks.place(&id)?);
        if by > 0 && !self.folded.remove(&id) {
            self.browser.focus_page();
        } else if by < 0 && !(node.size > 0 && self.folded.insert(id)) {
            self.browser.chosen = Some(tasks.cards()[node.parent?].id.clone());
        }
        Some(())
    }
}

impl Browsing for Backlog {
    const OPEN: &'static Action = &keys::FOLD;

    fn browser(&mut self) -> &mut Browser {
        &mut self.browser
    }
}

impl View for Backlog {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let project = browser::project(app);
        let title =
            project.as_ref().map_or(TITLE.into(), |project| format!("{TITLE} of {} · {}", project.name, self.showing));
        let [list, page] = self.browser.frame::<Self>(canvas, area, [&title, "Task"]);
        let Some(project) = project else { return };
        let (words, revision) = (app.list.filter.clone(), browser::revision(app));
        let answer =
            self.query.ask(app, Question { project: project.clone(), showing: self.showing, words, revision }, read);
        let before = std::mem::replace(&mut self.sheet, answer.filter(|answer| answer.question.project == project));
        let Some(sheet) = self.sheet.clone() else { return };
        if before.is_some_and(|before| before.question.words != sheet.question.words) {
            let found = sheet.value.first_found.map(|place| sheet.value.tasks.cards()[place].id.clone());
            self.browser.chosen = found.or(self.browser.chosen.take());
        }

        let [add, show] = [&keys::ADD, &keys::SHOW].map(|action| app.look.keys.first(action));
        let if_empty = match sheet.value.tasks.cards() {
            [] => format!("No tasks yet. Press {add} to add one. `pm import` brings in those of another tool."),
            _ => format!("No such tasks. Press {show} to see others."),
        };
        let decided = self.decided.ask(app, (project.clone(), revision), |_, (project, _)| count_decisions(project));
        let tree = Tree::of(&sheet, &self.folded).with(decided.as_ref().map(|answer| &answer.value));
        self.browser.draw_rows::<Self>(canvas, list, &tree, &if_empty);
        canvas.fault(sheet.fault.as_ref(), list);
        self.browser.draw_page(canvas, (page, app), sheet.question.revision, move |cx, id| {
            task::dossier(&Memory::of(cx, &project)?, &sheet.value.tasks, id).map(|dossier| dossier.markdown())
        });
    }

    fn steer(&mut self, motion: Motion, _: &mut App) {
        let Some(sheet) = self.sheet.clone() else { return };
        self.browser.steer(motion, &Tree::of(&sheet, &self.folded)).and_then(|by| self.go_across(by));
    }

    fn hide(&mut self) {
        self.browser.hide();
        (self.query, self.decided, self.sheet) = Default::default();
    }
}
