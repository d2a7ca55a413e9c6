use clap::Args;
use serde::Serialize;

use crate::model::failure::Kind;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::dossier::Dossier;
use crate::model::memory::id::Named;
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::task::{Role, Status, Task};
use crate::model::{Failure, Result, text};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked, comment};

/// Claim a task and print what is needed to do it. Of several who try at once, one gets it
#[derive(Args, Default)]
pub struct Start {
    /// The task [default: the first of `pm task next`]
    #[arg(value_name = "TASK")]
    pub id: Option<String>,
    /// Start it although what it depends on is not done, or take it over from a session that pm did not start
    #[arg(long, requires = "id")]
    pub force: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Started(pub Dossier);

impl Operation for Start {
    const NAME: &'static str = "task start";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Started;

    fn run(self, cx: &Context) -> Result<Started> {
        let memory = Memory::open(cx, &self.within)?;
        let (actor, backlog) = (memory.actor()?, memory.backlog()?);
        let task = match &self.id {
            Some(written) => {
                let place = super::show::place_of(&memory, &backlog, written)?;
                if !self.force {
                    check_waits_for_nothing(&backlog, place)?;
                }
                memory.change_task(&backlog.cards()[place].id, |task| {
                    // After /clear a session has a new name, and may be at work on the same thing.
                    if self.force
                        && actor.role != Role::Member
                        && task.live_claim().is_some_and(|claim| claim.role == Role::Visitor)
                    {
                        task.release(&actor.stamp, "it was taken over".into());
                    }
                    claim(&memory, task, &actor)
                })?
            }
            None => claim_next(&memory, &backlog, &actor)?,
        };
        let dossier = super::dossier(&memory, &backlog, &task.id)?;
        cx.or_warn(comment::mark_read(&memory, dossier.comments_for_agents(), &actor.stamp.by));
        if actor.is_agent() {
            let given = dossier.decisions.iter().chain(&dossier.related_decisions).map(|one| one.decision.id.clone());
            cx.or_warn(memory.conduct().update(|conduct| conduct.talk.told.extend(given)));
        }
        Ok(Started(dossier))
    }
}

pub(super) fn claim(memory: &Memory, task: &mut Task, actor: &Actor) -> Result<()> {
    task.start(actor)?;
    if actor.is_agent() { memory.conduct().update(|conduct| conduct.claimed = Some(task.id.clone())) } else { Ok(()) }
}

/// Others may be going down the same list.
fn claim_next(memory: &Memory, backlog: &Backlog, actor: &Actor) -> Result<Task> {
    let take = |task: &mut Task| task.check_is(&[Status::Todo]).and_then(|()| claim(memory, task, actor));
    let mut attempts = backlog
        .next_in(actor.scope_name())
        .into_iter()
        .map(|place| memory.change_task(&backlog.cards()[place].id, take));
    let was_there = |attempt: &Result<Task>| {
        !attempt.as_ref().is_err_and(|lost| matches!(lost.kind, Kind::Conflict | Kind::NotFound))
    };
    attempts.find(was_there).unwrap_or_else(|| {
        Err(Failure::not_found("no task is ready to be started", "`pm task list` shows what each waits for"))
    })
}

pub(super) fn check_waits_for_nothing(backlog: &Backlog, place: usize) -> Result<()> {
    let describe = |id: String| backlog.get(&id).map_or(id, |card| format!("{} ({})", card.label(), card.status));
    let (card, pending) = (&backlog.cards()[place], backlog.waits_for(place));
    if pending.is_empty() || !matches!(card.status, Status::Todo | Status::Triage) {
        return Ok(());
    }
    let pending: Vec<_> = pending.into_iter().map(describe).collect();
    let cause = format!("task {} depends on {}", card.id, text::some_of(&pending));
    Err(Failure::conflict(cause, "finish that first, or go ahead with --force"))
}
