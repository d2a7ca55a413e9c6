//! Moving what has had its time into the archive, where it is out of lists and searches and never erased.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::Memory;
use crate::model::Result;
use crate::model::memory::Record;
use crate::model::memory::decision::{self, Decision, Succession};
use crate::model::memory::id::Named;
use crate::model::memory::note::{self, Comment, Report};
use crate::store::memory::Batch;

/// Each session that pm did not start leaves a file, which is of no use after this long.
const UNHEARD: Duration = Duration::from_hours(30 * 24);

pub struct Expired {
    pub id: String,
    pub at: Timestamp,
    pub by: String,
    pub what: String,
}

pub fn archive(memory: &Memory, is_dry_run: bool) -> Result<Vec<Expired>> {
    let (config, now) = (memory.cx.config(Some(&memory.project))?, memory.cx.now());
    let is_past = |keep: Option<Duration>, then: Timestamp| {
        keep.is_some_and(|keep| Duration::try_from(now.duration_since(then)).is_ok_and(|age| age >= keep))
    };
    let mut batch = memory.project.batch()?;
    let (backlog, decisions) = (memory.tree()?, memory.cards::<Decision>()?);

    let keep = config.period(|file| file.retention.comments, 30);
    let is_awaited =
        |card: &note::Card| card.awaits_reader && backlog.get(&card.task).is_some_and(|task| task.status.is_open());
    let mut expired = notes::<Comment>(memory, &mut batch, |card| is_past(keep, card.created) && !is_awaited(card))?;
    let keep = config.period(|file| file.retention.reports, 7);
    expired.extend(notes::<Report>(memory, &mut batch, |card| is_past(keep, card.created))?);

    // Its time counts from when it ceased to hold.
    let (keep, succession) = (config.period(|file| file.retention.decisions, 90), Succession::among(&decisions));
    let is_over = |card: &&decision::Card| {
        let replaced = succession.after(&card.id).next().map(|next| next.updated.max(card.created));
        !succession.status(card).holds() && is_past(keep, replaced.unwrap_or(card.updated))
    };
    for card in decisions.iter().filter(is_over) {
        // What replaced it may be out of sight by the time that it is brought back.
        let decision = memory.shelf::<Decision>().get(&card.id)?;
        let decision = Decision { status: succession.status(card), ..decision };
        batch.put_at(archive_place::<Decision>(memory, &card.id), &memory.shelf(), &decision)?;
        batch.discard(memory.shelf::<Decision>().place(&card.id));
        let what = format!("the decision {}", card.label());
        expired.push(Expired { id: card.id.clone(), at: card.created, by: card.by.clone(), what });
    }
    if !is_dry_run {
        batch.commit()?;
        memory.project.forget_conduct(now.checked_sub(UNHEARD).unwrap_or(Timestamp::MIN))?;
    }
    Ok(expired)
}

fn notes<R: Record<Card = note::Card>>(
    memory: &Memory,
    batch: &mut Batch,
    is_over: impl Fn(&note::Card) -> bool,
) -> Result<Vec<Expired>> {
    let over = memory.cards::<R>()?.into_iter().filter(|card| card.is_consolidated && is_over(card));
    let expire = |note::Card { id, task, by, created, .. }| {
        batch.relocate(memory.shelf::<R>().place(&id), archive_place::<R>(memory, &id));
        Expired { what: format!("the {} {id} on task {task}", R::NOUN), id, at: created, by }
    };
    Ok(over.map(expire).collect())
}

/// The name of a file that was written by hand may have been used before.
fn archive_place<R: Record>(memory: &Memory, id: &str) -> PathBuf {
    let archive = memory.shelf::<R>().archive();
    let mut names = [id.to_owned()].into_iter().chain((2..).map(|number| format!("{id}-{number}")));
    archive.place(&names.find(|name| !archive.has(name)).unwrap_or_default())
}
