use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::context::InProject;
use super::memory::Memory;
use super::project::Profile;
use super::{Context, Operation, Unasked};
use crate::model::config::Code;
use crate::model::journal::Change;
use crate::model::memory::task::{Card, Task};
use crate::model::memory::{Record, cycle};
use crate::model::{Result, text};
use crate::store::foreign::{self, Haul};
use crate::store::memory::Batch;

/// Bring in the tasks, decisions, comments and reports of danielcavalli/agent-pm or piotrjura/pm
///
/// The source is only read. Old codes keep working as ids, and what was imported before is left as it is now.
#[derive(Args, Default)]
pub struct Import {
    /// Their .pm directory or the repository that has it, or a Markdown file with a list of things to do
    pub path: PathBuf,
    /// Only say what would be added
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub source: &'static str,
    /// How many of each were added.
    pub tasks: usize,
    pub decisions: usize,
    pub comments: usize,
    pub reports: usize,
    /// How many records an earlier import had brought.
    pub known: usize,
    pub unmapped: Vec<Unmapped>,
    pub is_dry_run: bool,
}

#[derive(Debug, Serialize)]
pub struct Unmapped {
    pub what: String,
    pub places: Vec<String>,
}

impl Operation for Import {
    const NAME: &'static str = "import";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Imported;

    fn run(self, cx: &Context) -> Result<Imported> {
        let (memory, mut haul) = (Memory::open(cx, &self.within)?, foreign::read(&self.path)?);
        let mut batch = memory.project.batch()?;
        let present = memory.tree()?.into_cards();
        link(&mut haul, &present);
        break_cycles(&mut haul, &present);

        let mut intake = Intake { memory: &memory, batch: &mut batch, removed: removed(&memory)?, known: 0 };
        let imported = Imported {
            source: haul.tool,
            tasks: intake.add(&haul.tasks)?,
            decisions: intake.add(&haul.decisions)?,
            comments: intake.add(&haul.comments)?,
            reports: intake.add(&haul.reports)?,
            known: intake.known,
            unmapped: haul.unmapped().into_iter().map(|(what, places)| Unmapped { what, places }).collect(),
            is_dry_run: self.dry_run,
        };
        let added = imported.tasks + imported.decisions + imported.comments + imported.reports;
        if !self.dry_run && added > 0 {
            batch.commit()?;
            memory
                .tell(&memory.actor()?.stamp, format!("imported {} from {}", text::count(added, "record"), haul.tool));
            let config = cx.config(Some(&memory.project))?;
            let code = haul.code.filter(|_| config.code().is_none()).and_then(|code| Code::try_from(code).ok());
            Profile { code, description: haul.description.filter(|_| config.description().is_none()) }
                .store(cx, &memory.project)?;
            cx.or_warn(super::consolidate::schedule(cx, &memory.project));
        }
        Ok(imported)
    }
}

struct Intake<'a, 'b> {
    memory: &'a Memory<'a>,
    batch: &'a mut Batch<'b>,
    removed: HashSet<PathBuf>,
    known: usize,
}

impl Intake<'_, '_> {
    /// Returns how many are new.
    fn add<R: Record>(&mut self, records: &[R]) -> Result<usize> {
        let shelf = self.memory.shelf::<R>();
        let is_known = |id| shelf.has(id) || shelf.archive().has(id) || self.removed.contains(&shelf.place(id));
        let new: Vec<_> = records.iter().filter(|record| !is_known(record.id())).collect();
        self.known += records.len() - new.len();
        new.iter().try_for_each(|record| self.batch.put(&shelf, record)).map(|()| new.len())
    }
}

/// What the person has removed since an earlier import stays away.
fn removed(memory: &Memory) -> Result<HashSet<PathBuf>> {
    let entries = memory.project.journal(usize::MAX, |entry| matches!(entry.change, Change::RecordsRemoved { .. }))?;
    let places = |change| if let Change::RecordsRemoved { places, .. } = change { places } else { Vec::new() };
    Ok(entries.into_iter().flat_map(|entry| places(entry.change)).collect())
}

/// Puts ids in place of the old codes by which records name each other.
fn link(haul: &mut Haul, present: &[Card]) {
    let mut ids: HashMap<_, _> = haul.tasks.iter().map(|task| (task.id.clone(), task.id.clone())).collect();
    let own = haul.tasks.iter().map(|task| (&task.aliases, &task.id));
    let named: Vec<_> = own
        .chain(haul.decisions.iter().map(|one| (&one.aliases, &one.id)))
        .chain(present.iter().map(|card| (&card.aliases, &card.id)))
        .collect();
    // A code as it stands comes before one without its project's, or in another case.
    let spellings: [fn(&String) -> Option<String>; 3] = [
        |code| Some(code.clone()),
        |code| Some(code.to_uppercase()),
        |code| Some(code.split_once('-')?.1.to_uppercase()),
    ];
    for spell in spellings {
        for (code, id) in
            named.iter().flat_map(|(codes, id)| codes.iter().filter_map(move |code| Some((spell(code)?, *id))))
        {
            ids.entry(code).or_insert_with(|| id.clone());
        }
    }
    let mut lost = Vec::new();
    let mut find = |code: &str, what: &str, place: &str| {
        let id = ids.get(code).or_else(|| ids.get(&code.to_uppercase())).cloned();
        lost.extend(id.is_none().then(|| (format!("{what} is not in the store"), format!("{place} → {code}"))));
        id
    };
    for task in &mut haul.tasks {
        let label = task.aliases.first().cloned().unwrap_or_default();
        task.parent = task.parent.take().and_then(|code| find(&code, "a parent", &label));
        for code in std::mem::take(&mut task.depends_on) {
            // The code counts as soon as a later import brings its task.
            crate::model::memory::extend(&mut task.depends_on, [find(&code, "a dependency", &label).unwrap_or(code)]);
        }
    }
    for decision in &mut haul.decisions {
        decision.task = decision.task.take().and_then(|code| find(&code, "a decision's task", &decision.id));
        decision.supersedes =
            decision.supersedes.iter().filter_map(|code| find(code, "a decision", &decision.id)).collect();
    }
    let comments = haul.comments.iter_mut().map(|comment| (&mut comment.task, &comment.id));
    for (task, id) in comments.chain(haul.reports.iter_mut().map(|report| (&mut report.task, &report.id))) {
        *task =
            find(task, "the task of a comment or report, which keeps its code,", id).unwrap_or_else(|| task.clone());
    }
    lost.into_iter().for_each(|(what, place)| haul.leave(what, place));
}

/// The other tools allow them, and no task in one could ever be started.
fn break_cycles(haul: &mut Haul, present: &[Card]) {
    let mut cards: Vec<_> = haul.tasks.iter().map(Task::card).collect();
    let places: HashMap<_, _> = cards.iter().enumerate().map(|(place, card)| (card.id.clone(), place)).collect();
    let cut = |cards: &[Card]| {
        let circle = cycle::find(present, cards)?;
        let [from, to] = circle
            .array_windows()
            .rfind(|[from, to]| places.contains_key(&from.id) && from.depends_on.contains(&to.id))?;
        Some((places[&from.id], to.id.clone(), to.aliases.first().unwrap_or(&to.id).clone()))
    };
    while let Some((place, id, code)) = cut(&cards) {
        let task = &mut haul.tasks[place];
        task.depends_on.retain(|other| *other != id);
        add_remark(task, &format!("It depended on {code}, which made a cycle."));
        cards[place] = task.card();
        haul.leave(
            "a dependency made a cycle, and was left out",
            format!("{} → {code}", cards[place].aliases.join("")),
        );
    }
}

fn add_remark(task: &mut Task, remark: &str) {
    task.description = format!("{}\n\n{remark}", task.description).trim().into();
}
