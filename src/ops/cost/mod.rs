//! What agents, jobs and deciders have used.

mod tally;

use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;

pub use self::tally::{note_conversation, objection, tally};
use super::context::InProject;
use super::memory::Memory;
use super::{Context, Operation, Unasked};
use crate::model::cost::{Overrun, Usage};
use crate::model::memory::id::Named;
use crate::model::memory::words;
use crate::model::{Result, duration};
use crate::store::Project;
use crate::store::ledger::Sum;

words! {
    By { #[default] Feature, Agent, Task, Project, Model, Day, }
}

/// Show the tokens that have been used, and their price where that is known
///
/// Merged and deleted features are included. A task's row includes the tasks in it.
#[derive(Args, Clone, Default, PartialEq)]
pub struct Cost {
    /// What a row is for
    #[arg(long, default_value_t, ignore_case = true)]
    pub by: By,
    /// Only since then, such as 7d or 2027-01-31
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Of every project, as outside one
    #[arg(long, conflicts_with = "project")]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Default, Serialize)]
pub struct Bill {
    pub by: By,
    /// The largest first, or days in their order.
    pub rows: Vec<Row>,
    pub total: Row,
    pub overruns: Vec<Overrun>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    pub name: String,
    pub tokens: u64,
    #[serde(flatten)]
    pub usage: Usage,
}

impl Row {
    fn of(name: String, parts: Vec<Usage>) -> Self {
        let usage: Usage = parts.into_iter().sum();
        Self { name, tokens: usage.tokens(), usage }
    }
}

impl Operation for Cost {
    const NAME: &'static str = "cost";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Bill;

    fn run(self, cx: &Context) -> Result<Bill> {
        let (projects, since) =
            (cx.one_or_all(&self.within, self.all)?, duration::since(self.since.as_deref(), cx.now())?);
        let (mut rows, mut total, mut overruns) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for project in &projects {
            let mut sums =
                if self.all { cx.or_warn(tally(cx, project)).unwrap_or_default() } else { tally(cx, project)? };
            sums.retain(|sum| sum.at >= since);
            let is_local = projects.len() > 1 && matches!(self.by, By::Feature | By::Agent | By::Task);
            let prefix = if is_local { format!("{}/", project.name) } else { String::new() };
            for (sum, names) in sums.iter().zip(self.names(cx, project, &sums)?) {
                names.iter().for_each(|name| rows.entry(format!("{prefix}{name}")).or_default().push(sum.usage));
                total.push(sum.usage);
            }
            overruns.extend(project.landing().totals().overrun);
        }
        let mut rows: Vec<_> = rows.into_iter().map(|(name, parts)| Row::of(name, parts)).collect();
        if self.by != By::Day {
            rows.sort_by_key(|row| std::cmp::Reverse(row.tokens));
        }
        Ok(Bill { by: self.by, rows, total: Row::of("Total".into(), total), overruns })
    }
}

impl Cost {
    /// For each sum, the rows that it counts in.
    fn names(&self, cx: &Context, project: &Project, sums: &[Sum]) -> Result<Vec<Vec<String>>> {
        let tree = (self.by == By::Task).then(|| Memory::of(cx, project)?.tree()).transpose()?;
        let of_task = |id: &String| {
            let tree = tree.as_ref()?;
            Some(tree.lineage(tree.place(id)?).map(|place| tree.cards()[place].label()).collect())
        };
        // A feature goes by its latest name.
        let mut latest: BTreeMap<_, _> =
            sums.iter().map(|sum| (sum.payer.scope.id.clone(), sum.payer.scope.name.clone())).collect();
        latest.extend(project.scopes().all()?.into_iter().flatten().map(|scope| (scope.id, scope.name)));
        let names = |Sum { at, model, payer, .. }: &Sum| match self.by {
            By::Feature => vec![latest[&payer.scope.id].clone()],
            By::Agent => vec![format!("{}@{}", payer.agent, latest[&payer.scope.id])],
            By::Task => payer.task.as_ref().and_then(of_task).unwrap_or_else(|| vec!["no task".into()]),
            By::Project => vec![project.name.clone()],
            By::Model => vec![model.clone()],
            By::Day => vec![crate::sys::local_time(*at, "%F")],
        };
        Ok(sums.iter().map(names).collect())
    }
}
