//! Where tasks meet features: a task follows its work from branch to branch, and closes on the main one.
//!
//! A feature's creation, end and return can each be cut short and taken again, and so can all of this.

use crate::git::arrival::Stretch;
use crate::git::{Branches, Git};
use crate::model::check::Verdict;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::holding::{Destination, Ending, Holding};
use crate::model::memory::note::{self, Audience, Comment};
use crate::model::memory::task::{Status, Task};
use crate::model::pull_request::{PullRequest, State};
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Landing;
use crate::model::{Failure, Result};
use crate::ops::memory::Memory;
use crate::ops::{Context, comment, feat};
use crate::store::Project;

/// What a new feature needs of the task that it is for.
pub struct Assignment {
    pub id: String,
    pub title: String,
    pub brief: String,
}

/// Changes nothing, and refuses a task that cannot be dispatched.
pub fn assignment(cx: &Context, project: &Project, written: &str, is_forced: bool) -> Result<Assignment> {
    let memory = Memory::of(cx, project)?;
    let backlog = memory.backlog()?;
    let dossier = super::dossier(&memory, &backlog, written)?;
    let Task { id, title, .. } = dossier.task.clone();
    dossier.task.check_may_dispatch(&memory.actor()?)?;
    if !is_forced {
        super::start::check_waits_for_nothing(&backlog, super::show::place_of(&memory, &backlog, &id)?)?;
    }
    if let Some(other) = dossier.task.under_way().next() {
        let cause = format!("the feature `{}` is working on task {id} too", other.name);
        cx.warn(Failure::conflict(cause, "the first to reach the main branch closes it"));
    }
    let brief = format!(
        "{}\nThis feature holds task {id}, which closes when the feature is merged. Record each lasting choice with \
        `pm decide`, and before you set the feature ready, file `pm report create {id}`.",
        dossier.brief()
    );
    Ok(Assignment { id, title, brief })
}

pub fn opened(cx: &Context, project: &Project, scope: &Scope, brief: Option<&str>) -> Result<()> {
    let Some(id) = scope.tasks.first() else { return Ok(()) };
    let memory = Memory::of(cx, project)?;
    let stamp = memory.actor()?.stamp;
    change_each(&memory, scope, |task| task.hand_to(scope, brief.map(Into::into), &stamp))?;
    let comments = memory.records(false, |note: &note::Card| note.task == *id)?;
    comment::mark_read(
        &memory,
        comments.iter().filter(|one: &&Comment| one.audience == Audience::Agent && !scope.team.is_empty()),
        &scope.name,
    )
}

pub fn renamed(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    change_each(&Memory::of(cx, project)?, scope, |task| {
        task.features.iter_mut().filter(|held| held.is_of(scope)).for_each(|held| held.name.clone_from(&scope.name));
    })
}

/// A task that cannot be told of the feature's end would later pass for abandoned.
pub fn check_are_readable(project: &Project, scope: &Scope) -> Result<()> {
    scope.tasks.iter().try_for_each(|id| project.shelf::<Task>().find(id).map(drop))
}

/// The feature is about to go, with its branch at `tip`.
pub fn ending(
    cx: &Context,
    project: &Project,
    scope: &Scope,
    tip: Option<&str>,
    landing: Option<&Landing>,
) -> Result<()> {
    if scope.tasks.is_empty() {
        return Ok(());
    }
    let memory = Memory::of(cx, project)?;
    let destination = match landing.filter(|landing| landing.before != landing.after) {
        Some(Landing { base, after, .. }) => Some(destination(project, base, after)?),
        None => by_pull_request(project, scope)?.map_or_else(|| by_hand(project, scope, true), |to| Ok(Some(to)))?,
    };
    follow(&memory, scope, tip, &destination.unwrap_or(Destination::End(Ending::Gone)))
}

/// pm has heard how the feature's pull request stands.
pub fn heard_of_pull_request(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let Some(destination) = by_pull_request(project, scope)?.filter(|_| !scope.tasks.is_empty()) else { return Ok(()) };
    follow(&Memory::of(cx, project)?, scope, scope.pr.as_ref().map(|pr| pr.head.as_str()), &destination)
}

/// The feature is back. With `is_unmerged` its merge was taken off its base too.
pub fn returned(cx: &Context, project: &Project, scope: &Scope, is_unmerged: bool) -> Result<()> {
    let memory = Memory::of(cx, project)?;
    let stamp = memory.actor()?.stamp;
    change_each(&memory, scope, |task| task.return_to(scope, is_unmerged, &stamp))
}

/// The queue's checks have passed on the merged result.
pub fn passed_checks(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    change_each(&Memory::of(cx, project)?, scope, |task| {
        task.features.iter_mut().filter(|held| held.is_of(scope)).for_each(|held| held.checks = Some(Verdict::Passed));
    })
}

/// Finds the work that has reached or left the main branch without pm, if that has moved. Whether it has.
pub fn close_what_has_landed(memory: &Memory, backlog: &Backlog) -> Result<bool> {
    let project = &memory.project;
    let (git, branches, main) =
        (Git::at(project.worktree(MAIN)), Branches::of(project.worktree(MAIN)), project.scopes().get(MAIN)?);
    let tip = branches.tip(&main.branch).map_or_else(|| git.tip(&main.branch), |tip| Ok(Some(tip)))?;
    let Some(tip) = tip.filter(|tip| project.landing().last_searched().as_ref() != Some(tip)) else { return Ok(false) };

    let mut scopes = memory.cx.readable(project.scopes().all()?);
    scopes.retain(|scope| !scope.tasks.is_empty() && !project.is_elsewhere(scope));
    for scope in &scopes {
        match by_hand(project, scope, false)? {
            Some(destination) => follow(memory, scope, branches.tip(&scope.branch).as_deref(), &destination)?,
            None => reopen_if_taken_off(memory, scope, &tip)?,
        }
    }
    let held: Vec<_> = backlog.cards().iter().filter(|card| !card.features.is_empty()).collect();
    for card in &held {
        for holding in memory.shelf::<Task>().get(&card.id)?.under_way() {
            if let Some(Ending::Aside { commit, .. }) = &holding.ending
                && git.has_commit(commit)
                && git.holds(&tip, commit)?
            {
                let arrival = git.arrival(commit, Stretch { start: commit, searched: None, end: &tip })?;
                let landed = Destination::End(Ending::Landed { commit: arrival.or(Some(commit.clone())) });
                memory.change_task(&card.id, |task| {
                    follow_task(memory, task, holding.carrier(), &landed);
                    Ok(())
                })?;
            }
        }
    }
    project.landing().note_searched(&tip).map(|()| !(scopes.is_empty() && held.is_empty()))
}

/// A merge by hand can be reset by hand. A pull request's commit may only be yet to be pulled.
fn reopen_if_taken_off(memory: &Memory, scope: &Scope, main_tip: &str) -> Result<()> {
    let git = Git::at(memory.project.worktree(MAIN));
    let is_off = |holding: &Holding| match &holding.ending {
        Some(Ending::Landed { commit: Some(commit) }) if holding.carrier() == scope.id && scope.pr.is_none() => {
            git.holds(main_tip, commit) == Ok(false)
        }
        _ => false,
    };
    change_each(memory, scope, |task| {
        if task.features.iter().any(is_off) {
            task.return_to(scope, true, &memory.own_stamp());
        }
    })
}

/// Tells the teams that hold a task why it has come back to them.
pub(super) fn hand_back(memory: &Memory, task: &Task) -> Result<()> {
    let Some(event) = task.log.last().filter(|_| task.status == Status::Doing) else { return Ok(()) };
    let body = format!("Task {} is yours again. {} {}", task.id, event.stamp.by, event.what());
    holders(memory, task)?
        .iter()
        .try_for_each(|scope| feat::hand_back(memory.cx, &memory.project, scope, &body).map(drop))
}

/// The open features that have its work, but for the caller's own.
pub fn holders(memory: &Memory, task: &Task) -> Result<Vec<Scope>> {
    let open = task.under_way().filter_map(|held| memory.project.scopes().by_id(held.carrier()).transpose());
    let mut scopes = open.collect::<Result<Vec<_>>>()?;
    scopes.retain(|scope| !memory.cx.is_agent_of(&memory.project, &scope.name));
    Ok(scopes)
}

fn by_pull_request(project: &Project, scope: &Scope) -> Result<Option<Destination>> {
    let Some(PullRequest { state: State::Merged, base, head, merge_commit, .. }) = scope.pr.clone() else {
        return Ok(None);
    };
    let branch = base.or(scope.base.clone()).unwrap_or_default();
    // A feature that it was merged into has it only on GitHub so far.
    Ok(Some(Destination::End(match branch == project.scopes().get(MAIN)?.branch {
        true => Ending::Landed { commit: merge_commit },
        false => Ending::Aside { branch, commit: head },
    })))
}

/// Where someone has brought its work with git: to the main branch or, with `or_base`, to its base.
fn by_hand(project: &Project, scope: &Scope, or_base: bool) -> Result<Option<Destination>> {
    let (git, main) = (Git::at(project.worktree(MAIN)), project.scopes().get(MAIN)?.branch);
    let Some(start) = &scope.start else { return Ok(None) };
    for target in [&main].into_iter().chain(scope.base.iter().filter(|base| or_base && **base != main)) {
        let searched = project.landing().last_searched().filter(|_| *target == main);
        let arrival = match &git.tips(&[&scope.branch, target])?[..] {
            [Some(tip), Some(end)] => {
                git.arrival_of_branch(&scope.branch, tip, Stretch { start, searched: searched.as_deref(), end })?
            }
            [None, Some(_)] => git.arrival_by_name(&scope.branch, start, target)?,
            _ => None,
        };
        if let Some(commit) = arrival {
            return destination(project, target, &commit).map(Some);
        }
    }
    Ok(None)
}

fn destination(project: &Project, branch: &str, commit: &str) -> Result<Destination> {
    Ok(match project.scopes().all()?.iter().flatten().find(|scope| scope.branch == branch) {
        Some(scope) if scope.is_main() => Destination::End(Ending::Landed { commit: Some(commit.into()) }),
        Some(scope) => Destination::Feature(scope.into()),
        None => Destination::End(Ending::Aside { branch: branch.into(), commit: commit.into() }),
    })
}

fn follow(memory: &Memory, scope: &Scope, tip: Option<&str>, destination: &Destination) -> Result<()> {
    if let Destination::Feature(parent) = destination {
        memory
            .project
            .scopes()
            .update(&parent.name, |parent| crate::model::memory::extend(&mut parent.tasks, &scope.tasks))?;
    }
    let summary = memory.project.summary(&scope.name)?.text()?;
    change_each(memory, scope, |task| {
        let own = task.features.iter_mut().filter(|held| held.is_of(scope));
        own.for_each(|held| held.remember(scope, tip, summary.clone()));
        follow_task(memory, task, &scope.id, destination);
    })
}

/// A landing closes no task while one in it is open.
fn follow_task(memory: &Memory, task: &mut Task, carrier: &str, destination: &Destination) {
    let was = task.status;
    task.follow(carrier, destination, &memory.own_stamp());
    if super::finish::check_is_complete(memory, task, was).is_err() {
        task.status = if task.kind.is_group() { Status::Doing } else { Status::Todo };
    }
}

/// A task that has been removed meanwhile is passed over.
fn change_each(memory: &Memory, scope: &Scope, change: impl Fn(&mut Task)) -> Result<()> {
    let change = |task: &mut Task| {
        change(task);
        Ok(())
    };
    let mut present = scope.tasks.iter().filter(|id| memory.shelf::<Task>().has(id));
    present.try_for_each(|id| memory.change_task(id, change).map(drop))
}
