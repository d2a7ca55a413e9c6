use clap::Args;
use jiff::SignedDuration;
use serde::Serialize;

use crate::git::Branches;
use crate::model::Result;
use crate::model::memory::Record;
use crate::model::memory::holding::{Ending, Holding};
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::task::{Card, Status, Task};
use crate::model::scope::{MAIN, Scope};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// Someone may still be filling a younger one.
const DRAFT_AGE: SignedDuration = SignedDuration::from_mins(30);

/// Return abandoned work to todo, and drop empty drafts. It never marks anything done
///
/// Work is abandoned if its agent or feature has gone, or nobody has claimed it. An empty draft is an epic
/// or a phase that has had no task, description or criteria for half an hour.
#[derive(Args, Default)]
pub struct Sweep {
    /// Without waiting: also free what is still claimed (for an agent, by itself) and drop younger drafts
    #[arg(long)]
    pub force: bool,
    /// Only say what would change
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Swept {
    #[serde(flatten)]
    pub card: Card,
    pub why: String,
    pub is_dry_run: bool,
}

impl Operation for Sweep {
    const NAME: &'static str = "task sweep";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Swept>;

    fn run(self, cx: &Context) -> Result<Vec<Swept>> {
        let memory = Memory::open(cx, &self.within)?;
        let (actor, backlog, mut swept) = (memory.actor()?, memory.tree()?, Vec::new());
        if !self.dry_run {
            super::features::close_what_has_landed(&memory, &backlog)?;
        }
        for (place, card) in backlog.cards().iter().enumerate() {
            let is_empty = card.kind.is_group() && card.status.is_open() && backlog.node(place).size == 0;
            if !is_empty && !card.status.is_begun() {
                continue;
            }
            let mut tidy = |task: &mut Task| {
                let events = task.log.len();
                self.tidy(&memory, task, &actor, is_empty)?;
                let why = task.log[events..].last().and_then(|event| event.note.clone());
                swept.extend(why.map(|why| Swept { card: task.card(), why, is_dry_run: self.dry_run }));
                Ok(())
            };
            match self.dry_run {
                true => tidy(&mut memory.shelf().get(&card.id)?)?,
                false => drop(memory.change_task(&card.id, tidy)?),
            }
        }
        Ok(swept)
    }
}

impl Sweep {
    fn tidy(&self, memory: &Memory, task: &mut Task, actor: &Actor, is_empty: bool) -> Result<()> {
        let stamp = &actor.stamp;
        if task.under_way().next().is_some() {
            let scopes = memory.project.scopes().all()?.into_iter().collect::<Result<Vec<_>>>()?;
            let own = memory.cx.dirs.machine()?;
            let sees_all_branches = self.force || memory.project.machines()?.keys().all(|machine| *machine == own);
            task.abandon(|holding| is_lost(memory, holding, &scopes, sees_all_branches), stamp);
            return Ok(());
        }
        let is_old = self.force || stamp.at.duration_since(task.card().updated) >= DRAFT_AGE;
        if is_empty && is_old && task.description.is_empty() && task.criteria.is_empty() {
            return task.move_to(Status::Dropped, actor, Some("it was an empty draft".into()));
        }
        let why = match task.live_claim() {
            Some(claim) if self.force && task.check_may_change(actor).is_ok() => {
                Some(format!("{} had claimed it", claim.by))
            }
            Some(claim) => memory.why_abandoned(claim),
            None => (task.status == Status::Doing && !task.kind.is_group()).then(|| "nobody had claimed it".into()),
        };
        why.into_iter().for_each(|why| task.release(stamp, why));
        Ok(())
    }
}

/// Every feature has a record here, but any other branch may be on another machine alone.
fn is_lost(memory: &Memory, holding: &Holding, scopes: &[Scope], sees_all_branches: bool) -> bool {
    match &holding.ending {
        Some(Ending::Aside { branch, .. }) => {
            sees_all_branches && Branches::of(memory.project.worktree(MAIN)).is_gone(branch)
        }
        _ => scopes.iter().all(|scope| scope.id != holding.carrier()),
    }
}
