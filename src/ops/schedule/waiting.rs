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
            return Err(taken(name));
        }
        file::write_json(&project.landing().order_path(name), order)?;
        all.waiting.push(Waiting { name: name.into(), since: cx.now(), fault: None });
        Ok(all.waiting.len())
    })??;
    chores::keep_moving(cx, project).map(|()| place)
}

/// A damaged schedule holds nothing up.
pub fn is_waiting(cx: &Context, project: &Project, name: &str) -> bool {
    let waiting = cx.or_warn(project.landing().schedule()).unwrap_or_default().waiting;
    waiting.iter().any(|other| other.name == name && other.fault.is_none())
}

pub fn check_none_waits_as(cx: &Context, project: &Project, name: &str) -> Result<()> {
    (!is_waiting(cx, project, name)).ok_or_else(|| taken(name))
}

fn taken(name: &str) -> Failure {
    feat::create::taken(format!("a waiting feature `{name}`"))
        .also(&format!("or give that up with `pm run {name} --stop`"))
}

/// Those that were to start from the branch `from` start from `to`.
pub fn change_base_of_waiting(project: &Project, from: &str, to: &str) -> Result<()> {
    for waiting in project.landing().schedule()?.waiting {
        let path = project.landing().order_path(&waiting.name);
        if let Some(order) = file::read_json::<New>(&path)?.filter(|order| order.base.as_deref() == Some(from)) {
            file::write_json(&path, &New { base: Some(to.into()), ..order })?;
        }
    }
    Ok(())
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
