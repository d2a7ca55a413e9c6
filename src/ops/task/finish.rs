//! The ends of an attempt at a task.

use clap::Args;

use super::{Changed, OnTask, features};
use crate::model::memory::id::Named;
use crate::model::memory::task::{Status, Task};
use crate::model::{Result, text};
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// Close a task, or send it for review. An agent cannot close one that a feature holds: its merge does
#[derive(Args)]
pub struct Done {
    #[command(flatten)]
    pub task: OnTask,
    /// What was done; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
    /// Have it reviewed first
    #[arg(long)]
    pub review: bool,
}

impl Operation for Done {
    const NAME: &'static str = "task done";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.note.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Changed> {
        let (_, task) = self.task.advance(cx, |task, actor, _| task.finish(actor, self.note, self.review))?;
        let remark = task.features.iter().find(|held| held.ending.is_none()).map(|held| match task.status {
            Status::Done => format!("The feature {} is not merged, and stays open.", held.name),
            _ => format!("It closes when {} reaches the main branch.", held.name),
        });
        Ok(Changed { remark, ..task.into() })
    }
}

/// Nothing is done while a task in it is open.
pub(super) fn check_is_complete(memory: &Memory, task: &Task, was: Status) -> Result<()> {
    if task.status != Status::Done || was == Status::Done {
        return Ok(());
    }
    let backlog = memory.tree()?;
    let below = backlog.place(&task.id).map_or(&[][..], |place| backlog.below(place));
    match &below.iter().filter(|card| card.status.is_open()).map(Named::label).collect::<Vec<_>>()[..] {
        [] => Ok(()),
        open => {
            Err(task
                .refusal(format!("still has open tasks in it: {}", text::some_of(open)), "finish or drop those first"))
        }
    }
}

/// Give a task up as failed, which uses one of its attempts
#[derive(Args)]
pub struct Fail {
    #[command(flatten)]
    pub task: OnTask,
    /// What went wrong, for whoever tries next; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
}

impl Operation for Fail {
    const NAME: &'static str = "task fail";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.note.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Changed> {
        let (_, task) = self.task.advance(cx, |task, actor, _| task.fail(actor, self.note))?;
        let remark = format!("That was attempt {} of {}.", task.failures, task.attempts_allowed());
        Ok(Changed { remark: Some(remark), ..task.into() })
    }
}

/// Open a failed task again, if it has attempts left
#[derive(Args, Clone)]
pub struct Retry {
    #[command(flatten)]
    pub task: OnTask,
    /// What to do differently
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
}

impl Operation for Retry {
    const NAME: &'static str = "task retry";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn run(self, cx: &Context) -> Result<Changed> {
        let (memory, task) = self.task.advance(cx, |task, actor, _| task.retry(actor, self.note))?;
        cx.or_warn(features::hand_back(&memory, &task));
        let remark = format!("This is attempt {} of {}.", task.failures + 1, task.attempts_allowed());
        Ok(Changed { remark: Some(remark), ..task.into() })
    }
}

/// Approve or reject a task that is in review. With neither, send it for review
#[derive(Args, Clone)]
pub struct Review {
    #[command(flatten)]
    pub task: OnTask,
    /// It is done
    #[arg(long, conflicts_with = "reject")]
    pub approve: bool,
    /// It goes back to todo, or to the team of its feature
    #[arg(long)]
    pub reject: bool,
    /// Why
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
}

impl Operation for Review {
    const NAME: &'static str = "task review";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn run(self, cx: &Context) -> Result<Changed> {
        let (memory, task) = self.task.advance(cx, |task, actor, _| match (self.approve, self.reject) {
            (true, _) => task.approve(actor, self.note),
            (_, true) => task.reject(actor, self.note),
            _ => task.finish(actor, self.note, true),
        })?;
        cx.or_warn(features::hand_back(&memory, &task));
        Ok(task.into())
    }
}
