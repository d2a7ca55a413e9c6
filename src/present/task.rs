use std::collections::HashMap;

use super::{Present, lines, local_time, table};
use crate::model::memory::backlog::Progress;
use crate::model::memory::dossier::Dossier;
use crate::model::memory::task::{Card, Priority};
use crate::model::text;
use crate::ops::task::{Changed, Listed, Logged, Planned, Promoted, Ready, Started, Swept};

/// Deeper tasks are indented no further.
const MAX_DEPTH: usize = 12;
const NEXT_SHOWN: usize = 20;

fn row(card: &Card, depth: usize, remarks: impl IntoIterator<Item = Option<String>>) -> [String; 4] {
    let priority = (card.priority != Priority::Medium).then(|| card.priority.to_string());
    let remarks: Vec<_> = [priority].into_iter().chain(remarks).flatten().collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!("  [{}]", remarks.join(", ")) };
    let title =
        format!("{}{}{remarks}", "  ".repeat(depth.min(MAX_DEPTH)), card.title.lines().next().unwrap_or_default());
    [card.id.clone(), card.kind.to_string(), card.status.to_string(), title]
}

pub(super) fn tree(tasks: &[Listed], if_empty: &str) -> String {
    let of = |Listed { card, waits_for, progress, depth }: &Listed| {
        let remarks = [
            progress.map(|Progress { done, all }| format!("{done}/{all}")),
            card.holder(),
            (!waits_for.is_empty()).then(|| format!("after {}", text::some_of(waits_for))),
        ];
        row(card, *depth, remarks)
    };
    table(tasks.iter().map(of), if_empty)
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        tree(self, "No tasks to show. `pm task add TITLE` adds one, and --all shows closed ones too.")
    }
}

impl Present for Ready {
    fn present(&self) -> String {
        let shown = tree(&self.0[..self.0.len().min(NEXT_SHOWN)], "No task is ready to be started.");
        let more = self
            .0
            .len()
            .checked_sub(NEXT_SHOWN + 1)
            .map(|more| format!("{} more are ready; --json lists all.", more + 1));
        lines([shown].into_iter().chain(more))
    }
}

impl Present for Changed {
    fn present(&self) -> String {
        lines([table([row(&self.card, 0, [self.card.holder()])], "")].into_iter().chain(self.remark.clone()))
    }
}

impl Present for Dossier {
    fn present(&self) -> String {
        self.markdown()
    }
}

impl Present for Started {
    fn present(&self) -> String {
        format!("{}\nWhen it is finished: pm task done {} --note 'what was done'", self.0.brief(), self.0.task.id)
    }
}

impl Present for Promoted {
    fn present(&self) -> String {
        let story = self.story.as_ref().map(|story| format!(" The work goes on in its story {}.", story.id));
        format!(
            "{0} is now an epic.{1} Add to it with `pm task add TITLE --parent {0}`.",
            self.epic.id,
            story.unwrap_or_default()
        )
    }
}

impl Present for Vec<Planned> {
    fn present(&self) -> String {
        let mut depths = HashMap::new();
        let rows = self.iter().map(|Planned { key, card, .. }| {
            let depth = card.parent.as_ref().and_then(|parent| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.insert(card.id.clone(), depth);
            row(
                card,
                depth,
                [key.clone(), (!card.depends_on.is_empty()).then(|| format!("after {}", card.depends_on.join(", ")))],
            )
        });
        let verb = if self.iter().any(|planned| planned.is_dry_run) { "Would create" } else { "Created" };
        format!("{}\n{verb} {}.", table(rows, ""), text::count(self.len(), "task"))
    }
}

impl Present for Vec<Logged> {
    fn present(&self) -> String {
        let row = |Logged { task, title, event }: &Logged| {
            let what = format!("{} {}", event.stamp.who(), text::summary(&event.what()));
            [local_time(event.stamp.at), task.clone(), text::fit(&text::summary(title), 40), what.trim().into()]
        };
        table(self.iter().map(row), "Nothing has happened to any task.")
    }
}

impl Present for Vec<Swept> {
    fn present(&self) -> String {
        let rows = table(self.iter().map(|swept| row(&swept.card, 0, [Some(swept.why.clone())])), "Nothing to sweep.");
        lines(
            [rows].into_iter().chain(self.iter().any(|swept| swept.is_dry_run).then(|| "Nothing was changed.".into())),
        )
    }
}
