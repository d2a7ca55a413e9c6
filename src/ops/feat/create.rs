//! Bringing a feature into being, for `new`, `adopt` and `review`. If a step fails, nothing is left.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::{Deserialize, Serialize};

use super::guard::Standing;
use super::{retire, spare};
use crate::git::Git;
use crate::model::intent::{Creation, Fate, Intent, Retirement};
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::workflow::{ORCHESTRATOR, SOLO, Workflow};
use crate::model::{Failure, IoContext, Result, message, name, text};
use crate::ops::agent::launch::{Plan, Starting};
use crate::ops::agent::{Started, team};
use crate::ops::hold::Hold;
use crate::ops::task::features;
use crate::ops::{Context, chores, harness, msg, onboard, schedule, session, sideline, snapshot};
use crate::store::attachments::Attachment;
use crate::store::hooks::Hook;
use crate::store::{Project, file, ports};

const INCLUDE_FILE: &str = ".worktreeinclude";

// Who works on a new feature, and on what.
#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Team {
    /// The team to start; see `pm workflow list` [default with a brief: solo]
    #[arg(long, value_name = "NAME")]
    pub workflow: Option<String>,
    /// The brief for the team; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub context: Option<String>,
    /// A file to go with the brief, such as a screenshot; may be given several times
    #[arg(long, value_name = "FILE", requires = "context")]
    pub attach: Vec<PathBuf>,
    /// The part of the brief that is about its task.
    #[arg(skip)]
    pub task_brief: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Created {
    pub name: String,
    pub branch: String,
    pub base: String,
    pub worktree: PathBuf,
    pub workflow: Option<String>,
    pub agents: Vec<Started>,
}

impl Team {
    pub fn check(&self, cx: &Context, project: &Project) -> Result<()> {
        onboard::check_may_dispatch(cx, project)?;
        self.context.as_deref().map_or(Ok(()), message::check_body)?;
        // An orchestrator runs this unasked, so it must not read for it what it could not read itself.
        let own = project.worktree(cx.own_scope(project).unwrap_or(MAIN));
        let is_outside = |file: &&PathBuf| !file.canonicalize().is_ok_and(|real| real.starts_with(&own));
        self.attach.iter().filter(|_| !cx.caller.is_person()).find(is_outside).map_or(Ok(()), |file| {
            Err(Failure::invalid(
                format!("{} is not a file in your worktree", file.display()),
                "copy it there, or name it in the brief",
            ))
        })
    }
}

/// The branch that `named` means as a base: a scope's own, or else the branch of that name.
pub fn base_branch(project: &Project, named: &str) -> Result<String> {
    let is_scope = name::check_word("feature", named).is_ok() && project.scopes().exists(named);
    if is_scope { Ok(project.scopes().get(named)?.branch) } else { Ok(named.into()) }
}

/// `origin` gives the commit to make the branch at, or none if it is there. It runs once all else has been checked.
pub fn create(
    cx: &Context,
    project: &Project,
    mut scope: Scope,
    team: &Team,
    origin: impl FnOnce(&Git, &mut Scope) -> Result<Option<String>>,
) -> Result<Created> {
    Git::check_branch_name(&scope.branch)?;
    team.check(cx, project)?;
    let (workflow, attachments) = (workflow(cx, project, team)?, project.plan_attachments(&scope, &team.attach)?);
    let listed: String = attachments.iter().map(|file| format!("\n\nAttached: {}", file.copy.display())).collect();
    let own_words =
        Some(format!("{}{listed}", team.context.as_deref().unwrap_or_default())).filter(|words| !words.is_empty());
    let brief = own_words.iter().chain(&team.task_brief).cloned().reduce(|own, task| format!("{own}\n\n{task}"));
    let members = workflow
        .iter()
        .flat_map(|workflow| &workflow.team.agents)
        .map(|agent| Ok(Plan::new(cx, project, &scope, agent, agent)?.member));
    (scope.team, scope.workflow) =
        (members.collect::<Result<_>>()?, workflow.as_ref().map(|workflow| workflow.name.clone()));

    let hold = Hold::take(cx, project)?;
    check_name_is_free(project, &scope.name)?;
    // The driver starts those that wait.
    if cx.caller.name != name::PM {
        schedule::check_none_waits_as(cx, project, &scope.name)?;
    }
    check_room(cx, project, 1)?;
    let make_at = origin(&hold.git(MAIN), &mut scope)?;
    let mut creation =
        Creation { make_at, brief: own_words.filter(|_| !scope.tasks.is_empty()), scope, is_doomed: false };
    hold.intend(&Intent::Create(Box::new(creation.clone())))?;
    let starting = (attachments.iter().try_for_each(Attachment::store))
        .and_then(|()| build(&hold, &creation, workflow.as_ref().zip(brief.as_deref())))
        .and_then(|()| finish(&hold, &creation));
    // Others may go on while the agents come up.
    let hold = starting.is_err().then_some(hold);
    let agents = starting
        .and_then(|starting| starting.into_iter().map(|starting| starting?.arrival()).collect())
        .inspect_err(|_| {
            creation.is_doomed = true;
            let undone = hold.map_or_else(|| Hold::take(cx, project), Ok).and_then(|hold| {
                // On a full disk the earlier intent has to do.
                let _ = hold.intend(&Intent::Create(Box::new(creation.clone())));
                roll_back(&hold, &creation)
            });
            cx.or_warn(undone.map_err(|left| left.context("cannot clean up yet")));
        })?;
    let Scope { name, branch, base, workflow, .. } = creation.scope;
    Ok(Created { worktree: project.worktree(&name), name, branch, base: base.unwrap_or_default(), workflow, agents })
}

pub fn resume_creation(hold: &Hold, creation: &Creation) -> Result<()> {
    if creation.is_doomed || !hold.project.scopes().exists(&creation.scope.name) {
        return roll_back(hold, creation);
    }
    finish(hold, creation).map(|starting| drop(hold.cx.readable(starting)))
}

/// Everything that is on disk. The record comes last, and makes the feature exist.
fn build(hold: &Hold, Creation { scope, make_at, .. }: &Creation, brief: Option<(&Workflow, &str)>) -> Result<()> {
    let (project, name) = (hold.project, &scope.name);
    match make_at {
        Some(start) => spare::check_out(hold, scope, start)?,
        None => hold.git(MAIN).add_worktree(&project.worktree(name), &scope.branch, None)?,
    }
    furnish(hold.cx, project, scope)?;
    if let Some((workflow, brief)) = brief {
        project.keep_brief(scope, brief)?;
        workflow
            .team
            .briefed()
            .iter()
            .try_for_each(|agent| msg::notify(hold.cx, project, (name, agent), name, brief))?;
    }
    project.scopes().create(scope)
}

fn finish(hold: &Hold, Creation { scope, brief, .. }: &Creation) -> Result<Vec<Result<Starting>>> {
    let Hold { cx, project, .. } = *hold;
    features::opened(cx, project, scope, brief.as_deref())?;
    let starting = team::start(cx, project, scope)?;
    cx.or_warn(sideline::start_hook(cx, project, scope, Hook::PostCreate, None));
    let (branch, base) = (scope.branch.clone(), scope.base.clone().unwrap_or_default());
    cx.record(project, &scope.name, Change::FeatureCreated { branch, base, commit: scope.start.clone() })?;
    cx.or_warn(spare::replenish(cx, project));
    if scope.team.is_empty() {
        // The forecast takes a driver, which a runner would otherwise call.
        cx.or_warn(chores::summon_driver(cx));
    }
    hold.done().map(|()| starting)
}

/// Gives a fresh worktree the files of main's that git does not bring.
pub fn furnish(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    copy_included(project, &project.worktree(&scope.name), false)?;
    harness::copy_customs(cx, project, scope).map(drop)
}

/// Copies what `.worktreeinclude` names. With `replaces`, also over a copy that differs.
pub fn copy_included(project: &Project, worktree: &Path, replaces: bool) -> Result<()> {
    let main = project.worktree(MAIN);
    let included =
        main.join(INCLUDE_FILE).is_file().then(|| Git::at(&main).ignored_and_named_in(INCLUDE_FILE)).transpose()?;
    for name in included.into_iter().flatten() {
        let (source, target) = (main.join(&name), worktree.join(&name));
        if replaces && fs::read(&source).ok() != fs::read(&target).ok() {
            file::remove(&target)?;
        }
        let copy = || {
            fs::create_dir_all(target.parent().unwrap_or(worktree))?;
            if source.is_symlink() {
                std::os::unix::fs::symlink(source.read_link()?, &target)
            } else {
                fs::copy(&source, &target).map(drop)
            }
        };
        if !file::is_occupied(&target) && (source.is_symlink() || source.is_file()) {
            copy().cannot_at("copy", &source)?;
        }
    }
    Ok(())
}

/// Anything that an agent or a person managed to do meanwhile goes to the trash instead.
fn roll_back(hold: &Hold, Creation { scope, make_at, .. }: &Creation) -> Result<()> {
    let Hold { cx, project, .. } = *hold;
    let in_hand = team::halt(project, scope)?;
    let standing = Standing::of(hold, scope)?;
    let has_commits = make_at.is_some() && standing.tip.is_some() && standing.tip != *make_at;
    // Until the record is written, what git sees as changes is only a checkout that was cut short.
    let has_edits = project.scopes().exists(&scope.name) && standing.check_committed(project).is_err();
    if has_commits || has_edits {
        drop(in_hand);
        project.scopes().create(scope)?;
        cx.warn(Failure::conflict(
            format!("work had begun in `{}`, so it is in the trash", scope.name),
            "`pm undo` brings it back",
        ));
        let retirement =
            Retirement { feature: scope.name.clone(), fate: Fate::Discarded, by: cx.actor(project), landing: None };
        return retire::retire_now(hold, scope, &retirement).map(drop);
    }
    cx.or_warn(features::ending(cx, project, scope, None, None));
    project.scopes().remove(&scope.name)?;
    project.remove_attachments(scope)?;
    standing.registered().map_or(Ok(()), |worktree| standing.main.destroy_worktree(&worktree.path))?;
    if make_at.is_some() && standing.tip.is_some() {
        standing.main.delete_branch(&scope.branch)?;
    }
    for member in &scope.team {
        let [inbox, record, launch] = project.belongings(&scope.name, &member.name).map(|(_, path)| path);
        file::remove_tree(&inbox).and(file::remove(&record)).and(file::remove_tree(&launch))?;
        project.agent(&scope.name, &member.name).remove_lock()?;
    }
    // Where tmux or the disk is what failed, there is no session and no block of ports either.
    let closed = session::panes(cx, project, &scope.name).and_then(|panes| session::close(cx, project, &panes, MAIN));
    let _ = (closed, ports::release(&cx.dirs, scope));
    hold.done()
}

pub fn workflow(cx: &Context, project: &Project, team: &Team) -> Result<Option<Workflow>> {
    let name = team.workflow.as_deref().or(team.context.as_ref().or(team.task_brief.as_ref()).map(|_| SOLO));
    if name == Some(ORCHESTRATOR) {
        return Err(Failure::invalid("the orchestrator workflow is for `main` alone", "see `pm workflow list`"));
    }
    let workflow = name.map(|name| cx.library(Some(project))?.workflow(name)).transpose()?;
    match workflow.as_ref().and_then(|workflow| workflow.unavailable.clone()) {
        Some(why) => Err(Failure::conflict(why, "choose another workflow, or give it that definition")),
        None => Ok(workflow),
    }
}

/// How many more features may be open.
pub fn room(cx: &Context, project: &Project) -> Result<usize> {
    let Some(limit) = cx.config(Some(project))?.first(|file| file.project.max_features) else { return Ok(usize::MAX) };
    Ok(limit.saturating_sub(snapshot::live_features(project)?.len()))
}

pub fn check_room(cx: &Context, project: &Project, wanted: usize) -> Result<()> {
    if room(cx, project)? >= wanted {
        return Ok(());
    }
    let limit = cx.config(Some(project))?.first(|file| file.project.max_features).unwrap_or_default();
    let live = snapshot::live_features(project)?;
    Err(Failure::conflict(
        format!("project.max_features is {limit}, and these are open: {}", text::some_of(&live)),
        "merge or delete one, wait for a place with --queue, or raise the limit with `pm config set project.max_features N`",
    ))
}

pub fn check_place_is_free(project: &Project, name: &str) -> Result<()> {
    if project.scopes().exists(name) {
        return Err(taken(format!("the feature `{name}`")));
    }
    if file::is_occupied(&project.worktree(name)) {
        return Err(taken(project.worktree(name).display()));
    }
    Ok(())
}

pub fn check_name_is_free(project: &Project, name: &str) -> Result<()> {
    check_place_is_free(project, name).and_then(|()| check_no_summary_is_left(project, name))
}

pub fn check_no_summary_is_left(project: &Project, name: &str) -> Result<()> {
    if project.summary(name)?.text()?.is_some() {
        return Err(Failure::conflict(
            format!("the summary of an earlier `{name}` has not been triaged"),
            format!("choose another name, or read it and run `pm feat summary clear {name}`"),
        ));
    }
    Ok(())
}

pub fn taken(what: impl std::fmt::Display) -> Failure {
    Failure::conflict(format!("{what} already exists"), "choose another name")
}
