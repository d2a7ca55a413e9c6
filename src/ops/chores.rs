//! Leaving work for the driver, and doing it.

use std::path::PathBuf;

use super::context::OnAgent;
use super::{Context, Operation, agent, consolidate, feat, msg, undo};
use crate::model::chore::{Chore, Remainder};
use crate::model::scope::MAIN;
use crate::model::snapshot::Snapshot;
use crate::model::{IoContext, Result};
use crate::store::Project;
use crate::sys::lock::Lock;
use crate::sys::socket::Listener;
use crate::sys::{bell, handoff};

/// The driver's lock, in its directory.
pub const DRIVER_LOCK: &str = "lock";

/// Where the driver of this tmux server keeps its lock, bell and log.
pub fn driver_dir(cx: &Context) -> PathBuf {
    cx.dirs.driver(&cx.tmux.label())
}

/// Where the driver rings for each new need, for dashboards outside tmux to hear.
pub fn need_bells(cx: &Context) -> PathBuf {
    driver_dir(cx).join("needs")
}

pub fn has_driver(cx: &Context) -> bool {
    Lock::first_held(&driver_dir(cx).join(DRIVER_LOCK), &[0]).is_some()
}

/// Replaces a driver that was killed in the middle of checks or of the queue. With no tmux server they wait.
pub fn replace_lost_driver(cx: &Context, snapshot: &Snapshot) {
    let _ = (snapshot.awaits_driver() && !has_driver(cx)).then(|| summon_driver(cx));
}

/// Makes sure that a driver is at work, also if no tmux server runs yet.
pub fn keep_moving(cx: &Context, project: &Project) -> Result<()> {
    if !has_driver(cx) && !cx.tmux.is_running() {
        super::session::open(cx, project, MAIN)?;
    }
    summon_driver(cx)
}

pub fn leave(cx: &Context, project: &Project, chore: &Chore) -> Result<()> {
    project.chores().add(chore)?;
    summon_driver(cx)
}

/// Wakes the driver, starting one if none is listening.
pub fn summon_driver(cx: &Context) -> Result<()> {
    let dir = driver_dir(cx);
    if bell::ring(&dir) {
        return Ok(());
    }
    let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;
    std::fs::create_dir_all(&dir).cannot_at("create", &dir)?;
    cx.tmux.run_detached(&cx.pm_command(&["driver", &listener.path().to_string_lossy()])?, &dir.join("log"))?;
    handoff::give(&listener, &agent::launch::neutral_environment(), &()).map(drop).cannot("start the driver")
}

/// Does a chore if its time has come.
pub fn attempt(cx: &Context, project: &Project, chore: &Chore) -> Result<Remainder> {
    let is_over = match chore {
        Chore::Deliver(held) => return msg::deliver_if_due(cx, project, held),
        Chore::Consolidate => return consolidate::attempt(cx, project),
        Chore::EndSnoozes => return feat::end_snoozes(cx, project),
        Chore::AnnounceReady { feature } => feat::announce_ready(cx, project, feature)?,
        Chore::Restart { scope, agent, once_idle, after_update } => {
            agent::restart_deferred(cx, project, (scope, agent), *once_idle, *after_update)?
        }
        Chore::Collect => undo::collect(cx).map(|()| true)?,
        Chore::Retire(retirement) => feat::finish_retirement(cx, project, retirement).map(|()| true)?,
        Chore::Stop { scope, agent } => {
            agent::Stop { agent: OnAgent::named(&project.name, scope, agent) }.run(cx).map(|_| true)?
        }
        Chore::Revive { scope, agent } => agent::revive(cx, project, scope, agent).map(|()| true)?,
    };
    if is_over { project.chores().remove(chore).map(|()| Remainder::Nothing) } else { Ok(Remainder::Waiting) }
}
