//! Diffs, comments, checks, conflicts and the queue.

use super::{Present, lines, table};
use crate::model::check::Verdict;
use crate::model::diff::{self, FileChange};
use crate::model::queue::{End, Outcome};
use crate::model::review::Comment;
use crate::model::text;
use crate::ops::checks::{Judged, Logged};
use crate::ops::feat::Updated;
use crate::ops::forecast::Forecasted;
use crate::ops::queue::{Dequeued, Listed, Waited, Waiting};
use crate::ops::review::Diffed;
use crate::ops::review::comment::Sent;

impl Present for Diffed {
    fn present(&self) -> String {
        let files = &self.comparison.files;
        let row = |file: &FileChange| {
            let from = file.from.as_ref().map_or_default(|from| format!("{from} → "));
            [file.how.letter().into(), file.size(), text::visible(&format!("{from}{}", file.path))]
        };
        let size = diff::size(files.iter().map(|file| file.added).sum(), files.iter().map(|file| file.removed).sum());
        match &self.patch {
            Some(patch) => patch.clone(),
            None if files.is_empty() => "No changes.".into(),
            None => lines([table(files.iter().map(row), ""), format!("{}, {size}", text::count(files.len(), "file"))]),
        }
    }
}

impl Present for Vec<Comment> {
    fn present(&self) -> String {
        table(
            self.iter().map(|comment| [comment.spot.label(), text::summary(&comment.text)]),
            "No comments are waiting.",
        )
    }
}

impl Present for Sent {
    fn present(&self) -> String {
        match &self.to {
            Some(to) => {
                format!("Sent {} to {to}@{}, which is now wip.", text::count(self.comments, "comment"), self.name)
            }
            None => format!("There were no comments. {} counts as reviewed up to here.", self.name),
        }
    }
}

impl Present for Judged {
    fn present(&self) -> String {
        let verdict = format!("The checks of {} at {} {}.", self.name, text::short_id(&self.commit), self.verdict);
        let fault = self.fault.iter().flat_map(|fault| [fault.log.clone(), format!("{}.", fault.ending)]);
        lines(
            fault
                .filter(|part| !part.is_empty())
                .chain([verdict])
                .chain(self.told.as_ref().map(|agent| format!("That went back to {agent}."))),
        )
    }

    fn is_success(&self) -> bool {
        self.verdict == Verdict::Passed
    }
}

impl Present for Logged {
    fn present(&self) -> String {
        self.text.clone()
    }
}

impl Present for Vec<Forecasted> {
    fn present(&self) -> String {
        let rows = self.iter().flat_map(|Forecasted { name, conflicts }| {
            conflicts.iter().map(move |conflict| {
                [
                    name.clone(),
                    format!("conflicts with {}", conflict.with),
                    format!("in {}", text::some_of(&conflict.files)),
                ]
            })
        });
        table(rows, "No conflicts.")
    }
}

impl Present for Updated {
    fn present(&self) -> String {
        self.to_string()
    }
}

impl Present for Listed {
    fn present(&self) -> String {
        let row = |Waiting { name, commit, is_landing, .. }: &Waiting| {
            [name.clone(), if *is_landing { "landing" } else { "waiting" }.into(), text::short_id(commit).into()]
        };
        table(self.finished.iter().map(outcome).chain(self.queued.iter().map(row)), "The queue is empty.")
    }
}

impl Present for Waited {
    fn present(&self) -> String {
        table(self.finished.iter().map(outcome), "The queue is empty.")
    }

    fn is_success(&self) -> bool {
        self.finished.iter().all(|outcome| matches!(outcome.end, End::Landed { .. }))
    }
}

impl Present for Dequeued {
    fn present(&self) -> String {
        format!("Took {} out of the queue.", text::some_of(&self.removed))
    }
}

fn outcome(Outcome { name, end, .. }: &Outcome) -> [String; 3] {
    match end {
        End::Landed { base, commit } => {
            [name.clone(), "landed".into(), format!("in {base} as {}", text::short_id(commit))]
        }
        End::SentBack { reason } => {
            [name.clone(), "sent back".into(), reason.split_whitespace().collect::<Vec<_>>().join(" ")]
        }
    }
}
