//! Runs and waiting features: what the driver dispatches as soon as it can.

mod advance;
mod waiting;

use clap::Args;
use serde::Serialize;

pub use self::advance::advance;
pub use self::waiting::{change_base_of_waiting, check_none_waits_as, enqueue, is_waiting};
use super::context::InProject;
use super::memory::Memory;
use super::{Context, Operation, Unasked, checks, chores, feat};
use crate::model::journal::Change;
use crate::model::memory::task::Task;
use crate::model::schedule::{self, Waiting};
use crate::model::scope::MAIN;
use crate::model::{Failure, Result, text};
use crate::store::Project;
use crate::store::landing::Turn;

const USUAL_PARALLEL: usize = 3;

/// Work off an epic: dispatch each of its tasks as a feature once what it depends on has merged
///
/// Tasks whose expected files overlap are kept apart. Running it again resumes it, with the options that you
/// then give. With no task, it lists the runs and the features that wait for a place.
#[derive(Args, Clone, Default)]
pub struct Run {
    /// The epic, or any task with tasks in it
    #[arg(value_name = "EPIC")]
    pub task: Option<String>,
    /// How many features work at once. One that waits for you does not count [default: 3]
    #[arg(long, value_name = "N", requires = "task", value_parser = clap::value_parser!(u16).range(1..))]
    pub parallel: Option<u16>,
    /// Send ready features whose checks pass through the merge queue
    #[arg(long, requires = "task")]
    pub land: bool,
    /// Leave ready features for you again
    #[arg(long, requires = "task", conflicts_with = "land")]
    pub no_land: bool,
    /// The team of each feature [default: solo]
    #[arg(long, value_name = "NAME", requires = "task")]
    pub workflow: Option<String>,
    /// Dispatch and queue nothing more for now. Its features go on
    #[arg(long, requires = "task", conflicts_with_all = ["stop", "land", "no_land", "parallel", "workflow"])]
    pub pause: bool,
    /// End the run, or give up the waiting feature of that name. Open features stay
    #[arg(long, requires = "task", conflicts_with_all = ["land", "no_land", "parallel", "workflow"])]
    pub stop: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Scheduled {
    pub runs: Vec<schedule::Run>,
    pub waiting: Vec<Waiting>,
}

impl Operation for Run {
    const NAME: &'static str = "run";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Scheduled;

    fn run(self, cx: &Context) -> Result<Scheduled> {
        let memory = Memory::open(cx, &self.within)?;
        let project = &memory.project;
        if let Some(written) = &self.task {
            // Once this returns, a dispatch that was under way is over.
            let _turn = project.landing().take_turn(Turn::Dispatch)?;
            let what = match self.stop && waiting::give_up(project, written)? {
                true => format!("gave up {written}, which was waiting"),
                false if self.stop || self.pause => self.halt(&memory, written)?,
                false => self.start(&memory, written)?,
            };
            tell(cx, project, MAIN, what, false);
        }
        let schedule = project.landing().schedule()?;
        if schedule.has_dispatches() && !project.is_closed(MAIN) {
            chores::keep_moving(cx, project)?;
        }
        Ok(Scheduled { runs: schedule.runs, waiting: schedule.waiting })
    }
}

impl Run {
    fn start(&self, memory: &Memory, written: &str) -> Result<String> {
        let (cx, project, backlog) = (memory.cx, &memory.project, memory.backlog()?);
        let card = memory.pick::<Task>(written, backlog.cards())?;
        let below = backlog.below(backlog.place(&card.id).unwrap_or_default());
        if !below.iter().any(|card| card.status.is_open() && !card.kind.is_group()) {
            let hint = format!("add some with --parent {0}, or dispatch it alone: pm feat new --task {0}", card.id);
            return Err(Failure::conflict(format!("task {} has no open task in it", card.id), hint));
        }
        if project.is_closed(MAIN) {
            return Err(Failure::conflict(format!("`{}` is closed", project.name), "run `pm open`"));
        }
        if self.land && cx.config(Some(project))?.recipe().is_none() {
            return Err(checks::unset(project).context("--land merges only what has passed the checks"));
        }
        feat::create::workflow(cx, project, &feat::Team { workflow: self.workflow.clone(), ..Default::default() })?;
        project.landing().update_schedule(|all| {
            let earlier = all.runs.extract_if(.., |run| run.task == card.id).next();
            let mut run = earlier.unwrap_or(schedule::Run {
                task: card.id.clone(),
                parallel: USUAL_PARALLEL,
                since: cx.now(),
                ..Default::default()
            });
            // Only the end of a pause is no wish to try again what the person has deleted.
            run.dispatched.retain(|_| run.is_paused);
            (run.title, run.is_paused, run.fault, run.impasse) = (card.title.clone(), false, None, None);
            run.parallel = self.parallel.map_or(run.parallel, Into::into);
            run.lands = (run.lands || self.land) && !self.no_land;
            run.workflow = self.workflow.clone().or(run.workflow);
            (run.done, run.total) = advance::progress(below);
            all.runs.push(run);
        })?;
        Ok(format!("started the run of {}", card.title))
    }

    fn halt(&self, memory: &Memory, written: &str) -> Result<String> {
        let id = memory.id_of::<Task>(written).unwrap_or_else(|_| written.into());
        let title = memory.project.landing().update_schedule(|all| {
            let place = all.runs.iter().position(|run| run.task == id)?;
            all.runs[place].is_paused = true;
            Some(if self.stop { all.runs.remove(place).title } else { all.runs[place].title.clone() })
        })?;
        let title = title
            .ok_or_else(|| Failure::not_found(format!("there is no run of `{written}`"), "`pm run` lists them"))?;
        Ok(format!("{} the run of {title}", if self.stop { "ended" } else { "paused" }))
    }
}

pub fn tell(cx: &Context, project: &Project, scope: &str, what: String, is_failure: bool) {
    cx.or_warn(cx.record(project, scope, Change::Scheduled { what: text::summary(&what), is_failure }));
}
