//! The merge queue: features land one at a time, each only if the merged result passes the checks.

mod add;
mod land;
mod list;
mod remove;
mod wait;

pub use add::Add;
pub use land::work_off;
pub use list::{List, Listed, Waiting};
pub use remove::{Dequeued, Remove, withdraw};
pub use wait::{Wait, Waited};

use super::{Context, chores};
use crate::model::queue::Queue;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::store::Project;

/// Makes sure that a driver is at work on it, also after one was killed or the machine restarted.
fn keep_moving(cx: &Context, project: &Project) -> Result<()> {
    check_is_open(project).and_then(|()| chores::keep_moving(cx, project))
}

fn check_is_open(project: &Project) -> Result<()> {
    let closed = || {
        Failure::conflict(format!("the queue of `{}` stands still while it is closed", project.name), "run `pm open`")
    };
    (!project.is_closed(MAIN)).ok_or_else(closed)
}

/// The queued features that are stacked on `parent`. They were to follow it, not to be merged into it.
fn followers<'a>(queue: &Queue, scopes: &'a [Scope], parent: &Scope) -> Vec<&'a Scope> {
    scopes
        .iter()
        .filter(|scope| queue.has(&scope.id) && scope.ancestors(scopes).any(|below| below.id == parent.id))
        .collect()
}
