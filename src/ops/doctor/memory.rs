//! What an edit by hand or a pull can do to tasks and decisions.

use super::Finding;
use crate::model::Failure;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::decision::Decision;
use crate::model::memory::note::{Comment, Report};
use crate::model::memory::task::Task;
use crate::model::memory::{Record, cycle};
use crate::store::Project;

pub fn check(project: &Project) -> Vec<Finding> {
    let mut faults = Vec::from_iter(project.docs().categories().err());
    let backlog = Backlog::new(cards::<Task>(project, &mut faults), Vec::new());
    drop((
        cards::<Decision>(project, &mut faults),
        cards::<Comment>(project, &mut faults),
        cards::<Report>(project, &mut faults),
    ));
    faults.extend(cycle::check(&[], backlog.cards()).err());
    faults.into_iter().map(|failure| Finding::error(&project.name, failure)).collect()
}

fn cards<R: Record>(project: &Project, faults: &mut Vec<Failure>) -> Vec<R::Card> {
    let Ok(survey) = project.shelf::<R>().survey(&[]).map_err(|fault| faults.push(fault)) else { return Vec::new() };
    faults.extend(survey.faults.into_iter().map(|(_, fault)| fault));
    survey.cards
}
