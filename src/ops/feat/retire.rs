//! Taking a feature away, after a merge, a delete or a failed start.

use std::path::PathBuf;

use serde::Serialize;

use super::announce::announce_end;
use super::guard::Standing;
use crate::model::chore::{Chore, Fate, Retirement};
use crate::model::journal::Change;
use crate::model::scope::{Scope, Status};
use crate::model::{Failure, Result};
use crate::ops::{Context, agent, chores, session};
use crate::store::project::Guarded;
use crate::store::trash::Bin;
use crate::store::{Project, file};
use crate::sys::lock::Lock;

#[derive(Debug, Serialize)]
pub struct Removed {
    pub name: String,
    /// Where its worktree and mail went. None if the driver is yet to do it, because the caller is
    /// one of the agents that it stops.
    pub trash: Option<PathBuf>,
}

/// The caller holds the lifecycle lock.
pub(super) fn retire(cx: &Context, project: &Project, scope: &Scope, fate: Fate) -> Result<Removed> {
    let retirement = Retirement { feature: scope.name.clone(), fate, by: cx.actor(project) };
    let trash = if cx.is_agent_of(project, &scope.name) {
        chores::leave(cx, project, &Chore::Retire(retirement)).map(|()| None)?
    } else {
        Some(remove(cx, project, scope, &retirement)?)
    };
    Ok(Removed { name: scope.name.clone(), trash })
}

/// The driver's half of [`retire`]. Its caller is gone, so a refusal goes to the person as a block.
pub fn finish_retirement(cx: &Context, project: &Project, retirement: &Retirement) -> Result<()> {
    let _lock = project.lock(Guarded::Lifecycle)?;
    let Some(scope) = project.scopes().find(&retirement.feature)? else { return Ok(()) };
    remove(cx, project, &scope, retirement).map(drop).or_else(|failure| {
        super::status::set(
            cx,
            project,
            &scope,
            Status::Blocked,
            Some(failure.context("pm kept the feature").to_string()),
        )
    })
}

fn remove(cx: &Context, project: &Project, scope: &Scope, retirement: &Retirement) -> Result<PathBuf> {
    let _in_hand = halt_team(project, scope)?;
    // An agent may have written or committed something since the first look.
    let standing = Standing::of(project, scope)?;
    if retirement.fate != Fate::Discarded {
        standing.check_committed()?;
        standing.check_landed(project)?;
    }
    let bin = project.new_bin(cx.now())?;
    shelve(cx, &standing, scope, &bin)?;
    bin.take_state(scope)?;

    let removal = Change::FeatureRemoved { branch: scope.branch.clone(), commit: standing.tip, trash: bin.dir.clone() };
    cx.or_warn(cx.record(project, &scope.name, removal));
    let others = cx.readable(project.scopes().all()?);
    if retirement.fate == Fate::Merged {
        cx.or_warn(move_children(cx, project, scope, &others));
    }
    cx.or_warn(announce_end(cx, project, scope, retirement));
    let parent = others.iter().find(|other| other.branch == standing.base);
    cx.or_warn(session::close(cx, project, &scope.name, parent.map(|parent| parent.name.as_str())));
    Ok(bin.dir)
}

/// Undoes a `feat new` that failed. Anything that an agent managed to do meanwhile goes to the trash.
pub(super) fn roll_back(cx: &Context, project: &Project, scope: &Scope, start: &str) -> Result<()> {
    let _lock = project.lock(Guarded::Lifecycle)?;
    let _in_hand = halt_team(project, scope)?;
    let (standing, bin) = (Standing::of(project, scope)?, project.new_bin(cx.now())?);
    let is_untouched = standing.tip.as_ref().is_none_or(|tip| tip == start) && standing.check_committed().is_ok();
    bin.take_state(scope)?;
    if is_untouched {
        standing.registered().map_or(Ok(()), |worktree| standing.main.destroy_worktree(&worktree.path))?;
        standing.tip.as_ref().map_or(Ok(()), |_| standing.main.delete_branch(&scope.branch))?;
        bin.discard()?;
    } else {
        shelve(cx, &standing, scope, &bin)?;
        cx.warn(Failure::conflict("the team had begun to work", format!("what it did is in {}", bin.dir.display())));
    }
    // Where tmux is what failed, there is no session either.
    let _ = session::close(cx, project, &scope.name, None);
    Ok(())
}

/// Stops all of a team at once, and keeps anyone from starting it again.
fn halt_team(project: &Project, scope: &Scope) -> Result<Vec<Lock>> {
    let halt = |name| {
        let in_hand = project.agent(&scope.name, name).take_in_hand()?;
        agent::halt(project, &scope.name, name).map(|()| in_hand)
    };
    crate::sys::in_parallel(scope.team.iter().map(|member| member.name.as_str()), halt).into_iter().collect()
}

/// Moves the worktree into `bin` and deletes the branch.
///
/// The worktree stays registered, or a prune would take its index and a gc its staged content.
fn shelve(cx: &Context, standing: &Standing, scope: &Scope, bin: &Bin) -> Result<()> {
    let (main, own) = (&standing.main, &standing.own);
    if let Some(tip) = &standing.tip {
        main.keep(&format!("trash/{}", bin.id), tip)?;
    }
    if standing.has_worktree() {
        let shelf = crate::git::Git::at(bin.worktree(&scope.name));
        file::relocate(&own.dir, &shelf.dir)?;
        main.repair_worktrees([shelf.dir.clone()])?;
        if standing.registered().is_some_and(|worktree| worktree.head.is_some()) {
            shelf.detach_head()?;
        }
    } else if file::is_occupied(&own.dir) {
        let cause = format!("{} is not a worktree of this repository, so pm left it", own.dir.display());
        cx.warn(Failure::conflict(cause, "remove it yourself if you do not need it"));
    } else if standing.registered().is_some() {
        main.destroy_worktree(&own.dir)?;
    }
    if standing.tip.is_some() {
        cx.or_warn(main.delete_branch(&scope.branch));
    }
    Ok(())
}

/// Features stacked on a merged one now merge into what it merged into.
fn move_children(cx: &Context, project: &Project, parent: &Scope, others: &[Scope]) -> Result<()> {
    for child in others.iter().filter(|other| other.base.as_ref() == Some(&parent.branch)) {
        project.scopes().update(&child.name, |child| child.base.clone_from(&parent.base))?;
        let moved = Change::BaseMoved { from: parent.branch.clone(), to: parent.base.clone().unwrap_or_default() };
        cx.record(project, &child.name, moved)?;
    }
    Ok(())
}
