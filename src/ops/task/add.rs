use clap::Args;

use super::{Changed, Fields};
use crate::model::memory::task::{Status, Task};
use crate::model::{Result, memory};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// Add a task to the backlog
#[derive(Args, Clone, Default)]
pub struct Add {
    /// What is to be done, in one line
    pub title: String,
    #[command(flatten)]
    pub fields: Fields,
    /// Leave it to be looked over: until it is set to todo, it is not among what is next
    #[arg(long, conflicts_with = "start")]
    pub triage: bool,
    /// Claim it at once
    #[arg(long, conflicts_with = "depends_on")]
    pub start: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Add {
    const NAME: &'static str = "task add";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.fields.description.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Changed> {
        let (title, memory) = (memory::title(&self.title)?, Memory::open(cx, &self.within)?);
        let (actor, status) = (memory.actor()?, if self.triage { Status::Triage } else { Status::Todo });
        let mut task = Task {
            id: memory.shelf::<Task>().new_id(),
            title,
            status,
            created: actor.stamp.clone(),
            ..Task::default()
        };
        let _lock = self.fields.parent.is_some().then(|| memory.project.batch()).transpose()?;
        self.fields.apply(&memory, &mut task, true)?;
        if self.start {
            super::start::claim(&memory, &mut task, &actor)?;
        }
        memory.shelf().create(&task)?;
        memory.tell_of_task(&task, "added", &actor.stamp);
        Ok(task.into())
    }
}
