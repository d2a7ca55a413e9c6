//! The driver: one process for each tmux server, which does the chores and leaves when none remain.

use std::path::Path;

use crate::model::chore::Chore;
use crate::model::{Failure, IoContext, Result, name};
use crate::ops::{Context, chores};
use crate::store::Project;
use crate::sys::bell::Bell;
use crate::sys::handoff;
use crate::sys::lock::Lock;

pub fn run(socket: &Path, log: impl Fn(&Failure)) -> Result<()> {
    handoff::take::<()>(socket).cannot("collect the driver's environment")?;
    let cx = Context::from_env()?.acting_as(name::PM);
    let dir = chores::driver_dir(&cx);
    // Looking once more after letting go catches a chore that rang just as the bell came down.
    while !waiting(&cx).is_empty() {
        let Some(_lock) = Lock::try_acquire(&dir.join("lock"), 0).cannot_at("lock", &dir)? else { break };
        let bell = Bell::listen(&dir).cannot_at("wait in", &dir)?;
        loop {
            let remaining = work(&cx);
            cx.take_warnings().iter().for_each(&log);
            if remaining? == 0 {
                break;
            }
            bell.wait(None).cannot_at("wait in", &dir)?;
        }
    }
    Ok(())
}

/// Attempts every chore, and counts those whose time has not come.
fn work(cx: &Context) -> Result<usize> {
    let mut remaining = 0;
    for (project, chore) in waiting(cx) {
        let attempt = chores::attempt(cx, &project, &chore).map_err(|failure| failure.context(chore.key()));
        // Trying again would only fail again.
        if cx.or_warn(attempt).unwrap_or(true) {
            project.chores().remove(&chore)?;
        } else {
            remaining += 1;
        }
    }
    Ok(remaining)
}

fn waiting(cx: &Context) -> Vec<(Project, Chore)> {
    let projects = cx.readable(cx.or_warn(cx.registry().all()).unwrap_or_default());
    let of = |project: Project| {
        let chores = cx.readable(cx.or_warn(project.chores().all()).unwrap_or_default());
        chores.into_iter().map(move |chore| (project.clone(), chore))
    };
    projects.into_iter().flat_map(of).collect()
}
