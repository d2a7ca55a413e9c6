//! Starting jobs, which is the driver's part, and doing one, which a worker does that outlives the driver.

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::settle::{leftovers, put_away};
use crate::git::Git;
use crate::harness::{Errand, Reach};
use crate::model::cost::Payer;
use crate::model::job::{AT_ONCE, Job, State};
use crate::model::scope::MAIN;
use crate::model::{Failure, IoContext, Result, name, text};
use crate::ops::errand::Courier;
use crate::ops::{Context, cost, feat, msg, schedule};
use crate::store::Project;
use crate::sys::process::{self, Family};

const PROMPT: &str = include_str!("../../../assets/job.md");
const RESULT_BYTES: usize = 8 << 10;

/// Ends the jobs whose worker or scope has gone, and starts those that there is room for.
pub fn tend(cx: &Context, project: &Project) -> Result<()> {
    let (cx, jobs) = (&cx.acting_as(name::PM), project.landing().schedule()?.jobs);
    let may_start = !project.is_closed(MAIN) && cost::objection(cx, project)?.is_none();
    let mut room = AT_ONCE.saturating_sub(jobs.iter().filter(|job| job.state == State::Running).count());
    for Job { id, scope, .. } in jobs.into_iter().filter(Job::is_live) {
        let is_orphan = project.scopes().by_id(&scope.id)?.is_none();
        let Some(lock) = project.job(&id).try_lock()? else {
            is_orphan.then(|| project.job(&id).call_off());
            continue;
        };
        match super::scheduled(project, &id)?.filter(Job::is_live) {
            Some(job) if job.state == State::Running => {
                conclude(cx, project, job, (State::Failed, "It was cut short.".into()))?
            }
            Some(job) if is_orphan => conclude(cx, project, job, (State::Cancelled, "Its feature has gone.".into()))?,
            Some(job) if may_start && room > 0 => {
                super::store(project, &Job { state: State::Running, ..job })?;
                let argv = cx.pm_command(&["worker", &id, "--project", &project.name])?;
                // It takes the lock over as its input.
                let start =
                    || process::let_loose_with(Command::new(&argv[0]).args(&argv[1..]), lock.as_input()?.into());
                start().cannot("start a job")?;
                room -= 1;
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn work(cx: &Context, project: &Project, id: &str) -> Result<()> {
    let (cx, bell) = (cx.acting_as(name::PM), project.job(id).listen_for_cancellation()?);
    let Some(job) = super::scheduled(project, id)?.filter(Job::is_live) else { return Ok(()) };
    let (mut family, (ended, ending)) = (Family::new().cannot("start a job")?, mpsc::channel());
    let cancelled = ended.clone();
    crate::sys::detach(move || {
        drop(bell.wait(None).map(|_| cancelled.send((State::Cancelled, "It was cancelled.".into()))))
    });
    let failed = |failure: Failure| (State::Failed, failure.cause);
    match furnish(project, &job) {
        Err(failure) => drop(ended.send(failed(failure))),
        Ok(payer) => {
            let (cx, project, job) = (cx.clone(), project.clone(), job.clone());
            crate::sys::detach(move || drop(ended.send(perform(&cx, &project, &job, &payer).unwrap_or_else(failed))));
        }
    }
    let outcome = ending.recv().map_err(std::io::Error::other).cannot("wait for the job")?;
    family.end_all(std::thread::sleep);
    conclude(&cx, project, job, outcome)
}

fn furnish(project: &Project, job: &Job) -> Result<Payer> {
    let (worktree, gone) = (project.job(&job.id).worktree(), || Failure::not_found("its feature has gone", ""));
    let scope = project.scopes().by_id(&job.scope.id)?.ok_or_else(gone)?;
    // git cannot add two worktrees at once.
    let _turn = project.intents().lock()?;
    Git::at(project.worktree(MAIN)).add_worktree(&worktree, &job.branch(), Some(&job.start))?;
    feat::create::copy_included(project, &worktree, false).map(|()| Payer::new(&job.parent, &scope))
}

/// Only a result that is whole, and says so, counts as done.
fn perform(cx: &Context, project: &Project, job: &Job, payer: &Payer) -> Result<(State, String)> {
    let (files, courier) = (project.job(&job.id), Courier::new(&job.harness, job.model.clone())?);
    let prompt = format!("{PROMPT}\n# {}\n\n{}", job.title, files.task()?);
    let schema = Errand::object(
        json!({ "outcome": { "type": "string", "enum": ["done", "failed"] }, "summary": { "type": "string" } }),
    );
    let limit = cx.config(Some(project))?.limit(|file| file.jobs.timeout, Duration::from_hours(2));
    let mut errand = courier.errand((prompt, Some(schema)), files.worktree(), limit.unwrap_or(Duration::MAX));
    errand.reach = Reach::Edits(job.permissions.clone());
    errand.environment.set(super::VARIABLE, &job.id);
    let result: Value = courier.send(cx, errand, (project, payer))?;
    let state = if result["outcome"] == "done" { State::Done } else { State::Failed };
    Ok((state, result["summary"].as_str().unwrap_or_default().into()))
}

/// Commits what the job has left, however it ended, and tells its parent.
pub(super) fn conclude(cx: &Context, project: &Project, mut job: Job, (state, result): (State, String)) -> Result<()> {
    let (worktree, main) = (project.job(&job.id).worktree(), Git::at(project.worktree(MAIN)));
    let is_checked_out = worktree.join(".git").is_file() && Git::at(&worktree).git_dir().join("index").is_file();
    let commit =
        || Git::at(&worktree).commit_everything(&job.branch(), &job.title).and_then(|()| leftovers(project, &job));
    let committed = if is_checked_out { commit() } else { Ok(Vec::new()) };
    job.outside = match committed.as_deref() {
        Ok([]) => None,
        Ok(ignored) => Some(format!(
            "It left files that git ignores: {}. Once the job is put away they are in the trash, and `pm undo` with their id brings them back to {}.",
            text::some_of(ignored),
            worktree.display()
        )),
        Err(_) => Some(format!("Its work is in {}.", worktree.display())),
    };
    let (state, result) = match &committed {
        Ok(_) => (state, result),
        Err(failure) => (State::Failed, format!("Its work could not be committed: {}\n\n{result}", failure.cause)),
    };
    (job.state, job.result) = (state, Some(text::clip(&result, RESULT_BYTES)));
    job.change = main.size_of_change(&job.start, &job.branch()).ok().filter(|size| !size.is_empty());
    // Told first: after a crash it is better said twice than never.
    if let Some(scope) = project.scopes().by_id(&job.scope.id)? {
        job.scope.name.clone_from(&scope.name);
        match scope.member(&job.parent) {
            _ if cx.is_agent(project, &scope.name, &job.parent) => {}
            Ok(_) => msg::call_on(cx, project, &scope, &job.parent, &job.message())?,
            Err(_) => msg::notify(cx, project, (&scope.name, &job.parent), &scope.name, &job.message())?,
        }
    }
    super::store(project, &job)?;
    let what = format!("ended job {}, {}: {}. {result}", job.id, job.title, job.state);
    schedule::tell(cx, project, &job.scope.name, what, job.state == State::Failed);
    if job.change.is_none() && committed.is_ok() { put_away(cx, project, &job) } else { Ok(()) }
}
