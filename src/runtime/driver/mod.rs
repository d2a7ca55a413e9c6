//! The driver: one process for each tmux server. It does the chores, tells of new needs, keeps the
//! plugin's labels and the forecast current, runs checks and the queue, and leaves when there is none of that to do.

mod herald;
mod keeper;
mod notifier;
mod post;
mod steward;
mod unattended;

use std::path::Path;
use std::time::Duration;

use self::herald::Herald;
use crate::model::chore::{Chore, Remainder};
use crate::model::{Failure, IoContext, Result, name};
use crate::ops::{Context, chores, hold};
use crate::store::Project;
use crate::sys::bell::Bell;
use crate::sys::lock::Lock;
use crate::sys::{env, handoff, succession};

/// A timer stands still while the machine sleeps, so the clock is looked at this often.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A wait is counted in whole milliseconds, and must not end just short of its time.
const ROUNDING: Duration = Duration::from_millis(1);

pub fn run(socket: &Path, log: fn(&Failure)) -> Result<()> {
    if !succession::take_over() {
        handoff::take::<()>(socket).cannot("collect the driver's environment")?;
    }
    let cx = Context::from_env()?.acting_as(name::PM);
    let dir = chores::driver_dir(&cx);
    hold::recover(&cx);
    let mut has_server = true;
    // Looking once more after letting go catches work that rang just as the bell came down.
    while !waiting(&cx).is_empty() || (has_server && Herald::is_wanted(&cx)) {
        let Some(_lock) = Lock::try_acquire(&dir.join(chores::DRIVER_LOCK), 0).cannot_at("lock", &dir)? else { break };
        let bell = Bell::listen(&dir).cannot_at("wait in", &dir)?;
        let mut herald: Option<Herald> = None;
        loop {
            if env::was_replaced() {
                herald = None;
                cx.or_warn(hand_over(&cx));
            }
            // Chores can take long, so the herald has a thread of its own and hears first.
            let is_wanted = Herald::is_wanted(&cx);
            herald = is_wanted.then(|| herald.or_else(|| cx.or_warn(Herald::start(&cx, log)))).flatten();
            herald.iter_mut().for_each(|herald| herald.knock(&cx));
            hold::recover(&cx);
            let remaining = work(&cx);
            cx.take_warnings().iter().for_each(log);
            let remaining = remaining?;
            if remaining.is_empty() && !is_wanted {
                has_server = cx.tmux.is_running();
                break;
            }
            let pause = |left: &Remainder| match left {
                Remainder::Until(due) => {
                    Some(Duration::try_from(due.duration_since(cx.now())).unwrap_or_default() + ROUNDING)
                }
                _ => None,
            };
            bell.wait(remaining.iter().filter_map(pause).min().map(|pause| pause.min(LONGEST_PAUSE)))
                .cannot_at("wait in", &dir)?;
        }
    }
    Ok(())
}

/// Becomes the pm that has replaced this one, which starts again any checks that were under way.
fn hand_over(cx: &Context) -> Result<()> {
    // A landing is not cut in half. These locks end with this program, as the driver's own does.
    let _holds: Vec<_> = cx.projects().iter().flatten().map(|project| project.intents().lock()).collect();
    Err(succession::hand_over()).cannot("hand the driver's work to the new pm")
}

/// Attempts every chore, and returns what is left of them.
fn work(cx: &Context) -> Result<Vec<Remainder>> {
    let mut remaining = Vec::new();
    for (project, chore) in waiting(cx) {
        match cx.or_warn(chores::attempt(cx, &project, &chore).map_err(|failure| failure.context(chore.key()))) {
            // Trying again would only fail again.
            None => project.chores().remove(&chore)?,
            Some(Remainder::Nothing) => {}
            Some(left) => remaining.push(left),
        }
    }
    Ok(remaining)
}

fn waiting(cx: &Context) -> Vec<(Project, Chore)> {
    let projects = cx.readable(cx.or_warn(cx.registry().all()).unwrap_or_default());
    let of = |project: Project| {
        let chores = cx.readable(cx.or_warn(project.chores().all()).unwrap_or_default());
        chores.into_iter().filter(Chore::needs_driver).map(move |chore| (project.clone(), chore))
    };
    let mut waiting: Vec<_> = projects.into_iter().filter(|project| !project.is_newer()).flat_map(of).collect();
    // Messages that fell due while no driver ran keep their order.
    waiting.sort_by_key(|(_, chore)| if let Chore::Deliver(held) = chore { Some(held.due) } else { None });
    waiting
}
