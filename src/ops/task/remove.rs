use clap::Args;

use super::OnTask;
use crate::model::memory::id::Named;
use crate::model::memory::task::Task;
use crate::model::{Failure, Result, text};
use crate::ops::memory::{Memory, Removed};
use crate::ops::{Context, Operation, Unasked};

/// Remove a task, with the tasks in it. `pm undo` brings them back
#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    pub task: OnTask,
    /// Also if someone is working on one of them
    #[arg(long)]
    pub force: bool,
}

impl Operation for Remove {
    const NAME: &'static str = "task rm";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Removed;

    fn run(self, cx: &Context) -> Result<Removed> {
        let memory = Memory::open(cx, &self.task.within)?;
        let backlog = memory.backlog()?;
        let place = super::show::place_of(&memory, &backlog, &self.task.id)?;
        let doomed = &backlog.cards()[place..=place + backlog.node(place).size];
        if let Some((card, holder)) =
            doomed.iter().find_map(|card| Some((card, card.holder()?))).filter(|_| !self.force)
        {
            return Err(Failure::conflict(
                format!("{holder} is working on {}", card.label()),
                "remove it all the same with --force",
            ));
        }
        let range = place..place + doomed.len();
        let is_doomed = |id: &String| backlog.place(id).is_some_and(|at| range.contains(&at));
        let freed = backlog
            .cards()
            .iter()
            .filter(|card| card.status.is_open() && !is_doomed(&card.id) && card.depends_on.iter().any(is_doomed));
        if let freed @ [_, ..] = &freed.map(Named::label).collect::<Vec<_>>()[..] {
            cx.warn(Failure::conflict(
                format!("these no longer wait for it: {}", text::some_of(freed)),
                "`pm undo` takes this back",
            ));
        }
        let inside = if doomed.len() > 1 {
            format!(" with {} in it", text::count(doomed.len() - 1, "task"))
        } else {
            String::new()
        };
        let label = format!("the {} {}{inside}", doomed[0].kind, doomed[0].label());
        memory.remove::<Task>(doomed.iter().map(|card| card.id.clone()).collect(), label)
    }
}
