//! The tree's rows.

use std::collections::HashSet;

use jiff::Timestamp;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{Decided, Question, Sheet};
use crate::model::memory::backlog::{Backlog, Progress};
use crate::model::memory::task::{Card, Kind, Priority};
use crate::model::text;
use crate::tui::browser::Rows;
use crate::tui::canvas::Canvas;
use crate::tui::query::Answer;
use crate::tui::theme::{Role, Theme};
use crate::tui::widgets::parts::{self, cell};

const STATUS_COLUMNS: usize = 10;
const ID_COLUMNS: usize = 9;
const BAR_COLUMNS: usize = 8;
const MAX_DEPTH: usize = 8;
/// In a narrower list the page alone has the id and the decisions.
const WITH_IDS_FROM: usize = 60;

pub struct Tree<'a> {
    tasks: &'a Backlog,
    decided: Option<&'a Decided>,
    /// The place of each row, and whether it is folded.
    rows: Vec<(usize, bool)>,
}

impl<'a> Tree<'a> {
    /// What a search has found is never folded away.
    pub(super) fn of(answer: &'a Answer<Question, Sheet>, folded: &HashSet<String>) -> Self {
        let (Sheet { tasks, shown, .. }, mut hidden_until) = (&answer.value, 0);
        let row = |&place: &usize| {
            let size = (place >= hidden_until).then(|| tasks.node(place).size)?;
            let is_folded = size > 0 && answer.question.words.is_empty() && folded.contains(&tasks.cards()[place].id);
            hidden_until = if is_folded { place + size + 1 } else { 0 };
            Some((place, is_folded))
        };
        Self { tasks, decided: None, rows: shown.iter().filter_map(row).collect() }
    }

    pub(super) fn with(self, decided: Option<&'a Decided>) -> Self {
        Self { decided, ..self }
    }

    fn card(&self, row: usize) -> &Card {
        &self.tasks.cards()[self.rows[row].0]
    }
}

impl Rows for Tree<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn id(&self, row: usize) -> &str {
        &self.card(row).id
    }

    fn created(&self, row: usize) -> Timestamp {
        self.card(row).created
    }

    fn spans(&self, row: usize, width: usize, canvas: &Canvas) -> Vec<Span<'static>> {
        let ((place, is_folded), card, theme) = (self.rows[row], self.card(row), canvas.theme);
        let (node, is_open) = (self.tasks.node(place), card.status.is_open());
        let sign = canvas.look.glyphs.of_task(card.status, !self.tasks.waits_for(place).is_empty());
        let twig = match (node.size, is_folded) {
            (0, _) => "  ",
            (_, true) => "+ ",
            (_, false) => "▾ ",
        };
        let twig = "  ".repeat(node.depth.min(MAX_DEPTH)) + twig;

        let mut marks = Vec::new();
        let mut mark = |text: String, role| marks.push(Span::styled(format!(" {text}"), theme[role]));
        card.holder().into_iter().for_each(|holder| mark(text::fit(&text::summary(&holder), 18), Role::Tool));
        match card.priority {
            Priority::Urgent if is_open => mark("urgent".into(), Role::Urgent),
            Priority::High if is_open => mark("high".into(), Role::Warning),
            Priority::Low if is_open => mark("low".into(), Role::Muted),
            _ => {}
        }
        if card.kind != Kind::Story && node.size == 0 {
            mark(card.kind.to_string(), if card.kind == Kind::Bug && is_open { Role::Broken } else { Role::Muted });
        }
        if let Some(&count) = self.decided.and_then(|decided| decided.get(&card.id)).filter(|_| width >= WITH_IDS_FROM)
        {
            mark(text::count(count, "decision"), Role::Muted);
        }
        marks.extend((node.size > 0).then(|| bar(node.progress, theme)).into_iter().flatten());
        marks.extend(
            (width >= WITH_IDS_FROM)
                .then(|| cell(&card.id, ID_COLUMNS, theme[Role::Muted]))
                .into_iter()
                .flat_map(|id| [Span::raw("  "), id]),
        );

        let room = width.saturating_sub(STATUS_COLUMNS + twig.width() + marks.iter().map(Span::width).sum::<usize>());
        let style = match (is_open, card.kind.is_group()) {
            (false, _) => theme[Role::Muted],
            (true, true) => theme[Role::Base].bold(),
            (true, false) => theme[Role::Base],
        };
        let start = [
            parts::sign(&sign, STATUS_COLUMNS, theme),
            Span::styled(twig, theme[Role::Muted]),
            cell(&card.title, room, style),
        ];
        start.into_iter().chain(marks).collect()
    }
}

/// It is full only when all is done, and empty only when nothing is.
fn bar(Progress { done, all }: Progress, theme: &Theme) -> [Span<'static>; 3] {
    let filled = (done * BAR_COLUMNS).checked_div(all).unwrap_or_default().max(done.min(1));
    [
        Span::styled(format!(" {done}/{all} "), theme[Role::Muted]),
        Span::styled("━".repeat(filled), theme[Role::Done].not_bold()),
        Span::styled("─".repeat(BAR_COLUMNS - filled), theme[Role::Border]),
    ]
}
