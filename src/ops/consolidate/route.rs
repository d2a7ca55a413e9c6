//! What each group of findings becomes: a decision, a task to triage, or nothing new.

use serde::Serialize;

use crate::model::memory::decision::{self, Decision, Succession};
use crate::model::memory::finding::{Group, Sort, Wording};
use crate::model::memory::task::{self, Kind, Priority, Task};
use crate::model::memory::{self, Stamp};
use crate::model::{Result, text};
use crate::ops::memory::Memory;
use crate::store::memory::Batch;

const TITLE_BYTES: usize = 300;
const TAG: &str = "consolidated";

#[derive(Debug, Serialize)]
pub struct Routed {
    pub outcome: Outcome,
    /// `decision` or `task`.
    pub record: &'static str,
    pub id: String,
    pub title: String,
    /// The reports and comments that said it.
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// A decision that one source has named.
    Proposed,
    /// A decision that a second source has confirmed.
    Accepted,
    Filed,
    /// It was on record already.
    Known,
}

/// The wording and the id of each record.
type Known = Vec<(Wording, String)>;

pub fn route(memory: &Memory, batch: &mut Batch, mut groups: Vec<Group>) -> Result<Vec<Routed>> {
    groups.retain(|group| group.sort != Sort::Note);
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let (stamp, decisions) = (memory.own_stamp(), memory.cards::<Decision>()?);
    let succession = Succession::among(&decisions);
    let known = |title: &str, id: &String| (Wording::of(title), id.clone());
    // What was superseded is not decided anew by a report from before that.
    let archived = memory.survey(&memory.shelf::<Decision>().archive(), &[])?.cards;
    let mut decided: Known = decisions.iter().chain(&archived).map(|card| known(&card.title, &card.id)).collect();
    // What is reported again after it was done may have come back.
    let tasks = memory.cards::<Task>()?.into_iter().filter(|card| card.status != task::Status::Done);
    let mut filed: Known = tasks.map(|card| known(&card.title, &card.id)).collect();
    let holds = |id: &str| succession.after(id).next().is_none() && archived.iter().all(|card| card.id != id);

    let mut routed: Vec<Routed> = Vec::new();
    for group in &groups {
        let is_decision = group.sort == Sort::Decision;
        let title = text::clip(
            &format!("{}{}", if group.sort == Sort::Conflict { "Resolve: " } else { "" }, group.title),
            TITLE_BYTES,
        );
        let (records, record) = if is_decision { (&mut decided, "decision") } else { (&mut filed, "task") };
        let sources = memory::distinct(group.findings.iter().map(|finding| &finding.source));
        let said = group.findings.iter().filter(|_| group.sort != Sort::Conflict).map(|finding| &finding.text);
        let wordings: Vec<_> = [&title].into_iter().chain(said).map(|text| Wording::of(text)).collect();
        let same = records
            .iter()
            .find(|(known, _)| wordings.iter().any(|wording| wording.is_near(known)))
            .map(|(_, id)| id.clone());
        let (outcome, id) = match same {
            Some(id) if is_decision && holds(&id) && routed.iter().all(|done| done.id != id) => {
                (confirm(memory, batch, &id, &sources, &stamp)?, id)
            }
            Some(id) => (Outcome::Known, id),
            None if is_decision => {
                let (status, outcome) = match sources.len() {
                    1 => (decision::Status::Proposed, Outcome::Proposed),
                    _ => (decision::Status::Accepted, Outcome::Accepted),
                };
                let decision = Decision {
                    id: memory.shelf::<Decision>().new_id(),
                    title: title.clone(),
                    status,
                    task: group.findings.first().map(|finding| finding.task.clone()),
                    context: evidence(group),
                    tags: vec![TAG.into()],
                    sources: sources.clone(),
                    created: stamp.clone(),
                    ..Decision::default()
                };
                batch.put(&memory.shelf(), &decision).map(|()| (outcome, decision.id))?
            }
            None => {
                let task = task_for(group, memory.shelf::<Task>().new_id(), &title, &stamp);
                batch.put(&memory.shelf(), &task).map(|()| (Outcome::Filed, task.id))?
            }
        };
        records.push(known(&title, &id));
        routed.push(Routed { outcome, record, id, title, sources });
    }
    Ok(routed)
}

/// Only what a consolidation has proposed is accepted by one. A person's proposal is the person's to accept.
fn confirm(memory: &Memory, batch: &mut Batch, id: &str, sources: &[String], stamp: &Stamp) -> Result<Outcome> {
    let mut decision = memory.shelf::<Decision>().get(id)?;
    let is_own = decision.status == decision::Status::Proposed && !decision.sources.is_empty();
    memory::extend(&mut decision.sources, sources);
    if !is_own || decision.sources.len() < 2 {
        return Ok(Outcome::Known);
    }
    (decision.status, decision.updated) = (decision::Status::Accepted, Some(stamp.clone()));
    batch.put(&memory.shelf(), &decision).map(|()| Outcome::Accepted)
}

fn task_for(group: &Group, id: String, title: &str, stamp: &Stamp) -> Task {
    let (kind, priority) = if group.sort == Sort::Conflict { (Kind::Bug, Priority::High) } else { Default::default() };
    let (status, description) = (task::Status::Triage, evidence(group));
    Task { id, title: title.into(), kind, status, priority, description, created: stamp.clone(), ..Task::default() }
}

/// Every wording is kept, so that joining them loses nothing.
fn evidence(group: &Group) -> String {
    let lines =
        group.findings.iter().map(|finding| format!("- On task {}: {}", finding.task, text::clip(&finding.text, 4000)));
    format!(
        "From reports and comments:{}",
        memory::distinct(lines.take(200)).iter().map(|line| format!("\n{line}")).collect::<String>()
    )
}
