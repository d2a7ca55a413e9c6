//! Consolidating without being asked, which is the driver's work.

use jiff::Timestamp;

use super::Run;
use crate::model::Result;
use crate::model::chore::{Chore, Remainder};
use crate::model::config::Trigger;
use crate::model::memory::note::{Comment, Report};
use crate::ops::memory::Memory;
use crate::ops::{Context, chores};
use crate::store::Project;
use crate::store::project::Guarded;

/// To be called when a report or a comment has been added, or the trigger has changed.
pub fn schedule(cx: &Context, project: &Project) -> Result<()> {
    if due(&Memory::of(cx, project)?)?.is_some() {
        project.chores().add(&Chore::Consolidate)?;
        // With no tmux server the chore waits for the next one.
        let _ = chores::summon_driver(cx);
    }
    Ok(())
}

/// The model may take minutes, so the run has a thread of its own. Its chore keeps the driver there.
pub fn attempt(cx: &Context, project: &Project) -> Result<Remainder> {
    let Some(turn) = project.try_lock(Guarded::Consolidation)? else {
        return Ok(Remainder::Until(
            cx.now().checked_add(jiff::SignedDuration::from_mins(1)).unwrap_or(Timestamp::MAX),
        ));
    };
    match due(&Memory::of(cx, project)?)? {
        None => return project.chores().remove(&Chore::Consolidate).map(|()| Remainder::Nothing),
        Some(due) if due > cx.now() => return Ok(Remainder::Until(due)),
        Some(_) => {}
    }
    let (cx, project) = (cx.clone(), project.clone());
    crate::sys::detach(move || {
        let consolidate = |memory: Memory| {
            Run::default().consolidate(&memory).inspect_err(|failure| {
                memory.tell(&memory.own_stamp(), format!("could not consolidate: {}", failure.cause));
            })
        };
        // After a failure the next report brings the next try, so that no model is asked in a loop.
        if cx.or_warn(Memory::of(&cx, &project).and_then(consolidate)).is_none() {
            cx.or_warn(project.chores().remove(&Chore::Consolidate));
        }
        drop(turn);
        cx.or_warn(chores::summon_driver(&cx));
    });
    Ok(Remainder::Waiting)
}

fn due(memory: &Memory) -> Result<Option<Timestamp>> {
    let config = memory.cx.config(Some(&memory.project))?;
    let trigger = config.first(|file| file.consolidation.trigger).unwrap_or_default();
    if trigger == Trigger::Manual {
        return Ok(None);
    }
    let mut waiting = [memory.cards::<Report>()?, memory.cards::<Comment>()?].concat();
    waiting.retain(|card| !card.is_consolidated);
    let oldest = waiting.iter().map(|card| card.created).min();
    Ok(match trigger {
        Trigger::Count => {
            oldest.filter(|_| waiting.len() >= config.first(|file| file.consolidation.count).unwrap_or(5))
        }
        _ => oldest
            .zip(config.period(|file| file.consolidation.every, 1))
            .and_then(|(at, wait)| at.checked_add(wait).ok()),
    })
}
