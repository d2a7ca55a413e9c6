//! What becomes of a job's work.

use std::fs;
use std::path::Path;

use clap::Args;
use walkdir::WalkDir;

use super::OnJob;
use crate::git::{Forecast, Git};
use crate::model::job::{Job, State};
use crate::model::scope::MAIN;
use crate::model::trash::What;
use crate::model::{Failure, Result, text};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked, schedule, undo};
use crate::store::Project;
use crate::sys::lock::Lock;

/// Merge a job's work into the checkout of the agent that asked for it. A conflict changes nothing
#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    pub job: OnJob,
}

/// Stop a job, or put away one that has ended. Its work stays on its branch
#[derive(Args)]
pub struct Cancel {
    #[command(flatten)]
    pub job: OnJob,
}

impl Operation for Apply {
    const NAME: &'static str = "job apply";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Job;

    fn run(self, cx: &Context) -> Result<Job> {
        let (project, job) = self.job.find(cx)?;
        let (id, branch) = (job.id.clone(), job.branch());
        let refusal = |why: &str, hint: &str| Failure::conflict(format!("job {id} {why}"), hint);
        if job.is_live() || job.state == State::Applied {
            return Err(refusal(&format!("is {}", job.state), "see `pm job list`"));
        }
        let (_lock, hold) = (project.job(&id).lock()?, Hold::take(cx, &project)?);
        let by_hand = format!("merge it by hand: git merge {branch}");
        let scope =
            project.scopes().by_id(&job.scope.id)?.ok_or_else(|| refusal("is of a feature that has gone", &by_hand))?;
        let git = hold.git(&scope.name);
        let tip = git.tip(&branch)?.filter(|_| job.change.is_some()).ok_or_else(|| {
            refusal("has no work on its branch", job.outside.as_deref().unwrap_or("see `pm job list`"))
        })?;
        if let Some(operation) = git.unfinished() {
            return Err(refusal(
                &format!("has to wait for the {operation} in `{}`", scope.name),
                "finish or abort that first",
            ));
        }
        let conflict = |files: &[String]| {
            refusal(&format!("conflicts in {}, so nothing was changed", text::some_of(files)), &by_hand)
        };
        let obstacles = match git.forecast("HEAD", &tip)? {
            Forecast::Conflicts(files) => return Err(conflict(&files)),
            Forecast::Clean { tree } => git.in_the_way_of("HEAD", &tree)?,
        };
        if !obstacles.is_empty() {
            return Err(refusal(
                &format!("would replace the untracked {}", text::some_of(&obstacles)),
                "move that away first",
            ));
        }
        let conflicts = git.take_in(&tip, &format!("Merge job: {}", job.title))?;
        if !conflicts.is_empty() {
            return git.abort_merge().and(Err(conflict(&conflicts)));
        }
        let job = Job { state: State::Applied, ..job };
        schedule::tell(cx, &project, &scope.name, format!("applied job {id}: {}", job.title), false);
        put_away(cx, &project, &job).map(|()| job)
    }
}

impl Operation for Cancel {
    const NAME: &'static str = "job cancel";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Job;

    fn run(self, cx: &Context) -> Result<Job> {
        let (project, Job { id, .. }) = self.job.find(cx)?;
        let _lock = cancel(cx, &project, &id)?;
        super::scheduled(&project, &id)?.map_or(Ok(()), |job| put_away(cx, &project, &job))?;
        self.job.find(cx).map(|(_, job)| job)
    }
}

/// For a project that is closed or deleted. Each keeps its work. The last goes first, so that none starts meanwhile.
pub fn cancel_all(cx: &Context, project: &Project) -> Result<()> {
    let jobs = project.landing().schedule()?.jobs;
    jobs.iter().rev().filter(|job| job.is_live()).try_for_each(|job| cancel(cx, project, &job.id).map(drop))
}

/// Returns the right to change it.
fn cancel(cx: &Context, project: &Project, id: &str) -> Result<Lock> {
    let lock = stop_worker(project, id)?;
    if let Some(job) = super::scheduled(project, id)?.filter(Job::is_live) {
        super::work::conclude(cx, project, job, (State::Cancelled, "It was cancelled.".into()))?;
    }
    Ok(lock)
}

fn stop_worker(project: &Project, id: &str) -> Result<Lock> {
    // One that has only just started does not listen yet.
    loop {
        project.job(id).call_off();
        match project.job(id).try_lock()? {
            Some(lock) => return Ok(lock),
            None => std::thread::sleep(std::time::Duration::from_millis(50)),
        }
    }
}

/// Takes it off the schedule. Its worktree and its branch go only if nothing would go with them.
pub(super) fn put_away(cx: &Context, project: &Project, job: &Job) -> Result<()> {
    let (files, git, branch) = (project.job(&job.id), Git::at(project.worktree(MAIN)), job.branch());
    let (worktree, tip) = (files.worktree(), git.tip(&branch)?);
    let own = git.beside(&worktree);
    // A commit that it made in a submodule is nowhere else.
    let is_spent = || -> Result<bool> {
        let has_more = !(own.uncommitted()?.is_empty() && own.repositories_inside()?.is_empty());
        Ok(!has_more && own.submodule_changes(&job.start, "HEAD")?.is_empty() && own.head().ok() == tip)
    };
    if worktree.join(".git").is_file() && is_spent() == Ok(true) {
        cx.or_warn(trash_leftovers(cx, project, job).and_then(|()| git.destroy_worktree(&worktree)));
    }
    if worktree.exists() {
        cx.warn(Failure::conflict(
            format!("{} has work that is on no branch, so it stays", worktree.display()),
            "look through it",
        ));
    } else if tip.is_some_and(|tip| tip == job.start || job.state == State::Applied) {
        cx.or_warn(git.delete_branch(&branch));
    }
    files.write_past(job)?;
    project.landing().update_schedule(|all| all.jobs.retain(|other| other.id != job.id))
}

/// Its ignored files, but for the copies of main's that it started with.
pub(super) fn leftovers(project: &Project, job: &Job) -> Result<Vec<String>> {
    let (main, own) = (project.worktree(MAIN), project.job(&job.id).worktree());
    let is_mains = |file: &Path| {
        let theirs = main.join(file.strip_prefix(&own).unwrap_or(file));
        // Reading a FIFO would wait for ever.
        file.is_file()
            && theirs.is_file()
            && fs::read(file).is_ok_and(|own| fs::read(theirs).is_ok_and(|theirs| theirs == own))
    };
    let is_copy = |path: &String| {
        let mut inside = WalkDir::new(own.join(path)).into_iter();
        inside.all(|entry| entry.is_ok_and(|entry| entry.file_type().is_dir() || is_mains(entry.path())))
    };
    Ok(Git::at(&own).ignored()?.into_iter().filter(|path| !is_copy(path)).collect())
}

fn trash_leftovers(cx: &Context, project: &Project, job: &Job) -> Result<()> {
    let worktree = project.job(&job.id).worktree();
    let home = worktree.strip_prefix(project.state()).unwrap_or(&worktree);
    let places = Vec::from_iter(leftovers(project, job)?.iter().map(|path| home.join(path.trim_suffix('/'))));
    if places.is_empty() {
        return Ok(());
    }
    let what = |_: &str| What::Leftovers { job: job.id.clone(), places: places.clone() };
    let bin = project.trash().plan(cx.now(), cx.actor(project), &project.name, what);
    project.trash().create(&bin.entry)?.take_files(project, &places)?;
    undo::collect_now_and_then(cx, project);
    Ok(())
}
