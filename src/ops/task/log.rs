use std::cmp::Reverse;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::memory::task::{Event, Task};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// List what has happened to tasks, newest first, with the agent, harness and model that did it
#[derive(Args)]
pub struct Log {
    /// Only to this task and those in it
    #[arg(value_name = "TASK")]
    pub id: Option<String>,
    /// How many entries
    #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
    pub entries: usize,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Logged {
    pub task: String,
    pub title: String,
    #[serde(flatten)]
    pub event: Event,
}

impl Operation for Log {
    const NAME: &'static str = "task log";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Logged>;

    fn run(self, cx: &Context) -> Result<Vec<Logged>> {
        let memory = Memory::open(cx, &self.within)?;
        let backlog = memory.backlog()?;
        let mut cards: Vec<_> = match self.id.map(|id| super::show::place_of(&memory, &backlog, &id)).transpose()? {
            Some(place) => backlog.below(place).iter().chain([&backlog.cards()[place]]).collect(),
            None => backlog.cards().iter().collect(),
        };
        // The latest entries are all in as many of the tasks that changed last.
        cards.sort_by_key(|card| Reverse(card.updated));
        let tasks = cx.readable(cards.iter().take(self.entries).map(|card| memory.shelf::<Task>().get(&card.id)));
        let of = |task: &Task| -> Vec<_> {
            task.history().map(|event| Logged { task: task.id.clone(), title: task.title.clone(), event }).collect()
        };
        let mut all: Vec<_> = tasks.iter().flat_map(of).collect();
        all.sort_by_key(|logged| logged.event.stamp.at);
        Ok(all.into_iter().rev().take(self.entries).collect())
    }
}
