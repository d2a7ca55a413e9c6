//! A tree of tasks that is written down in one piece.

use std::collections::HashMap;

use jiff::SignedDuration;
use serde::Deserialize;

use super::Stamp;
use super::task::{Kind, Priority, Task};
use crate::model::{Failure, Result};

pub const MAX_TASKS: usize = 10_000;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub tasks: Vec<Item>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// What other items of the plan call it.
    key: Option<String>,
    title: String,
    kind: Option<Kind>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    priority: Priority,
    points: Option<u16>,
    #[serde(default)]
    criteria: Vec<String>,
    #[serde(default)]
    files: Vec<String>,
    /// Keys of the plan, or ids of tasks that exist.
    #[serde(default)]
    depends_on: Vec<String>,
    #[serde(default)]
    needs_review: bool,
    #[serde(default, alias = "children")]
    tasks: Vec<Item>,
}

impl Plan {
    /// Its tasks in the order written, each with its key.
    pub fn unfold(
        self,
        (parent, stamp): (Option<String>, &Stamp),
        mut new_id: impl FnMut() -> String,
        existing: impl Fn(&str) -> Result<String>,
    ) -> Result<Vec<(Option<String>, Task)>> {
        let (mut tasks, mut ids) = (Vec::new(), HashMap::new());
        let mut pending: Vec<_> = self.tasks.into_iter().rev().map(|item| (item, parent.clone())).collect();
        while let Some((item, parent)) = pending.pop() {
            let id = new_id();
            if let Some(key) = item.key.as_ref().filter(|&key| ids.insert(key.clone(), id.clone()).is_some()) {
                return Err(Failure::invalid(format!("two tasks have the key `{key}`"), "give each its own"));
            }
            let group = if parent.is_some() { Kind::Phase } else { Kind::Epic };
            // Lists go by age, so each is a moment younger than the one before.
            let at = stamp.at.checked_add(SignedDuration::from_nanos(tasks.len() as i64)).unwrap_or(stamp.at);
            let task = Task {
                id: id.clone(),
                title: super::title(&item.title).map_err(|fault| fault.context(format!("task {}", tasks.len() + 1)))?,
                kind: item.kind.unwrap_or(if item.tasks.is_empty() { Kind::Story } else { group }),
                priority: item.priority,
                points: item.points,
                parent,
                depends_on: item.depends_on,
                description: item.description.trim().into(),
                criteria: item.criteria,
                files: item.files,
                needs_review: item.needs_review,
                created: Stamp { at, ..stamp.clone() },
                ..Task::default()
            };
            tasks.push((item.key, task));
            pending.extend(item.tasks.into_iter().rev().map(|child| (child, Some(id.clone()))));
        }
        if !(1..=MAX_TASKS).contains(&tasks.len()) {
            let cause = format!("the plan has {} tasks", tasks.len());
            return Err(Failure::invalid(cause, format!("list from 1 to {MAX_TASKS} under `tasks`")));
        }
        for (_, task) in &mut tasks {
            let unknown = |fault: Failure| {
                fault
                    .context(format!("in the dependencies of \"{}\"", task.title))
                    .hint("name a key of the plan, or a task's id")
            };
            let resolve = |name: &String| ids.get(name).cloned().map_or_else(|| existing(name).map_err(unknown), Ok);
            task.depends_on = super::distinct(task.depends_on.iter().map(resolve).collect::<Result<Vec<_>>>()?);
        }
        Ok(tasks)
    }
}
