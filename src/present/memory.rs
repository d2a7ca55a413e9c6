use super::{Present, lines, table, task};
use crate::model::memory::decision::{Standing, Status};
use crate::model::memory::note::{Comment, Report};
use crate::model::memory::one_line;
use crate::model::memory::recap::Recap;
use crate::model::text;
use crate::ops::consolidate::{Consolidated, Outcome, Routed};
use crate::ops::decision::{Answer, Decided};
use crate::ops::docs::{Category, Content, Read};
use crate::ops::import::{Imported, Unmapped};
use crate::ops::memory::Removed;

const EXCERPT_BYTES: usize = 400;

impl Present for Removed {
    fn present(&self) -> String {
        format!("Removed {}. `pm undo {}` takes this back.", self.what, self.undo)
    }
}

impl Present for Decided {
    fn present(&self) -> String {
        let task = self.0.task.as_ref().map_or_default(|task| format!(", for task {task}"));
        format!("{}  {} ({}{task})", self.0.id, self.0.title, self.0.status)
    }
}

impl Present for Standing {
    fn present(&self) -> String {
        self.markdown()
    }
}

impl Present for Answer {
    fn present(&self) -> String {
        if self.decisions.is_empty() {
            return "No decision fits that. `pm decide` records one.".into();
        }
        let of = |standing: &Standing| if self.is_full { standing.markdown() } else { excerpt(standing) };
        let more = (self.left_out > 0).then(|| format!("{} more; raise --limit to see them.", self.left_out));
        lines(self.decisions.iter().map(of).chain(more))
    }
}

fn excerpt(Standing { decision, superseded_by }: &Standing) -> String {
    let status = if decision.status == Status::Accepted { String::new() } else { format!(" ({})", decision.status) };
    let successor = superseded_by.as_ref().map_or_default(|next| format!("{} {}", next.id, next.title));
    let why = if decision.reasoning.is_empty() { &decision.context } else { &decision.reasoning };
    let task = decision.task.as_ref().map_or_default(|task| format!(", for task {task}"));
    let parts = [
        ("Superseded by: ", &successor),
        ("Why: ", why),
        ("Do: ", &decision.action),
        ("", &(decision.created.byline() + &task)),
    ];
    let details = parts.into_iter().filter(|(_, part)| !part.is_empty());
    let details = details.map(|(lead, part)| format!("    {lead}{}\n", text::clip(&one_line(part), EXCERPT_BYTES)));
    format!("{}  {}{status}\n{}", decision.id, one_line(&decision.title), details.collect::<String>())
}

impl Present for Recap {
    fn present(&self) -> String {
        self.markdown()
    }
}

impl Present for Comment {
    fn present(&self) -> String {
        format!("Left the comment {} on task {}.", self.id, self.task)
    }
}

impl Present for Report {
    fn present(&self) -> String {
        format!("Filed the report {} on task {}.", self.id, self.task)
    }
}

fn note(task: &str, heading: &str, body: &str) -> [String; 1] {
    [format!("{task}  {heading}\n{}", textwrap::indent(body, "    "))]
}

impl Present for Vec<Comment> {
    fn present(&self) -> String {
        table(self.iter().map(|comment| note(&comment.task, &comment.heading(), &comment.text)), "No comments to show.")
    }
}

impl Present for Vec<Report> {
    fn present(&self) -> String {
        table(self.iter().map(|report| note(&report.task, &report.heading(), &report.body())), "No reports to show.")
    }
}

impl Present for Read {
    fn present(&self) -> String {
        let row = |Category { name, description, content }: &Category| {
            let size = match content {
                Content::Tasks { tasks } => text::count(tasks.len(), "open task"),
                Content::File { text, .. } => text::count(text.lines().count(), "line"),
            };
            [name.clone(), size, text::summary(description)]
        };
        match self {
            Self::Categories(all) => table(all.iter().map(row), ""),
            Self::One(Category { content: Content::Tasks { tasks }, .. }) => task::tree(tasks, "Nothing is open."),
            Self::One(Category { content: Content::File { path, text }, .. }) if text.trim().is_empty() => {
                format!("Nothing is in {} yet.", path.display())
            }
            Self::One(Category { content: Content::File { text, .. }, .. }) => text.clone(),
        }
    }
}

impl Present for Consolidated {
    fn present(&self) -> String {
        if self.reports + self.comments == 0 {
            return "Nothing is new since the last consolidation.".into();
        }
        let taken = format!(
            "{} {} and {}: {}, of which {} repeated another.{}",
            if self.is_dry_run { "Would consolidate" } else { "Consolidated" },
            text::count(self.reports, "report"),
            text::count(self.comments, "comment"),
            text::count(self.findings, "finding"),
            self.duplicates,
            match self.reports_left {
                0 => String::new(),
                left => format!(" That leaves {} for the next run.", text::count(left, "report")),
            }
        );
        let row = |Routed { outcome, record, id, title, .. }: &Routed| {
            let what = match outcome {
                Outcome::Proposed => "proposed decision".into(),
                Outcome::Accepted => "accepted decision".into(),
                Outcome::Filed => "task to triage".into(),
                Outcome::Known => format!("known {record}"),
            };
            [
                what,
                if self.is_dry_run && *outcome != Outcome::Known { String::new() } else { id.clone() },
                title.clone(),
            ]
        };
        lines(
            [taken, table(self.routed.iter().map(row), "None of them calls for a decision or a task.")]
                .into_iter()
                .chain(self.notice.clone()),
        )
    }
}

impl Present for Imported {
    fn present(&self) -> String {
        let counts =
            [(self.tasks, "task"), (self.decisions, "decision"), (self.comments, "comment"), (self.reports, "report")];
        let verb = if self.is_dry_run { "Would import" } else { "Imported" };
        let added =
            format!("{verb} {} from {}.", counts.map(|(count, noun)| text::count(count, noun)).join(", "), self.source);
        let known =
            (self.known > 0).then(|| format!("{} had been imported before.", text::count(self.known, "record")));
        let heading = (!self.unmapped.is_empty()).then(|| "Could not be mapped:".into());
        let unmapped = self.unmapped.iter().map(|Unmapped { what, places }| format!("  {what}: {}", places.join(", ")));
        lines([added].into_iter().chain(known).chain(heading).chain(unmapped))
    }
}
