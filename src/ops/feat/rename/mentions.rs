//! The records that name a feature or its branch follow its rename. Each step can be taken again.

use crate::model::Result;
use crate::model::ask::Ask;
use crate::model::chore::Chore;
use crate::model::scope::Scope;
use crate::ops::memory::Memory;
use crate::ops::task::features;
use crate::ops::{Context, schedule};
use crate::store::Project;

pub fn follow(cx: &Context, project: &Project, old: &Scope, new: &Scope) -> Result<()> {
    stacked_features(cx, project, old, new)?;
    held_messages(project, old, new)?;
    trash(project, old, new)?;
    // A damaged file among these holds up no rename.
    cx.or_warn(schedule::change_base_of_waiting(project, &old.branch, &new.branch));
    cx.or_warn(queue_and_jobs(project, new));
    // A name from another machine that it was yet to get would replace this one.
    cx.or_warn(cx.dirs.synced(Some(project)).update_ledger(|ledger| ledger.renames.remove(&new.id)));
    cx.or_warn(asks(cx, project, new));
    cx.or_warn(features::renamed(cx, project, new));
    Ok(())
}

fn stacked_features(cx: &Context, project: &Project, old: &Scope, new: &Scope) -> Result<()> {
    for child in cx.readable(project.scopes().all()?).iter().filter(|other| other.base.as_ref() == Some(&old.branch)) {
        project.scopes().update(&child.name, |child| child.base = Some(new.branch.clone()))?;
    }
    Ok(())
}

fn held_messages(project: &Project, old: &Scope, new: &Scope) -> Result<()> {
    for chore in project.chores().all()?.into_iter().flatten() {
        if let Chore::Deliver(mut held) = chore
            && held.to.scope == old.name
        {
            held.to.scope.clone_from(&new.name);
            project.chores().add(&Chore::Deliver(held))?;
        }
    }
    Ok(())
}

/// An entry from before the feature was made means another branch of that name.
fn trash(project: &Project, old: &Scope, new: &Scope) -> Result<()> {
    for mut bin in project.trash().all()?.into_iter().flatten().filter(|bin| bin.entry.at >= old.created) {
        if bin.entry.rename_base(&old.branch, &new.branch) {
            project.trash().create(&bin.entry)?;
        }
    }
    Ok(())
}

fn queue_and_jobs(project: &Project, Scope { id, name, .. }: &Scope) -> Result<()> {
    project.landing().update_queue(|queue| {
        queue.entries.iter_mut().filter(|entry| entry.id == *id).for_each(|entry| entry.name.clone_from(name));
    })?;
    project.landing().update_schedule(|all| {
        all.jobs.iter_mut().filter(|job| job.scope.id == *id).for_each(|job| job.scope.name.clone_from(name));
    })
}

fn asks(cx: &Context, project: &Project, new: &Scope) -> Result<()> {
    let memory = Memory::of(cx, project)?;
    for ask in memory.shelf::<Ask>().all()?.into_iter().flatten().filter(|ask| ask.scope.id == new.id) {
        memory.change(&ask.id, |ask: &mut Ask| {
            ask.scope = new.into();
            Ok(())
        })?;
    }
    Ok(())
}
