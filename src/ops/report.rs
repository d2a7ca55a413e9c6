//! Reports on the work done for a task.

use clap::Args;

use super::comment::Among;
use super::memory::Memory;
use super::task::OnTask;
use super::{Context, Operation, Unasked, consolidate};
use crate::model::memory::note::{Outcome, Report};
use crate::model::memory::task::Task;
use crate::model::{Failure, Result, memory};

/// Report on the work done for a task. Consolidation makes decisions and tasks of what it lists
#[derive(Args, Default)]
pub struct Create {
    #[command(flatten)]
    pub task: OnTask,
    /// What was done, and how it was checked; `-` reads standard input
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    /// How far the work got
    #[arg(long, default_value_t, ignore_case = true)]
    pub status: Outcome,
    /// A choice that should outlast the task. This and those below may be given several times
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub decision: Vec<String>,
    /// Something relied on and not checked
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub assumption: Vec<String>,
    /// An alternative, and why it lost
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub tradeoff: Vec<String>,
    /// Work that turned up and was left
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub gap: Vec<String>,
    /// Something that may clash with the work of others
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub conflict: Vec<String>,
}

impl Operation for Create {
    const NAME: &'static str = "report create";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Report;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.text.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Report> {
        let (memory, id) = self.task.find(cx)?;
        let (task, text) = (memory.shelf::<Task>().get(&id)?, self.text.unwrap_or_default().trim().into());
        let [decisions, assumptions, tradeoffs, gaps, conflicts] =
            [self.decision, self.assumption, self.tradeoff, self.gap, self.conflict].map(memory::distinct);
        let report = Report {
            id: memory.shelf::<Report>().new_id(),
            task: id,
            status: self.status,
            text,
            decisions,
            assumptions,
            tradeoffs,
            gaps,
            conflicts,
            consolidated: false,
            created: memory.actor()?.stamp,
        };
        if report.body().is_empty() {
            return Err(Failure::invalid("the report is empty", "give its text, or --decision, --gap and the like"));
        }
        memory.shelf().create(&report)?;
        memory.tell_of_task(&task, "reported", &report.created);
        cx.or_warn(consolidate::schedule(cx, &memory.project));
        Ok(report)
    }
}

/// Print reports, oldest first
#[derive(Args, Default)]
pub struct View {
    #[command(flatten)]
    pub among: Among,
    /// Only those whose work got so far
    #[arg(long, ignore_case = true)]
    pub status: Option<Outcome>,
}

impl Operation for View {
    const NAME: &'static str = "report view";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Report>;

    fn run(self, cx: &Context) -> Result<Vec<Report>> {
        let mut reports = self.among.find::<Report>(&Memory::open(cx, &self.among.within)?)?;
        reports.retain(|report| self.status.is_none_or(|status| status == report.status));
        Ok(reports)
    }
}
