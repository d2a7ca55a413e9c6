//! One project's decisions, the latest or the best match first, beside the whole of the one that is selected.

mod keys;

use std::sync::Arc;

use clap::ValueEnum;
use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Kind, View};
use crate::model::memory::decision::{Card, Status};
use crate::model::{Result, text};
use crate::ops::Context;
use crate::ops::decision::{Recall, Why};
use crate::ops::memory::Memory;
use crate::store::Project;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::browser::{self, Browser, Browsing, Rows};
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Motion;
use crate::tui::query::{Answer, Query};
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{self, cell};

const TITLE: &str = "Decisions";
pub const VIEW: Kind = Kind { title: TITLE, open: super::open::<Decisions>, shows_rows: false, actions: keys::ACTIONS };

const STATUS_COLUMNS: usize = 13;
const DAY_COLUMNS: usize = 11;

type Question = (Project, Why, [u64; 4]);

#[derive(Default)]
pub struct Decisions {
    browser: Browser,
    query: Query<Question, Vec<Card>>,
    /// What is on screen, which is what keys act on.
    shown: Option<Arc<Answer<Question, Vec<Card>>>>,
    only: Option<Status>,
}

fn read(cx: &Context, (project, why, _): &Question) -> Result<Vec<Card>> {
    let memory = Memory::of(cx, project)?;
    let recall = why.recall(&memory)?;
    Ok(why
        .select(&memory, &recall)?
        .into_iter()
        .map(|card| Card { status: recall.status(card), ..card.clone() })
        .collect())
}

impl Decisions {
    fn show_next_status(&mut self) {
        self.only = Status::value_variants().iter().copied().find(|status| Some(*status) > self.only);
    }
}

impl Rows for Vec<Card> {
    fn count(&self) -> usize {
        self.len()
    }

    fn id(&self, row: usize) -> &str {
        &self[row].id
    }

    fn created(&self, row: usize) -> Timestamp {
        self[row].created
    }

    fn spans(&self, row: usize, width: usize, canvas: &Canvas) -> Vec<Span<'static>> {
        let (card, theme) = (&self[row], canvas.theme);
        let feature =
            card.feature.as_ref().map(|feature| format!(" {} ", text::fit(&text::summary(&feature.name), 18)));
        let feature = Span::styled(feature.unwrap_or_else(|| " ".into()), theme[Role::Tool]);
        let room = width.saturating_sub(STATUS_COLUMNS + DAY_COLUMNS + feature.width());
        vec![
            parts::sign(&canvas.look.glyphs.of_decision(card.status), STATUS_COLUMNS, theme),
            cell(&card.title, room, theme[if card.status.holds() { Role::Base } else { Role::Muted }]),
            feature,
            cell(&card.created.strftime("%F").to_string(), DAY_COLUMNS, theme[Role::Muted]),
        ]
    }
}

impl Browsing for Decisions {
    const OPEN: &'static Action = &keys::EDIT;

    fn browser(&mut self) -> &mut Browser {
        &mut self.browser
    }
}

impl View for Decisions {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let (project, only) = (browser::project(app), self.only.map_or("all".into(), |status| status.to_string()));
        let title = project.as_ref().map_or(TITLE.into(), |project| format!("{TITLE} of {} · {only}", project.name));
        let [list, page] = self.browser.frame::<Self>(canvas, area, [&title, "Decision"]);
        let Some(project) = project else { return };
        let why =
            Why { text: Some(app.list.filter.clone()), status: self.only.into_iter().collect(), ..Why::default() };
        let answer = self.query.ask(app, (project.clone(), why, browser::revision(app)), read);
        let before = std::mem::replace(&mut self.shown, answer.filter(|answer| answer.question.0 == project));
        let Some(shown) = self.shown.clone() else { return };
        if before.is_some_and(|before| before.question.1 != shown.question.1) {
            self.browser.rewind();
        }
        let if_empty = match (&*app.list.filter, self.only) {
            ("", None) => format!(
                "No decisions yet. Agents record theirs with `pm decide`. Press {} to record one.",
                app.look.keys.first(&keys::NEW)
            ),
            _ => "No decision fits that.".into(),
        };
        self.browser.draw_rows::<Self>(canvas, list, &shown.value, &if_empty);
        canvas.fault(shown.fault.as_ref(), list);
        self.browser.draw_page(canvas, (page, app), shown.question.2, move |cx, id| {
            Recall::of(&Memory::of(cx, &project)?, &[])?.get(id).map(|standing| standing.markdown())
        });
    }

    fn steer(&mut self, motion: Motion, _: &mut App) {
        if self.shown.clone().and_then(|shown| self.browser.steer(motion, &shown.value)) > Some(0) {
            self.browser.focus_page();
        }
    }

    fn hide(&mut self) {
        self.browser.hide();
        (self.query, self.shown) = Default::default();
    }
}
