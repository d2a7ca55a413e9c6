use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use super::activity::Happening;
use super::context::InProject;
use super::{Context, Operation, Unasked, cost, snapshot};
use crate::model::check::Verdict;
use crate::model::cost::Usage;
use crate::model::journal::{Change, Deed};
use crate::model::{Result, duration};

/// A shorter one is no absence.
pub const ABSENCE: std::time::Duration = std::time::Duration::from_hours(1);

/// Say what happened while you were away: what landed, failed and was decided, what it cost, and what waits
#[derive(Args, Default)]
pub struct Digest {
    /// From when, such as 12h or 2027-01-31 [default: when you left the dashboard, or 24h if that was just now]
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    #[command(flatten)]
    pub within: InProject,
    #[arg(skip)]
    pub from: Option<Timestamp>,
}

#[derive(Debug, Default, Serialize)]
pub struct Digested {
    pub since: Timestamp,
    pub landed: Vec<Happening>,
    pub failed: Vec<Happening>,
    pub decided: Vec<Happening>,
    pub cost: Usage,
    /// The needs, the most urgent first, and then what is still to be started.
    pub waits: Vec<String>,
}

impl Digested {
    pub fn has_news(&self) -> bool {
        self.landed.len() + self.failed.len() + self.decided.len() > 0 || self.cost.tokens() > 0
    }
}

impl Operation for Digest {
    const NAME: &'static str = "digest";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Digested;

    fn run(self, cx: &Context) -> Result<Digested> {
        let left = self.from.or(absent_since(cx)).filter(|_| self.since.is_none());
        let since = left.map_or_else(|| duration::since(self.since.as_deref().or(Some("24h")), cx.now()), Ok)?;
        let (mut digest, mut needs, mut planned) = (Digested { since, ..Digested::default() }, Vec::new(), Vec::new());
        for project in cx.one_or_all(&self.within, self.within.project.is_none())? {
            let sums = cx.or_warn(cost::tally(cx, &project)).unwrap_or_default();
            digest.cost = sums.iter().filter(|sum| sum.at >= since).map(|sum| sum.usage).chain([digest.cost]).sum();
            let journal = project.journal_since(since)?;
            let undone = Vec::from_iter(journal.iter().filter_map(|entry| entry.change.undone_merge()));
            for entry in &journal {
                let list = match &entry.change {
                    Change::FeatureMerged { before, after, .. } if before != after && !undone.contains(&after) => {
                        &mut digest.landed
                    }
                    Change::Checked { verdict: Verdict::Failed | Verdict::BaseFails, .. }
                    | Change::SentBack { .. }
                    | Change::Scheduled { is_failure: true, .. }
                    | Change::Piloted { deed: Deed::Stalled, .. } => &mut digest.failed,
                    Change::TaskChanged { action, .. } if action == "failed" => &mut digest.failed,
                    Change::Piloted { deed: Deed::Decided, .. } => &mut digest.decided,
                    _ => continue,
                };
                list.push(Happening::of(&project, entry));
            }
            let (now, name) = (snapshot::of_project(&project, None), &project.name);
            needs.extend(now.needs().into_iter().map(|(_, scope)| (scope.attention, scope.headline(name))));
            let schedule = &now.projects[0].schedule;
            planned.extend(schedule.runs.iter().map(|run| {
                format!(
                    "{name} · the run of {} is {}, with {} of {} done",
                    run.title,
                    run.standing(),
                    run.done,
                    run.total
                )
            }));
            let waiting = schedule.waiting.iter().filter(|feature| feature.fault.is_none());
            planned.extend(waiting.map(|feature| format!("{name}/{} · waits for a place", feature.name)));
            planned.extend(
                schedule
                    .jobs
                    .iter()
                    .map(|job| format!("{name}/{} · job {}, {}: {}", job.scope.name, job.id, job.title, job.state)),
            );
        }
        needs.sort_by_key(|(kind, _)| *kind);
        Ok(Digested { waits: needs.into_iter().map(|(_, line)| line).chain(planned).collect(), ..digest })
    }
}

/// When the person left the dashboard, if that was long enough ago.
pub fn absent_since(cx: &Context) -> Option<Timestamp> {
    cx.dirs.last_visit().filter(|left| cx.now().duration_since(*left).unsigned_abs() >= ABSENCE)
}
