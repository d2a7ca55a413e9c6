//! All that is known of a task, and how it reads: in full for `pm task show`, or as a team's brief.

use serde::Serialize;

use super::backlog::Progress;
use super::decision::Standing;
use super::holding::Holding;
use super::note::{Audience, Comment, Report};
use super::task::{Card, Task};
use crate::model::conduct::Tally;
use crate::model::text;

/// A brief has the latest few of each list, and the start of each long text.
const BRIEF_ITEMS: usize = 12;
const BRIEF_ITEM_BYTES: usize = 2000;
const BRIEF_DESCRIPTION_BYTES: usize = 64 << 10;
const GIST_BYTES: usize = 900;
const LISTED_TASKS: usize = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Dossier {
    #[serde(flatten)]
    pub task: Task,
    /// The tasks that it is part of, the nearest first.
    pub ancestors: Vec<Card>,
    pub children: Vec<Card>,
    pub progress: Progress,
    /// What the agent that has claimed it has edited for it, on this machine.
    pub edited: Option<Tally>,
    /// What it or an ancestor depends on.
    pub dependencies: Vec<Card>,
    pub dependants: Vec<Card>,
    pub waits_for: Vec<String>,
    /// On it, and on its ancestors.
    pub comments: Vec<Comment>,
    pub reports: Vec<Report>,
    /// Made for it, or on one of its features.
    pub decisions: Vec<Standing>,
    /// Others that hold, and are about its ancestors, its dependencies or the same things.
    pub related_decisions: Vec<Standing>,
}

impl Dossier {
    pub fn markdown(&self) -> String {
        let mut page = self.opening(&self.task.description);
        page.list("Holds up", self.dependants.iter().take(LISTED_TASKS).map(line));
        page.list("Features", self.task.features.iter().map(trail));
        page.list("Decisions", self.decisions.iter().map(|decision| decision.gist(GIST_BYTES)));
        page.list("Related decisions", self.related_decisions.iter().map(|decision| decision.gist(GIST_BYTES)));
        page.list("Comments", self.comments.iter().map(|comment| self.said(comment)));
        page.list("Reports", self.reports.iter().map(|report| format!("{}\n{}", report.heading(), report.body())));
        page.list("History", self.task.history().map(|event| format!("{} {}", event.stamp.byline(), event.what())));
        page.text
    }

    /// What someone who takes it up has to know.
    pub fn brief(&self) -> String {
        let mut page = self.opening(&text::clip(&self.task.description, BRIEF_DESCRIPTION_BYTES));
        let decisions = self.related_decisions.iter().chain(&self.decisions).filter(|one| one.decision.status.holds());
        page.list("Decisions that hold", latest(decisions.map(|decision| decision.gist(GIST_BYTES))));
        page.list("Comments", latest(self.comments_for_agents().map(|comment| self.said(comment))));
        let notes = self.task.log.iter().filter(|event| event.note.is_some()).map(|event| event.what());
        page.list("Earlier attempts", latest(notes.chain(self.reports.iter().map(Report::body))));
        page.text
    }

    pub fn comments_for_agents(&self) -> impl Iterator<Item = &Comment> {
        self.comments.iter().filter(|comment| comment.audience == Audience::Agent)
    }

    fn opening(&self, description: &str) -> Page {
        let (task, Progress { done, all }) = (&self.task, self.progress);
        let mut page = Page::titled(&task.title);
        page.facts([
            Some(format!("{} {}", task.kind, task.id)),
            Some(task.status.to_string()),
            task.live_claim().map(|claim| format!("claimed by {}", claim.by)),
            self.edited.as_ref().map(Tally::to_string),
            Some(format!("{} priority", task.priority)),
            task.points.map(|points| text::count(points.into(), "point")),
            (all > 0).then(|| format!("{done} of {all} done")),
            (task.failures > 0).then(|| format!("{} of {} attempts failed", task.failures, task.attempts_allowed())),
            task.needs_review.then(|| "needs a review".into()),
            (!task.aliases.is_empty()).then(|| format!("also {}", task.aliases.join(", "))),
        ]);
        page.paragraph(description);
        page.list("Acceptance criteria", &task.criteria);
        page.list("Expected files", &task.files);
        page.list("Part of", self.ancestors.iter().take(LISTED_TASKS).map(line));
        let more = self.children.len().checked_sub(LISTED_TASKS + 1).map(|more| format!("and {} more", more + 1));
        page.list("Tasks in it", self.children.iter().take(LISTED_TASKS).map(line).chain(more));
        let is_lost = |id: &&String| self.dependencies.iter().all(|card| card.id != **id);
        let lost = task.depends_on.iter().filter(is_lost).map(|id| {
            format!("{id} ({})", if self.waits_for.contains(id) { "its file cannot be read" } else { "no such task" })
        });
        page.list("Depends on", self.dependencies.iter().map(line).chain(lost));
        page
    }

    fn said(&self, comment: &Comment) -> String {
        let place = if comment.task == self.task.id { String::new() } else { format!(", on {}", comment.task) };
        format!("{}{place}\n{}", comment.heading(), comment.text)
    }
}

fn line(card: &Card) -> String {
    format!("{} ({}) {}", card.id, card.status, text::summary(&card.title))
}

fn trail(holding: &Holding) -> String {
    let parts = [
        holding.brief.as_ref().map(|brief| format!("\nBrief: {}", brief.trim())),
        holding.checks.map(|verdict| format!("\nIts checks {verdict}.")),
        holding.pull_request.as_ref().map(|url| format!("\nPull request: {url}")),
        holding.summary.as_ref().map(|summary| format!("\nSummary: {}", summary.trim())),
    ];
    format!("{}: {}{}", holding.name, holding.standing(), parts.into_iter().flatten().collect::<String>())
}

fn latest(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.map(|item| text::clip(&item, BRIEF_ITEM_BYTES)).collect();
    items.split_off(items.len().saturating_sub(BRIEF_ITEMS))
}

/// Markdown that also reads well as plain text. An empty part is left out with its heading.
#[derive(Default)]
pub struct Page {
    pub text: String,
}

impl Page {
    pub fn titled(title: &str) -> Self {
        Self { text: format!("# {}\n", super::one_line(title)) }
    }

    pub fn facts(&mut self, facts: impl IntoIterator<Item = Option<String>>) {
        self.paragraph(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    }

    pub fn paragraph(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.text += &format!("{}{}\n", if self.text.is_empty() { "" } else { "\n" }, text.trim_end());
        }
    }

    pub fn section(&mut self, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            self.paragraph(&format!("## {heading}\n{text}"));
        }
    }

    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = impl AsRef<str>>) {
        let items = items.into_iter().map(|item| format!("- {}\n", item.as_ref().trim().replace('\n', "\n  ")));
        self.section(heading, &items.collect::<String>());
    }
}
