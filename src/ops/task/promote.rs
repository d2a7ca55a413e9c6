use clap::Args;
use serde::Serialize;

use super::OnTask;
use crate::model::Result;
use crate::model::memory::Record;
use crate::model::memory::task::{Card, Kind, Role, Status, Task};
use crate::ops::{Context, Operation, Unasked};

/// Make an epic of a bug or a change that has grown. Whoever has claimed it goes on in a story of that epic
#[derive(Args, Clone)]
pub struct Promote {
    #[command(flatten)]
    pub task: OnTask,
}

#[derive(Debug, Serialize)]
pub struct Promoted {
    #[serde(flatten)]
    pub epic: Card,
    /// Has the claim.
    pub story: Option<Card>,
}

impl Operation for Promote {
    const NAME: &'static str = "task promote";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Promoted;

    fn run(self, cx: &Context) -> Result<Promoted> {
        let (memory, id) = self.task.find(cx)?;
        let (actor, shelf, mut batch) = (memory.actor()?, memory.shelf::<Task>(), memory.project.batch()?);
        let mut epic = shelf.get(&id)?;
        if !epic.kind.is_quick() {
            return Err(epic.refusal(
                format!("is {}", epic.a_kind()),
                "only a bug or a change is promoted; add tasks below it with --parent",
            ));
        }
        epic.check_may_change(&actor).and_then(|()| epic.check_is(&[Status::Todo, Status::Triage, Status::Doing]))?;
        let story = epic.live_claim().cloned().map(|claim| Task {
            id: shelf.new_id(),
            title: epic.title.clone(),
            status: Status::Doing,
            priority: epic.priority,
            parent: Some(id),
            files: epic.files.clone(),
            needs_review: epic.needs_review,
            created: actor.stamp.clone(),
            claim: Some(claim),
            ..Task::default()
        });
        let action = format!("promoted from {}", epic.a_kind());
        epic.note(&actor.stamp, &action, None);
        (epic.kind, epic.claim) = (Kind::Epic, None);
        if epic.under_way().next().is_none() {
            epic.status = Status::Todo;
        }
        story.iter().chain([&epic]).try_for_each(|task| batch.put(&shelf, task)).and_then(|()| batch.commit())?;
        if let Some((story, claim)) = story
            .as_ref()
            .and_then(|story| Some((story, story.claim.as_ref()?)))
            .filter(|(_, claim)| claim.role != Role::Person)
        {
            cx.or_warn(memory.project.conduct(&claim.by).update(|conduct| conduct.claimed = Some(story.id.clone())));
        }
        memory.tell_of_task(&epic, &action, &actor.stamp);
        Ok(Promoted { epic: epic.card(), story: story.as_ref().map(Task::card) })
    }
}
