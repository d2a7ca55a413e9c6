use clap::Args;

use crate::git::Git;
use crate::harness;
use crate::model::config::Row;
use crate::model::job::{Job, State};
use crate::model::memory::{self, id};
use crate::model::scope::Variant;
use crate::model::workflow::PLAIN;
use crate::model::{Failure, Result, message};
use crate::ops::context::InScope;
use crate::ops::errand::Courier;
use crate::ops::{Context, Operation, Unasked, chores, cost, schedule};
use crate::sys::env;

/// Every snapshot holds those that are on the schedule.
const MAX_OPEN: usize = 100;

/// Hand a piece of work to a job: one headless run in its own worktree, from your last commit
///
/// Its result comes to you as a message. Five run at once, and the others wait.
#[derive(Args)]
pub struct Spawn {
    /// Any name for this request. The same one never makes a second job
    #[arg(long, value_name = "ID")]
    pub request_id: String,
    /// What it is about, in a line
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub title: String,
    /// The task, which has to stand alone; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub message: String,
    /// The harness to run it on [default: your own]
    #[arg(long, value_name = "NAME")]
    pub harness: Option<String>,
}

impl Operation for Spawn {
    const NAME: &'static str = "job spawn";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Job;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.message)
    }

    fn run(self, cx: &Context) -> Result<Job> {
        let (project, scope) = cx.scope(&InScope::default())?;
        if env::var(super::VARIABLE).is_some() || cx.origin().starts_with(project.jobs_dir()) {
            return Err(Failure::conflict(
                "a job cannot spawn a job",
                "do that work yourself, or name it in your result",
            ));
        }
        let request_id = memory::title(&self.request_id)
            .map_err(|_| Failure::invalid("a request id is one short line", "give one such as fix-tests"))?;
        let id = id::derived(&format!("{} {} {request_id}", scope.id, cx.caller.name));
        let files = project.job(&id);
        if let Some(known) = super::scheduled(&project, &id)?.or(files.past()?) {
            return Ok(known);
        }
        message::check_body(&self.message)?;
        cost::objection(cx, &project)?.map_or(Ok(()), Err)?;

        let definition = scope.member(&cx.caller.name).map_or(PLAIN, |member| &member.definition);
        let own = cx.config(Some(&project))?.agent(definition).varied(&scope.variant.clone().unwrap_or_default());
        let settings = own.clone().varied(&Variant { harness: self.harness, ..Variant::default() });
        let is_confined =
            harness::adapter(own.harness()).facts().is_sandboxed || Row::value(own.permissions.as_ref()).is_some();
        if cx.caller.is_agent && is_confined && settings.harness() != own.harness() {
            return Err(Failure::conflict(
                "on another harness, a job would be free of your sandbox and permissions",
                "leave out --harness",
            ));
        }
        Courier::of(&settings).map_err(|failure| failure.hint("pass --harness with claude-code, codex or opencode"))?;
        let [model, permissions] =
            [&settings.model, &settings.permissions].map(|row| Row::value(row.as_ref()).map(Into::into));
        let job = Job {
            id,
            state: State::Waiting,
            request_id,
            title: memory::title(&self.title)?,
            parent: cx.caller.name.clone(),
            scope: (&scope).into(),
            harness: settings.harness().into(),
            model,
            permissions,
            start: Git::at(project.worktree(&scope.name)).head()?,
            created: cx.now(),
            result: None,
            change: None,
            outside: None,
        };
        files.write_task(&self.message)?;
        let known = project.landing().update_schedule(|all| {
            let known = all.jobs.iter().find(|other| other.id == job.id).cloned().or(files.past()?);
            if known.is_none() && all.jobs.len() >= MAX_OPEN {
                return Err(Failure::conflict(format!("{MAX_OPEN} jobs are open"), "apply or cancel some first"));
            }
            all.jobs.extend(known.is_none().then(|| job.clone()));
            Ok(known)
        })??;
        if known.is_none() {
            schedule::tell(cx, &project, &scope.name, format!("spawned job {}: {}", job.id, job.title), false);
            cx.or_warn(chores::keep_moving(cx, &project));
        }
        Ok(known.unwrap_or(job))
    }
}
