//! A feature's way into the trash. Each step can be taken again.
//!
//! Its worktree stays registered with git all along, or a prune would take its index and a gc its
//! staged content.

use std::path::Path;
use std::sync::OnceLock;

use crate::git::Worktree;
use crate::model::intent::Fate;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Shelved;
use crate::model::{Failure, Result};
use crate::ops::agent::team;
use crate::ops::feat::extent;
use crate::ops::hold::Hold;
use crate::ops::task::features;
use crate::ops::{feat, schedule, session, sideline};
use crate::store::hooks::Hook;
use crate::store::trash::Bin;
use crate::store::{file, ports};
use crate::sys::in_parallel;
use crate::tmux::PaneInfo;

pub fn shelve(hold: &Hold, bin: &Bin, shelved: &Shelved) -> Result<()> {
    let (Hold { cx, project, .. }, Shelved { scope, tip, .. }) = (hold, shelved);
    let name = &scope.name;
    let _in_hand = team::halt(project, scope)?;
    // While its branch is there to be asked.
    cx.or_warn(features::ending(cx, project, scope, tip.as_deref(), shelved.landing.as_ref()));
    let shelf = bin.worktree(name);
    if shelved.has_worktree && !shelf.exists() {
        file::relocate(&project.worktree(name), &shelf)?;
    }
    // The repair may rewrite the link that this reads.
    let git_dir = shelved.has_worktree.then(|| hold.git(MAIN).git_dir_of(&shelf));
    let parent = project.scopes().all()?.into_iter().flatten().find(|other| Some(&other.branch) == scope.base.as_ref());
    let refuge = parent.as_ref().map_or(MAIN, |parent| &parent.name);
    let close = |panes: &[PaneInfo]| _ = cx.or_warn(session::close(cx, project, panes, refuge));
    let callers_panes = OnceLock::new();
    let at_once: [&(dyn Fn() -> Result<()> + Sync); _] = [
        // Only this one writes refs, since a repository with a reftable takes one writer at a time.
        &|| free_branch(hold, bin, shelved, git_dir.as_deref()).and_then(|()| delete_branch(hold, shelved)),
        &|| git_dir.as_ref().map_or(Ok(()), |_| hold.git(MAIN).follow_move(&shelf, &shelved.nested)),
        &|| strike_off(hold, bin, shelved),
        &|| {
            let panes = cx.or_warn(session::panes(cx, project, name)).unwrap_or_default();
            // The end of the caller's own session would hang up on git, so that comes last.
            if session::may_be_callers(&panes) {
                _ = callers_panes.set(panes)
            } else {
                close(&panes)
            }
            Ok(())
        },
    ];
    in_parallel(at_once, |step| step()).into_iter().collect::<Result<()>>()?;
    if let Some(parent) = parent.as_ref().filter(|_| shelved.fate == Fate::Merged) {
        cx.or_warn(sideline::start_hook(cx, project, parent, Hook::PostMerge, Some(name)));
    }
    callers_panes.get().into_iter().for_each(|panes| close(panes));
    Ok(())
}

/// Takes it out of pm's own records, and tells the orchestrator.
fn strike_off(hold: &Hold, bin: &Bin, shelved: &Shelved) -> Result<()> {
    let (Hold { cx, project, .. }, Shelved { scope, tip, .. }) = (hold, shelved);
    let name = &scope.name;
    shelved.children.iter().try_for_each(|child| move_child(hold, child, shelved))?;
    if let Some(base) = scope.base.as_ref().filter(|_| shelved.fate == Fate::Merged) {
        cx.or_warn(schedule::change_base_of_waiting(project, &scope.branch, base));
    }
    scope.team.iter().try_for_each(|member| bin.take_agent(project, name, &member.name))?;
    project.scopes().remove(name)?;
    cx.record(
        project,
        name,
        Change::FeatureRemoved { branch: scope.branch.clone(), commit: tip.clone(), trash: bin.dir.clone() },
    )?;
    project.set_closed(name, false)?;
    cx.or_warn(ports::release(&cx.dirs, scope));
    cx.or_warn(feat::tell_orchestrator(cx, project, name, &farewell(bin, shelved)));
    Ok(())
}

/// Unless it has moved since the last look.
fn delete_branch(hold: &Hold, Shelved { scope, tip, .. }: &Shelved) -> Result<()> {
    let main = hold.git(MAIN);
    if tip.is_some() && main.tip(&scope.branch)? == *tip {
        let stays = |failure: Failure| failure.hint("the branch stays; delete it yourself once nothing uses it");
        hold.cx.or_warn(main.delete_branch(&scope.branch).map_err(stays));
    }
    Ok(())
}

/// Keeps its commits, and takes its worktree off the branch. git deletes no branch that a worktree is on,
/// even one whose directory is gone.
fn free_branch(hold: &Hold, bin: &Bin, shelved: &Shelved, git_dir: Option<&Path>) -> Result<()> {
    let (main, name) = (hold.git(MAIN), &shelved.scope.name);
    let gone = if shelved.has_worktree { None } else { vanished_worktree(hold, name)? };
    let commits = [
        ("tip", shelved.tip.as_ref()),
        ("merge", bin.entry.landing().map(|landing| &landing.after)),
        ("head", gone.as_ref().and_then(|gone| gone.head.as_ref())),
    ];
    let kept = commits
        .into_iter()
        .filter_map(|(label, commit)| Some((format!("trash/{}/{label}", bin.entry.id), commit?.as_str())));
    // On a branch with no commit there is nothing to detach at.
    let head = shelved.checked_out.as_ref().map(|branch| main.tip(branch)).transpose()?.flatten();
    main.keep_and_detach(kept, head.and(git_dir))?;
    gone.map_or(Ok(()), |gone| main.destroy_worktree(&gone.path))
}

/// git's entry for a feature whose worktree is not in its place, unless something else is there.
fn vanished_worktree(hold: &Hold, name: &str) -> Result<Option<Worktree>> {
    let home = hold.project.worktree(name);
    if file::is_occupied(&home) {
        let cause = format!("{} is not a worktree of this repository, so pm left it", home.display());
        hold.cx.warn(Failure::conflict(cause, "remove it yourself if you do not need it"));
        return Ok(None);
    }
    Ok(hold.git(MAIN).worktrees()?.into_iter().find(|worktree| worktree.path == home))
}

/// A child goes onto its parent's base, noting which of its commits were the parent's.
fn move_child(hold: &Hold, child: &Scope, Shelved { scope: parent, tip, landing, .. }: &Shelved) -> Result<()> {
    let main = hold.git(MAIN);
    let inherited = match (tip, main.tip(&child.branch)?) {
        (Some(theirs), Some(own)) => {
            let shared = main.merge_base(theirs, &own)?;
            // Those of a feature that landed on this parent may come later.
            let is_later =
                |commit: &&str| shared.as_ref().is_none_or(|shared| main.is_ancestor(shared, commit) == Ok(true));
            extent::pending(&main, child, theirs, &own).filter(is_later).map(Into::into).or(shared)
        }
        _ => None,
    };
    let landed = landing
        .iter()
        .find(|landing| landing.before != landing.after)
        .map(|landing| landing.after.clone())
        .or_else(|| parent.pr.as_ref()?.merge_commit.clone());
    hold.project.scopes().update(&child.name, |child| {
        (child.base, child.inherited, child.inherited_as) = (parent.base.clone(), inherited, landed);
    })?;
    hold.cx.record(
        hold.project,
        &child.name,
        Change::BaseMoved { from: parent.branch.clone(), to: parent.base.clone().unwrap_or_default() },
    )
}

fn farewell(bin: &Bin, Shelved { scope, fate, summary, .. }: &Shelved) -> String {
    let (feature, by) = (&scope.name, &bin.entry.by);
    let fate = if *fate == Fate::Merged {
        format!("merged into `{}`", scope.base.as_deref().unwrap_or(MAIN))
    } else {
        "deleted".into()
    };
    let next = match summary {
        Some(_) => format!("Triage `pm feat summary show {feature}`, then run `pm feat summary clear {feature}`."),
        None => "It left no summary, so there is nothing to do.".into(),
    };
    format!("The feature `{feature}` was {fate} by {by}. {next}")
}
