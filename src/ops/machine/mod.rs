//! Other machines, reached by running `pm remote` there over ssh.

mod connection;
mod invocation;
mod mail;
mod roster;
mod sights;
pub mod wire;

pub use self::connection::{Connection, silence};
pub use self::invocation::Invocation;
pub use self::mail::{Parcel, flush, has_unconfirmed, receive, send};
pub use self::roster::{Add, List, Listed, Remove, Removed};
pub use self::sights::{Link, Links, as_known, as_seen_now};
use super::Context;
use crate::model::machine::{Machine, SEPARATOR};
use crate::model::{Failure, Result};

/// The machine and its own name for the project, if `project` is written as another machine's.
pub fn locate<'a>(cx: &Context, project: &'a str) -> Result<Option<(Machine, &'a str)>> {
    let Some((machine, name)) = project.split_once(SEPARATOR) else { return Ok(None) };
    let is_own = || cx.registry().get(project).is_ok();
    // A reply goes by the machine's id, which outlasts its name.
    let by_id = || cx.dirs.machines().all().ok()?.into_iter().flatten().find(|known| known.id == machine);
    Ok(cx.dirs.machines().find(machine)?.or_else(by_id).filter(|_| !is_own()).map(|machine| (machine, name)))
}

/// Like [`locate`], also by the bare name of a project that is not here and is on one other machine.
pub fn locate_loosely<'a>(cx: &Context, project: &'a str) -> Result<Option<(Machine, &'a str)>> {
    if cx.registry().get(project).is_ok_and(|own| own.is_here()) {
        return Ok(None);
    }
    let machines = cx.dirs.machines();
    let has_it = |machine: &Machine| {
        machines.last_sight(&machine.name).snapshot.projects.iter().any(|view| view.name == project)
    };
    match <[_; 1]>::try_from(machines.all()?.into_iter().flatten().filter(has_it).collect::<Vec<_>>()) {
        Ok([only]) => Ok(Some((only, project))),
        Err(_) => locate(cx, project),
    }
}

/// What to say in place of `missing`, if the project is on another machine.
pub fn explain(cx: &Context, project: &str, missing: Failure) -> Failure {
    let Ok(Some((machine, name))) = locate_loosely(cx, project) else { return missing };
    let hint = if cx.caller.is_person() {
        format!("a command runs there with --project {}", shell_words::quote(&machine.qualify(name)))
    } else {
        "an agent can only send messages there".into()
    };
    Failure::not_found(format!("`{name}` is on the machine {}", machine.name), hint)
}
