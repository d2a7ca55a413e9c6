//! Making decisions and tasks of what reports and comments say.

mod cluster;
mod route;
mod trigger;

use clap::Args;
use serde::Serialize;

pub use self::route::{Outcome, Routed};
pub use self::trigger::{attempt, schedule};
use super::context::InProject;
use super::memory::Memory;
use super::{Context, Operation, Unasked};
use crate::model::memory::finding;
use crate::model::memory::note::{Card, Comment, Report};
use crate::model::{Result, text};
use crate::store::project::Guarded;

/// Make decisions and tasks of what new reports and comments say, and mark those as consolidated
///
/// Duplicates are found locally. The harness of the `plain` agent then groups what is related, in a
/// read-only headless run. If that fails, nothing changes. The setting `consolidation.trigger` has it run by itself.
#[derive(Args, Default)]
pub struct Run {
    /// Only say what would be made. The model is still asked, unless --local is given too
    #[arg(long)]
    pub dry_run: bool,
    /// Ask no model
    #[arg(long)]
    pub local: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Default, Serialize)]
pub struct Consolidated {
    pub reports: usize,
    /// Those past `consolidation.max_reports`, which wait for the next run.
    pub reports_left: usize,
    pub comments: usize,
    pub findings: usize,
    /// Findings that only repeated another.
    pub duplicates: usize,
    pub routed: Vec<Routed>,
    /// Why no model grouped the findings.
    pub notice: Option<String>,
    pub is_dry_run: bool,
}

impl Operation for Run {
    const NAME: &'static str = "consolidate run";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Consolidated;

    fn run(self, cx: &Context) -> Result<Consolidated> {
        let memory = Memory::open(cx, &self.within)?;
        let _turn = memory.project.lock(Guarded::Consolidation)?;
        self.consolidate(&memory)
    }
}

impl Run {
    fn consolidate(&self, memory: &Memory) -> Result<Consolidated> {
        let is_new = |card: &Card| !card.is_consolidated;
        let (mut reports, comments) =
            (memory.records::<Report>(false, is_new)?, memory.records::<Comment>(false, is_new)?);
        let most = memory.cx.config(Some(&memory.project))?.first(|file| file.consolidation.max_reports);
        let reports_left = most.map_or(0, |most| reports.drain(reports.len().min(most.get())..).len());
        let findings: Vec<_> =
            reports.iter().flat_map(finding::of_report).chain(comments.iter().map(finding::of_comment)).collect();
        let mut done = Consolidated {
            reports: reports.len(),
            reports_left,
            comments: comments.len(),
            findings: findings.len(),
            is_dry_run: self.dry_run,
            ..Default::default()
        };
        let mut groups = finding::group(findings);
        done.duplicates = done.findings - groups.len();
        if !self.local && !groups.is_empty() {
            match cluster::Clusterer::find(memory)? {
                Ok(clusterer) => groups = clusterer.merge(groups)?,
                Err(why) => done.notice = Some(format!("Related findings were not grouped: {why}.")),
            }
        }

        let mut batch = memory.project.batch()?;
        done.routed = route::route(memory, &mut batch, groups)?;
        // They are read again, since the model may have taken long.
        for report in reports.iter().filter_map(|report| memory.shelf::<Report>().find(&report.id).transpose()) {
            batch.put(&memory.shelf(), &Report { consolidated: true, ..report? })?;
        }
        for comment in comments.iter().filter_map(|comment| memory.shelf::<Comment>().find(&comment.id).transpose()) {
            batch.put(&memory.shelf(), &Comment { consolidated: true, ..comment? })?;
        }
        if !self.dry_run && done.reports + done.comments > 0 {
            batch.commit()?;
            let (reports, comments) = (text::count(done.reports, "report"), text::count(done.comments, "comment"));
            memory.tell(&memory.actor()?.stamp, format!("consolidated {reports} and {comments}"));
        }
        Ok(done)
    }
}
