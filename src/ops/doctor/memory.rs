//! What an edit by hand or a pull can do to tasks and decisions.

use super::Finding;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::decision::Decision;
use crate::model::memory::note::{Comment, Report};
use crate::model::memory::task::{Card, Task};
use crate::model::memory::{Record, cycle, id};
use crate::model::{Failure, text};
use crate::store::Project;
use crate::sys::in_shares;

const FILES_PER_THREAD: usize = 100;

pub fn check(project: &Project) -> Vec<Finding> {
    let mut faults = Vec::from_iter(project.docs().categories().err());
    let backlog = Backlog::new(cards::<Task>(project, &mut faults), Vec::new());
    drop((
        cards::<Decision>(project, &mut faults),
        cards::<Comment>(project, &mut faults),
        cards::<Report>(project, &mut faults),
    ));
    faults.extend(cycle::check(&[], backlog.cards()).err());
    let errors = faults.into_iter().map(|failure| Finding::error(&project.name, failure));
    errors.chain(misspelt_keys(project, &backlog)).chain(unknown_tasks(project, &backlog)).collect()
}

/// With one, an open task can lose a dependency or its priority unnoticed.
fn misspelt_keys(project: &Project, backlog: &Backlog) -> impl Iterator<Item = Finding> {
    let check = |card: &&Card| {
        let shelf = project.shelf::<Task>();
        let keys = Some(shelf.unknown_keys(&card.id)).filter(|keys| !keys.is_empty())?;
        let text = format!("{} has keys that pm passes over: {}", shelf.path(&card.id).display(), text::some_of(&keys));
        Some(Finding::warning(&project.name, text, "correct their spelling, or make comments of them"))
    };
    in_shares(&Vec::from_iter(open(backlog)), FILES_PER_THREAD, check).into_iter().flatten()
}

/// A task does not wait for one that was never there. An id of pm's own is taken for that of a removed task.
fn unknown_tasks(project: &Project, backlog: &Backlog) -> impl Iterator<Item = Finding> {
    let shelf = project.shelf::<Task>();
    open(backlog).filter_map(move |card| {
        let is_unknown = |id: &&String| !(id::has_own_form(id) || shelf.has(id) || shelf.archive().has(id));
        let unknown = Vec::from_iter(card.parent.iter().chain(&card.depends_on).filter(is_unknown));
        let text =
            || format!("{} names tasks that do not exist: {}", shelf.path(&card.id).display(), text::some_of(&unknown));
        (!unknown.is_empty()).then(|| Finding::warning(&project.name, text(), "correct their ids, or take them out"))
    })
}

fn open(backlog: &Backlog) -> impl Iterator<Item = &Card> {
    backlog.cards().iter().filter(|card| card.status.is_open())
}

fn cards<R: Record>(project: &Project, faults: &mut Vec<Failure>) -> Vec<R::Card> {
    let Ok(survey) = project.shelf::<R>().survey(&[]).map_err(|fault| faults.push(fault)) else { return Vec::new() };
    faults.extend(survey.faults.into_iter().map(|(_, fault)| fault));
    survey.cards
}
