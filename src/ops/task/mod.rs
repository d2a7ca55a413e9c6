//! The backlog.

mod add;
mod current;
pub mod features;
mod fields;
mod finish;
mod list;
mod log;
mod plan;
mod promote;
mod remove;
mod show;
mod start;
mod sweep;
mod update;

use clap::Args;
use serde::Serialize;

pub use self::add::Add;
pub use self::current::{current, current_of};
pub use self::fields::Fields;
pub use self::finish::{Done, Fail, Retry, Review};
pub use self::list::{List, Listed, Next, Ready};
pub use self::log::{Log, Logged};
pub use self::plan::{Plan, Planned};
pub use self::promote::{Promote, Promoted};
pub use self::remove::Remove;
pub use self::show::{Show, dossier};
pub use self::start::{Start, Started};
pub use self::sweep::{Sweep, Swept};
pub use self::update::{Part, Update};
use super::Context;
use super::context::InProject;
use super::memory::Memory;
use crate::model::Result;
use crate::model::memory::Record;
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::task::{Card, Task};

// The argument and flag of every command that works on one task.
#[derive(Args, Clone, Debug, Default)]
pub struct OnTask {
    /// The task's id, or enough of its start
    #[arg(value_name = "TASK")]
    pub id: String,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    #[serde(flatten)]
    pub card: Card,
    /// What the caller may not have expected.
    pub remark: Option<String>,
}

impl From<Task> for Changed {
    fn from(task: Task) -> Self {
        Self { card: task.card(), remark: None }
    }
}

impl OnTask {
    pub fn named(project: &str, id: &str) -> Self {
        Self { id: id.into(), within: InProject::named(project) }
    }

    pub fn find<'a>(&self, cx: &'a Context) -> Result<(Memory<'a>, String)> {
        let memory = Memory::open(cx, &self.within)?;
        memory.id_of::<Task>(&self.id).map(|id| (memory, id))
    }

    /// Takes one step in its life, once any claim on it that was abandoned is out of the way.
    fn advance<'a>(
        &self,
        cx: &'a Context,
        step: impl FnOnce(&mut Task, &Actor, &Memory) -> Result<()>,
    ) -> Result<(Memory<'a>, Task)> {
        let (memory, id) = self.find(cx)?;
        let actor = memory.actor()?;
        let task = memory.change_task(&id, |task| {
            if let Some(why) = task.live_claim().and_then(|claim| memory.why_abandoned(claim)) {
                task.release(&memory.own_stamp(), why);
            }
            let was = task.status;
            step(task, &actor, &memory)?;
            finish::check_is_complete(&memory, task, was)
        })?;
        Ok((memory, task))
    }
}
