use clap::{Args, ValueEnum};

use super::{Changed, Fields, OnTask};
use crate::model::memory::id::Named;
use crate::model::memory::task::{Status, Task};
use crate::model::{Failure, Result, memory, text};
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// Change a task. Criteria, files and dependencies are added to those that it has
#[derive(Args, Clone, Default)]
pub struct Update {
    #[command(flatten)]
    pub task: OnTask,
    /// A new title
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub title: Option<String>,
    /// A new status, by the same rules as the command that leads there
    #[arg(long, ignore_case = true)]
    pub status: Option<Status>,
    #[command(flatten)]
    pub fields: Fields,
    /// Tasks that it no longer depends on, with commas between
    #[arg(long, value_delimiter = ',', value_name = "TASKS")]
    pub no_depends_on: Vec<String>,
    /// Empty these first, with commas between
    #[arg(long, value_delimiter = ',', value_name = "PARTS")]
    pub clear: Vec<Part>,
    /// Why, for its log
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Part {
    Parent,
    DependsOn,
    Criteria,
    Files,
    Points,
    NeedsReview,
}

impl Operation for Update {
    const NAME: &'static str = "task update";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Changed;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.fields.description.as_mut()
    }

    fn run(mut self, cx: &Context) -> Result<Changed> {
        let mut is_same = false;
        let (memory, task) = self.task.advance(cx, |task, actor, memory| {
            let before = task.clone();
            self.clear.iter().for_each(|part| part.clear(task));
            for written in &self.no_depends_on {
                let id =
                    if task.depends_on.contains(written) { written.clone() } else { memory.id_of::<Task>(written)? };
                task.depends_on.retain(|other| *other != id);
            }
            self.title.as_deref().map(memory::title).transpose()?.inspect(|title| task.title.clone_from(title));
            self.fields.apply(memory, task, false)?;
            if actor.is_agent()
                && (task.attempts_allowed() > before.attempts_allowed() || (before.needs_review && !task.needs_review))
            {
                return Err(Failure::conflict("an agent cannot lift a task's limits", "ask the person to"));
            }
            let (changed, status) = (differences(&before, task), self.status.filter(|status| *status != task.status));
            if !changed.is_empty() || (status.is_none() && self.note.is_some()) {
                let action =
                    if changed.is_empty() { "noted".into() } else { format!("changed its {}", changed.join(", ")) };
                task.note(&actor.stamp, action, self.note.take_if(|_| status.is_none()));
            }
            match status {
                Some(Status::Doing) => super::start::claim(memory, task, actor)?,
                Some(status) => task.move_to(status, actor, self.note)?,
                None => is_same = *task == before,
            }
            Ok(())
        })?;
        let remark = match self.status {
            _ if is_same => Some("Nothing was changed.".into()),
            Some(Status::Dropped) => left_waiting(&memory, &task)?,
            _ => None,
        };
        Ok(Changed { remark, ..task.into() })
    }
}

fn left_waiting(memory: &Memory, dropped: &Task) -> Result<Option<String>> {
    let (id, cards) = (&dropped.id, memory.tree()?.into_cards());
    let waiting = cards.iter().filter(|card| card.status.is_open() && card.depends_on.contains(id));
    let waiting: Vec<_> = waiting.map(Named::label).collect();
    let way_out = format!("`pm task update TASK --no-depends-on {id}` frees one");
    Ok((!waiting.is_empty()).then(|| format!("Still waiting for it: {}. {way_out}.", text::some_of(&waiting))))
}

impl Part {
    fn clear(self, task: &mut Task) {
        match self {
            Self::Parent => task.parent = None,
            Self::DependsOn => task.depends_on.clear(),
            Self::Criteria => task.criteria.clear(),
            Self::Files => task.files.clear(),
            Self::Points => task.points = None,
            Self::NeedsReview => task.needs_review = false,
        }
    }
}

/// The names of the fields that differ.
fn differences(before: &Task, after: &Task) -> Vec<String> {
    let [before, after] = [before, after].map(|task| serde_json::json!(task));
    let changed = after.as_object().into_iter().flatten().filter(|(field, value)| before[field] != **value);
    changed.map(|(field, _)| field.replace("depends_on", "dependencies").replace('_', " ")).collect()
}
