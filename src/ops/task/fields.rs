//! What can be said of a task, when it is added and later.

use clap::Args;

use crate::model::Result;
use crate::model::memory::task::{Kind, Priority, Task};
use crate::model::memory::{self, Record, cycle};
use crate::ops::memory::Memory;

#[derive(Args, Clone, Debug, Default)]
pub struct Fields {
    /// What sort of task it is [default: story]
    #[arg(long, ignore_case = true)]
    pub kind: Option<Kind>,
    /// What is to be done, and why; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub description: Option<String>,
    /// The task that it is part of
    #[arg(long, value_name = "TASK")]
    pub parent: Option<String>,
    /// Tasks that have to be done first, with commas between
    #[arg(long, value_delimiter = ',', value_name = "TASKS")]
    pub depends_on: Vec<String>,
    /// One thing that must be true when it is done; may be given several times
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub criteria: Vec<String>,
    /// The files that it is expected to touch, with commas between
    #[arg(long, value_delimiter = ',', value_name = "PATHS")]
    pub files: Vec<String>,
    /// How soon it should be done [default: medium]
    #[arg(long, ignore_case = true)]
    pub priority: Option<Priority>,
    /// Its size, on a scale of your own
    #[arg(long, value_name = "N")]
    pub points: Option<u16>,
    /// How often it may fail. Only the person can raise it [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub max_attempts: Option<u16>,
    /// It goes to review before it can be done
    #[arg(long)]
    pub needs_review: bool,
}

impl Fields {
    /// Lists are added to. The caller holds the lock if the task is one that others may know of.
    pub(super) fn apply(self, memory: &Memory, task: &mut Task, is_new: bool) -> Result<()> {
        let named = self.depends_on.iter().filter(|written| !written.trim().is_empty());
        let dependencies = named.map(|written| memory.id_of::<Task>(written)).collect::<Result<Vec<_>>>()?;
        let parent = self.parent.map(|written| memory.id_of::<Task>(&written)).transpose()?;
        // Nothing waits for a new task but its parent.
        let links = [parent.is_some(), !dependencies.is_empty()];
        let may_close_a_cycle = if is_new { !links.contains(&false) } else { links.contains(&true) };

        memory::extend(&mut task.depends_on, dependencies);
        memory::extend(&mut task.criteria, self.criteria);
        memory::extend(&mut task.files, self.files);
        self.description.inspect(|description| description.trim().clone_into(&mut task.description));
        task.parent = parent.or(task.parent.take());
        task.kind = self.kind.unwrap_or(task.kind);
        task.priority = self.priority.unwrap_or(task.priority);
        task.points = self.points.or(task.points);
        task.max_attempts = self.max_attempts.or(task.max_attempts);
        task.needs_review |= self.needs_review;
        if may_close_a_cycle { cycle::check(memory.tree()?.cards(), &[task.card()]) } else { Ok(()) }
    }
}
