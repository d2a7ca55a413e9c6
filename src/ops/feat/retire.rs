//! The last checks before a merged or deleted feature goes into the trash.

use std::path::PathBuf;

use serde::Serialize;

use super::guard::Standing;
use crate::git;
use crate::model::chore::Chore;
use crate::model::intent::{Fate, Intent, Retirement};
use crate::model::pull_request::State;
use crate::model::scope::{Scope, Status};
use crate::model::trash::{Shelved, What};
use crate::model::{Failure, Result, text};
use crate::ops::agent::team;
use crate::ops::hold::Hold;
use crate::ops::task::features;
use crate::ops::{Context, chores, sideline};
use crate::store::Project;
use crate::store::trash::Bin;

#[derive(Debug, Serialize)]
pub struct Removed {
    pub name: String,
    /// Where its worktree and mail went. None if the driver is yet to do it, because the caller is
    /// one of the agents that it stops.
    pub trash: Option<PathBuf>,
}

pub(super) fn retire(hold: &Hold, scope: &Scope, retirement: Retirement) -> Result<Removed> {
    let trash = if hold.cx.is_agent_of(hold.project, &scope.name) {
        chores::leave(hold.cx, hold.project, &Chore::Retire(retirement)).and_then(|()| hold.done()).map(|()| None)?
    } else {
        Some(retire_now(hold, scope, &retirement)?.dir)
    };
    Ok(Removed { name: scope.name.clone(), trash })
}

/// The driver's half of [`retire`]. Its caller is gone, so a refusal goes to the person as a block.
pub fn finish_retirement(cx: &Context, project: &Project, retirement: &Retirement) -> Result<()> {
    resume_retirement(&Hold::take(cx, project)?, retirement).or_else(|failure| {
        let (scope, reason) =
            (project.scopes().get(&retirement.feature)?, failure.context("pm kept the feature").to_string());
        super::status::set(cx, project, &scope, Status::Blocked, Some(reason))
    })
}

pub fn resume_retirement(hold: &Hold, retirement: &Retirement) -> Result<()> {
    let scope = hold.project.scopes().find(&retirement.feature)?;
    scope.map_or_else(|| hold.done(), |scope| retire_now(hold, &scope, retirement).map(drop))
}

pub fn retire_now(hold: &Hold, scope: &Scope, retirement: &Retirement) -> Result<Bin> {
    let Hold { cx, project, .. } = *hold;
    let bin = |what| project.trash().plan(cx.now(), retirement.by.clone(), &project.name, |_| what);
    match inspect(hold, scope, retirement) {
        Ok(shelved) => {
            let bin = bin(What::Feature(Box::new(shelved)));
            hold.fill(&bin).map(|()| bin)
        }
        Err(refusal) => {
            // The feature stays and its team goes on. The merge stands, and can be undone by itself.
            let merge = retirement.landing.clone().filter(|landing| landing.before != landing.after);
            merge.map_or(Ok(()), |landing| hold.fill(&bin(What::Merge { feature: scope.into(), landing })))?;
            hold.done()?;
            team::arrivals(cx, cx.or_warn(team::start(cx, project, scope)).unwrap_or_default());
            Err(refusal)
        }
    }
}

/// Stops the team, makes sure that nothing has turned up since the first look, and describes what is to go.
fn inspect(hold: &Hold, scope: &Scope, retirement: &Retirement) -> Result<Shelved> {
    let Hold { cx, project, .. } = *hold;
    let is_forced = retirement.fate == Fate::Discarded;
    let intend = || hold.intend(&Intent::Retire(retirement.clone()));
    let run_hook = || match sideline::run_pre_delete(cx, project, scope) {
        Err(failure) if is_forced => {
            cx.warn(failure.hint("the feature was deleted all the same"));
            Ok(())
        }
        outcome => outcome,
    };
    // A merge has to be seen through, but a delete that is cut short in its hook is simply off.
    match retirement.landing {
        Some(_) => intend().and_then(|()| run_hook())?,
        None => run_hook().and_then(|()| intend())?,
    }
    team::halt(project, scope)?;
    let standing = if is_forced { Standing::of(hold, scope) } else { Standing::committed(hold, scope) }?;
    if !is_forced && retirement.landing.as_ref().map(|landing| &landing.tip) != standing.tip.as_ref() {
        standing.check_landed(project)?;
    }
    if !is_forced {
        features::check_are_readable(project, scope)?;
    }
    let has_landed = retirement.fate == Fate::Merged || scope.pr.as_ref().is_some_and(|pr| pr.state == State::Merged);
    let mut children = cx.readable(project.scopes().all()?);
    if let Some(parent) = scope.ancestors(&children).next().filter(|_| has_landed && retirement.landing.is_none()) {
        cx.or_warn(check_parent_is_pulled(&standing, scope, parent));
    }
    children.retain(|other| other.base.as_ref() == Some(&scope.branch));
    if !has_landed && !children.is_empty() {
        let stacked: Vec<_> = children.drain(..).map(|child| child.name).collect();
        let cause =
            format!("these were stacked on `{}` and have lost their base: {}", scope.name, text::some_of(&stacked));
        cx.warn(Failure::conflict(cause, "give each another with `pm feat base`"));
    }
    Ok(Shelved {
        scope: project.scopes().get(&scope.name)?,
        fate: if has_landed { Fate::Merged } else { retirement.fate },
        has_worktree: standing.has_worktree(),
        nested: git::nested_in(&standing.own.dir, &standing.worktrees),
        checked_out: standing.registered().and_then(|worktree| worktree.branch.clone()),
        tip: standing.tip,
        landing: retirement.landing.clone(),
        children,
        summary: project.summary(&scope.name)?.text()?,
    })
}

/// A feature that was merged on GitHub is not in its parent here, which could land without it.
fn check_parent_is_pulled(standing: &Standing, scope: &Scope, parent: &Scope) -> Result<()> {
    let is_there = || standing.tips().and_then(|(tip, base_tip)| standing.main.holds(&base_tip, &tip));
    if parent.is_main() || is_there()? {
        return Ok(());
    }
    Err(Failure::conflict(
        format!("`{}` was merged into `{}` on GitHub, but not here", scope.name, parent.branch),
        format!("run `git pull` in the worktree of `{}` before you merge that", parent.name),
    ))
}
