//! Jobs. Whoever changes one holds its lock, which a worker does for as long as it lives.

mod settle;
mod spawn;
mod work;

use clap::Args;

pub use self::settle::{Apply, Cancel, cancel_all};
pub use self::spawn::Spawn;
pub use self::work::{tend, work};
use super::context::InProject;
use super::{Context, Operation, Unasked};
use crate::model::job::Job;
use crate::model::memory::id;
use crate::model::{Failure, Result};
use crate::store::Project;

/// Set for a job and all that it starts.
const VARIABLE: &str = "PM_JOB";

// The argument and flag of every command that works on one job.
#[derive(Args, Clone)]
pub struct OnJob {
    /// The job's id, or enough of its start
    #[arg(value_name = "JOB")]
    pub id: String,
    #[command(flatten)]
    pub within: InProject,
}

impl OnJob {
    fn find(&self, cx: &Context) -> Result<(Project, Job)> {
        let project = cx.project(&self.within)?;
        let job =
            id::pick("job", &self.id, &project.jobs()?).map_err(|failure| failure.hint("see `pm job list`"))?.clone();
        if is_callers(cx, &project, &job) {
            Ok((project, job))
        } else {
            Err(Failure::conflict("that job is another agent's", "see `pm job list`"))
        }
    }
}

/// List the jobs, oldest first. An agent gets its own
#[derive(Args, Default)]
pub struct List {
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for List {
    const NAME: &'static str = "job list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Job>;

    fn run(self, cx: &Context) -> Result<Vec<Job>> {
        let project = cx.project(&self.within)?;
        let mut jobs = project.jobs()?;
        jobs.retain(|job| is_callers(cx, &project, job));
        if jobs.iter().any(Job::is_live) && !super::chores::has_driver(cx) {
            cx.or_warn(super::chores::keep_moving(cx, &project));
        }
        Ok(jobs)
    }
}

fn is_callers(cx: &Context, project: &Project, job: &Job) -> bool {
    let is_in_its_scope =
        || cx.own_scope(project).is_some_and(|own| project.scopes().get(own).is_ok_and(|own| own.id == job.scope.id));
    cx.caller.is_person() || (job.parent == cx.caller.name && is_in_its_scope())
}

/// As it is now, if it is still on the schedule.
fn scheduled(project: &Project, id: &str) -> Result<Option<Job>> {
    Ok(project.landing().schedule()?.jobs.into_iter().find(|job| job.id == id))
}

fn store(project: &Project, job: &Job) -> Result<()> {
    project
        .landing()
        .update_schedule(|all| all.jobs.iter_mut().filter(|one| one.id == job.id).for_each(|one| one.clone_from(job)))
}
