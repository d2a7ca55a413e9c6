//! Features that wait for a free place.

use crate::model::schedule::Waiting;
use crate::model::scope::MAIN;
use crate::model::{Failure, Result};
use crate::ops::feat::{self, New};
use crate::ops::{Context, chores};
use crate::store::{Project, file};

/// Returns its place, from 1. `order` names all that depends on who gave it, and where.
pub fn enqueue(cx: &Context, project: &Project, name: &str, order: &New) -> Result<usize> {
    feat::create::check_name_is_free(project, name)?;
    let place = project.landing().update_schedule(|all| {
        all.waiting.retain(|other| other.name != name || other.fault.is_none());
        if all.waiting.iter().any(|other| other.name == name) {
            return Err(feat::create::taken(format!("a waiting feature `{name}`")));
        }
        file::write_json(&project.landing().order_path(name), order)?;
        all.waiting.push(Waiting { name: name.into(), since: cx.now(), fault: None });
        Ok(all.waiting.len())
    })??;
    chores::keep_moving(cx, project).map(|()| place)
}

/// False if no such feature waits.
pub(super) fn give_up(project: &Project, name: &str) -> Result<bool> {
    let was_there =
        project.landing().update_schedule(|all| all.waiting.extract_if(.., |one| one.name == name).count() > 0)?;
    was_there.then(|| file::remove(&project.landing().order_path(name))).transpose().map(|removed| removed.is_some())
}

/// One that cannot start stays on the schedule with its brief and the reason.
pub(super) fn start(cx: &Context, project: &Project, Waiting { name, since, .. }: &Waiting) -> Result<()> {
    let path = project.landing().order_path(name);
    let lost = || Failure::not_found(format!("{} is gone", path.display()), "");
    // A driver may have been killed just after it made this one.
    let is_made = project.scopes().find(name)?.is_some_and(|scope| scope.created >= *since);
    let create = || file::read_json::<New>(&path)?.ok_or_else(lost)?.create(cx, project, None).map(drop);
    let Err(failure) = (if is_made { Ok(()) } else { create() }) else { return give_up(project, name).map(drop) };
    super::tell(cx, project, MAIN, format!("could not start {name}: {}", failure.cause), true);
    let fault = format!("{}. Its brief is in {}", failure.cause, path.display());
    project.landing().update_schedule(|all| {
        all.waiting.iter_mut().filter(|one| one.name == *name).for_each(|one| one.fault = Some(fault.clone()))
    })
}
