use clap::Args;

use super::OnTask;
use crate::git::Branches;
use crate::model::Result;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::decision;
use crate::model::memory::dossier::Dossier;
use crate::model::memory::note;
use crate::model::memory::relevance::Term;
use crate::model::memory::task::{Card, Task};
use crate::model::scope::MAIN;
use crate::ops::decision::Recall;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

const BY_THEIR_WORDS: usize = 4;
const BY_THEIR_TASKS: usize = 8;

/// Print a task with its trail: briefs, decisions, comments, reports, checks, merge commit and history
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub task: OnTask,
}

impl Operation for Show {
    const NAME: &'static str = "task show";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Dossier;

    fn run(self, cx: &Context) -> Result<Dossier> {
        let memory = Memory::open(cx, &self.task.within)?;
        dossier(&memory, &memory.backlog()?, &self.task.id)
    }
}

pub(super) fn place_of(memory: &Memory, backlog: &Backlog, written: &str) -> Result<usize> {
    Ok(backlog.place(&memory.pick::<Task>(written, backlog.cards())?.id).unwrap_or_default())
}

pub fn dossier(memory: &Memory, backlog: &Backlog, written: &str) -> Result<Dossier> {
    let place = place_of(memory, backlog, written)?;
    let lineage: Vec<_> = backlog.lineage(place).map(|at| &backlog.cards()[at]).collect();
    let card = lineage[0];
    let mut task = memory.shelf::<Task>().get(&card.id)?;
    (task.parent, task.depends_on) = (card.parent.clone(), card.depends_on.clone());
    if task.kind.is_group() {
        task.status = card.status;
    }
    add_what_open_features_know(memory, &mut task)?;

    let is = |card: &Card, name: &String| *name == card.id || card.aliases.contains(name);
    let awaited = crate::model::memory::distinct(lineage.iter().flat_map(|card| &card.depends_on));
    let dependencies: Vec<_> = awaited.iter().filter_map(|id| backlog.get(id)).cloned().collect();

    let recall = Recall::of(
        memory,
        &Term::of_prose(&format!("{}\n{}\n{}", task.title, task.criteria.join("\n"), task.description)),
    )?;
    let is_own = |made: &decision::Card| {
        let is_from_its_feature =
            || made.feature.iter().any(|on| task.features.iter().any(|held| held.route.first() == Some(&on.id)));
        made.task.as_ref().map_or_else(is_from_its_feature, |name| is(card, name))
    };
    let kin = || lineage[1..].iter().copied().chain(&dependencies).chain(backlog.below(place));
    let is_of_kin =
        |made: &decision::Card| recall.holds(made) && made.task.iter().any(|name| kin().any(|other| is(other, name)));
    let mut related: Vec<_> = recall.newest(is_of_kin).into_iter().take(BY_THEIR_TASKS).collect();
    related.extend(recall.telling(|made| !is_own(made) && !related.contains(&made)).into_iter().take(BY_THEIR_WORDS));

    Ok(Dossier {
        ancestors: lineage[1..].iter().copied().cloned().collect(),
        children: backlog
            .below(place)
            .iter()
            .filter(|other| other.parent.as_ref() == Some(&card.id))
            .cloned()
            .collect(),
        progress: backlog.node(place).progress,
        edited: task.live_claim().and_then(|claim| memory.project.conduct(&claim.by).peek()?.tally(&task.id)),
        dependants: backlog.cards().iter().filter(|other| other.depends_on.contains(&card.id)).cloned().collect(),
        waits_for: backlog.waits_for(place),
        comments: memory.records(true, |note: &note::Card| lineage.iter().any(|card| is(card, &note.task)))?,
        reports: memory.records(true, |note: &note::Card| is(card, &note.task))?,
        decisions: recall.read(recall.newest(is_own).into_iter().rev()),
        related_decisions: recall.read(related),
        dependencies,
        task,
    })
}

/// A task's file gets these only when the feature ends.
fn add_what_open_features_know(memory: &Memory, task: &mut Task) -> Result<()> {
    let (project, branches) = (&memory.project, Branches::of(memory.project.worktree(MAIN)));
    for holding in task.features.iter_mut().filter(|holding| holding.ending.is_none() && holding.route.len() == 1) {
        if let Some(scope) = project.scopes().by_id(holding.carrier())? {
            holding.remember(&scope, branches.tip(&scope.branch).as_deref(), project.summary(&scope.name)?.text()?);
        }
    }
    Ok(())
}
