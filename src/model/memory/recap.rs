//! Where a project stands, in few enough words to start every conversation with.

use serde::Serialize;

use super::backlog::Backlog;
use super::decision::Standing;
use super::dossier::Page;
use super::one_line;
use super::task::{Card, Status};
use crate::model::text;

/// No recap is longer, however much the project holds.
pub const MAX_BYTES: usize = 4000;
pub const DECISIONS: usize = 5;
const ACTIVE: usize = 8;
const NEXT: usize = 5;
const FINISHED: usize = 3;
const LINE_BYTES: usize = 130;
const GIST_BYTES: usize = 240;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Recap {
    pub project: String,
    pub code: Option<String>,
    pub description: Option<String>,
    pub counts: Counts,
    /// The caller's own first.
    pub active: Vec<Card>,
    pub next: Vec<Card>,
    pub finished: Vec<Card>,
    pub decisions: Vec<Gist>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub open: usize,
    pub active: usize,
    pub ready: usize,
    pub triage: usize,
    pub decisions: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Gist {
    pub id: String,
    pub title: String,
    pub gist: String,
}

impl From<&Standing> for Gist {
    fn from(standing: &Standing) -> Self {
        let (id, title) = (standing.decision.id.clone(), standing.decision.title.clone());
        Self { id, title, gist: standing.gist(GIST_BYTES) }
    }
}

impl Recap {
    /// Its part about tasks.
    pub fn of(backlog: &Backlog, scope: Option<&str>, is_own: impl Fn(&Card) -> bool) -> Self {
        let work = |wanted: fn(Status) -> bool| {
            let is_work = |card: &&Card| !card.kind.is_group() || !card.features.is_empty();
            backlog.cards().iter().filter(is_work).filter(move |card| wanted(card.status))
        };
        let newest = |wanted, count| {
            let mut cards: Vec<_> = work(wanted).collect();
            cards.sort_by_key(|card| std::cmp::Reverse((is_own(card), card.updated)));
            cards.into_iter().take(count).cloned().collect()
        };
        let next = backlog.next_in(scope);
        Self {
            counts: Counts {
                open: work(Status::is_open).count(),
                active: work(Status::is_begun).count(),
                ready: next.len(),
                triage: work(|status| status == Status::Triage).count(),
                decisions: 0,
            },
            active: newest(Status::is_begun, ACTIVE),
            next: next.into_iter().take(NEXT).map(|place| backlog.cards()[place].clone()).collect(),
            finished: newest(|status| status == Status::Done, FINISHED),
            ..Self::default()
        }
    }

    pub fn markdown(&self) -> String {
        let Counts { open, active, ready, triage, decisions } = self.counts;
        let line = |line: String| text::clip(&one_line(text::head(&line, 4 * LINE_BYTES)), LINE_BYTES);
        let code = self.code.as_ref().map_or_default(|code| format!(" ({code})"));
        let mut page = Page::titled(&line(format!("{}{code}", self.project)));
        page.paragraph(&text::clip(&one_line(self.description.as_deref().unwrap_or_default()), 2 * LINE_BYTES));
        page.paragraph(&format!(
            "{} ({active} under way, {ready} ready, {triage} to triage) and {}.",
            text::count(open, "open task"),
            text::count(decisions, "decision")
        ));
        let held = |card: &Card| card.holder().map_or_default(|holder| format!(", {}", text::clip(&holder, 40)));
        let under_way = |card: &Card| line(format!("{} ({}{}) {}", card.id, card.status, held(card), card.title));
        page.list("Under way", self.active.iter().map(under_way));
        page.list("Next", self.next.iter().map(|card| line(format!("{} ({}) {}", card.id, card.priority, card.title))));
        page.list("Just done", self.finished.iter().map(|card| line(format!("{} {}", card.id, card.title))));
        page.list("Recent decisions", self.decisions.iter().map(|decision| &decision.gist));
        text::clip(&page.text, MAX_BYTES - 1)
    }
}
