//! Operations of several steps run one at a time, and record their intent first. Whoever comes next
//! finishes or rolls back what a killed one left.

use std::sync::Arc;

use super::{Context, chores, feat, state, undo};
use crate::git::Git;
use crate::model::Result;
use crate::model::intent::Intent;
use crate::store::Project;
use crate::store::intents::Intents;
use crate::store::trash::Bin;
use crate::sys::lock::Lock;

/// The right to change a project's features and agents.
pub struct Hold<'a> {
    pub cx: &'a Context,
    pub project: &'a Project,
    lock: Arc<Lock>,
}

impl<'a> Hold<'a> {
    /// Waits for any other operation, and settles one that was cut short.
    pub fn take(cx: &'a Context, project: &'a Project) -> Result<Self> {
        Self::with(cx, project, project.intents().lock()?)
    }

    fn with(cx: &'a Context, project: &'a Project, lock: Lock) -> Result<Self> {
        let hold = Self { cx, project, lock: Arc::new(lock) };
        settle(cx, &project.intents(), |intent| hold.resume(intent)).map(|()| hold)
    }

    /// git, in a scope's worktree.
    pub fn git(&self, scope: &str) -> Git {
        Git::at(self.project.worktree(scope)).holding(self.lock.clone())
    }

    pub fn intend(&self, intent: &Intent) -> Result<()> {
        self.project.intents().record(intent)
    }

    pub fn done(&self) -> Result<()> {
        self.project.intents().clear()
    }

    /// Records an intent and sees it through. After a failure the next command goes on with it.
    pub fn carry_out(&self, intent: &Intent) -> Result<()> {
        self.intend(intent)?;
        self.resume(intent).map_err(|failure| match self.project.intents().path.exists() {
            true => failure.also("this is half done, and any pm command finishes it"),
            false => failure,
        })
    }

    /// Puts what a new bin's entry names into it. The intent comes first, so that no empty bin is left on offer.
    pub fn fill(&self, bin: &Bin) -> Result<()> {
        self.carry_out(&Intent::Fill(Box::new(bin.entry.clone())))
    }

    /// Each of these clears the intent when it is through, and can start over from any of its steps.
    fn resume(&self, intent: &Intent) -> Result<()> {
        match intent {
            Intent::Create(creation) => feat::resume_creation(self, creation),
            Intent::Merge(merging) => feat::resume_merge(self, merging),
            Intent::Retire(retirement) => feat::resume_retirement(self, retirement),
            Intent::Rename { from, to, branch } => feat::resume_rename(self, from, to, branch),
            Intent::Fill(entry) => undo::fill(self, &self.project.trash().create(entry)?),
            Intent::Restore { bin, base } => undo::restore(self, bin, base),
            Intent::Pull { commit } => state::resume_pull(self.cx, Some(self.project), commit),
        }
    }
}

/// The right to add and remove projects, for as long as the lock is kept.
pub fn hold_registry(cx: &Context) -> Result<Lock> {
    let lock = cx.dirs.intents().lock()?;
    settle(cx, &cx.dirs.intents(), |intent| resume_global(cx, intent)).map(|()| lock)
}

/// Whether any operation's process is gone. This costs one look for each project.
pub fn is_recovery_due(cx: &Context) -> bool {
    cx.dirs.intents().lock_if_abandoned().is_some()
        || cx.registry().all().iter().flatten().flatten().any(|project| lock_if_abandoned(project).is_some())
}

/// What a later pm has left half done is for that one to settle.
fn lock_if_abandoned(project: &Project) -> Option<Lock> {
    let intents = project.intents();
    (intents.path.exists() && !project.is_newer()).then(|| intents.lock_if_abandoned())?
}

/// Settles every operation whose process is gone.
pub fn recover(cx: &Context) {
    if cx.caller.is_agent {
        // What has to be done may include stopping this very agent.
        let _ = is_recovery_due(cx).then(|| chores::summon_driver(cx));
        return;
    }
    if let Some(_lock) = cx.dirs.intents().lock_if_abandoned() {
        cx.or_warn(settle(cx, &cx.dirs.intents(), |intent| resume_global(cx, intent)));
    }
    for project in cx.registry().all().iter().flatten().flatten() {
        lock_if_abandoned(project).and_then(|lock| cx.or_warn(Hold::with(cx, project, lock)));
    }
}

fn resume_global(cx: &Context, intent: &Intent) -> Result<()> {
    match intent {
        Intent::Pull { commit } => state::resume_pull(cx, None, commit),
        other => undo::resume_project(cx, other),
    }
}

fn settle(cx: &Context, intents: &Intents, resume: impl FnOnce(&Intent) -> Result<()>) -> Result<()> {
    let Some(intent) = intents.pending()? else { return Ok(()) };
    let Err(failure) =
        resume(&intent).map_err(|failure| failure.context("while settling an operation that was cut short"))
    else {
        return Ok(());
    };
    // It is settled if it ended in a refusal, and then stands in nobody's way.
    if intents.pending()?.is_none() {
        cx.warn(failure);
        return Ok(());
    }
    Err(failure.also(&format!("to give that operation up, delete {}", intents.path.display())))
}

/// Does `work` while no operation of several steps is under way in a project, or with none in the registry.
pub fn exclusively<T>(cx: &Context, project: Option<&Project>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _hold = project.map(|project| Hold::take(cx, project)).transpose()?;
    let _registry = project.is_none().then(|| hold_registry(cx)).transpose()?;
    work()
}
