//! A feature's way into the trash and back. Each step can be taken again.
//!
//! Its worktree stays registered with git all along, or a prune would take its index and a gc its
//! staged content.

use std::path::Path;

use crate::git::{Git, Worktree};
use crate::model::intent::{BaseUndo, Fate};
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Shelved;
use crate::model::{Failure, Result};
use crate::ops::agent::team;
use crate::ops::hold::Hold;
use crate::ops::task::features;
use crate::ops::{feat, session, sideline};
use crate::store::hooks::Hook;
use crate::store::trash::Bin;
use crate::store::{file, ports};
use crate::sys::both;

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
    let follow = || if shelved.has_worktree { hold.git(MAIN).follow_move(&shelf, &shelved.nested) } else { Ok(()) };
    // Only one of these writes refs, since a repository with a reftable takes one writer at a time.
    let (retired, (panes, followed)) = both(
        || free_branch(hold, bin, shelved, git_dir.as_deref()).and_then(|()| delete_branch(hold, shelved)),
        || both(|| strike_off(hold, bin, shelved).map(|()| session::panes(cx, project, name)), follow),
    );
    let panes = followed.and(retired).and(panes)?;
    let parent = project.scopes().all()?.into_iter().flatten().find(|other| Some(&other.branch) == scope.base.as_ref());
    if let Some(parent) = parent.as_ref().filter(|_| shelved.fate == Fate::Merged) {
        cx.or_warn(sideline::start_hook(cx, project, parent, Hook::PostMerge, Some(name)));
    }
    let refuge = parent.as_ref().map_or(MAIN, |parent| &parent.name);
    cx.or_warn(panes.and_then(|panes| session::close(cx, project, &panes, refuge)));
    Ok(())
}

/// Takes it out of pm's own records, and tells the orchestrator.
fn strike_off(hold: &Hold, bin: &Bin, shelved: &Shelved) -> Result<()> {
    let (Hold { cx, project, .. }, Shelved { scope, tip, .. }) = (hold, shelved);
    let name = &scope.name;
    shelved.children.iter().try_for_each(|child| move_child(hold, child, shelved))?;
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
fn move_child(hold: &Hold, child: &Scope, Shelved { scope: parent, tip, .. }: &Shelved) -> Result<()> {
    let main = hold.git(MAIN);
    let shared = tip
        .as_ref()
        .zip(main.tip(&child.branch)?)
        .map(|(parent, child)| main.merge_base(parent, &child))
        .transpose()?
        .flatten();
    hold.project.scopes().update(&child.name, |child| (child.base, child.inherited) = (parent.base.clone(), shared))?;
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

pub fn check_has_room(hold: &Hold, Shelved { scope, tip, has_worktree, .. }: &Shelved) -> Result<()> {
    let (home, branch) = (hold.project.worktree(&scope.name), &scope.branch);
    let in_the_way =
        |what: String, how| Err(Failure::conflict(format!("{what} is in the way"), format!("{how}, then retry")));
    if hold.project.scopes().exists(&scope.name) {
        return in_the_way(format!("another feature `{}`", scope.name), "rename it with `pm feat rename`");
    }
    if *has_worktree && file::is_occupied(&home) {
        return in_the_way(home.display().to_string(), "move it away");
    }
    let main = hold.git(MAIN);
    let is_checked_out =
        || Ok::<_, Failure>(main.worktrees()?.iter().any(|worktree| worktree.branch.as_ref() == Some(branch)));
    match main.tip(branch)? {
        Some(other) if Some(&other) != tip.as_ref() || is_checked_out()? => {
            in_the_way(format!("another branch `{branch}`"), "rename it")
        }
        // git would refuse `a` beside `a/b` only once the base had been moved.
        None if main.blocks_branch(branch)? => in_the_way(format!("a branch above or below `{branch}`"), "rename it"),
        _ => Ok(()),
    }
}

pub fn unshelve(hold: &Hold, bin: &Bin, shelved: &Shelved, undo: &BaseUndo) -> Result<()> {
    let (Hold { cx, project, .. }, Shelved { scope, tip, .. }) = (hold, shelved);
    let (main, own, name) = (hold.git(MAIN), hold.git(&scope.name), &scope.name);
    if let Some(tip) = tip.as_ref().filter(|_| main.tip(&scope.branch) == Ok(None)) {
        main.create_branch(&scope.branch, tip)?;
    }
    if shelved.has_worktree {
        file::relocate(&bin.worktree(name), &own.dir)?;
        main.follow_move(&own.dir, &shelved.nested)?;
        reattach(&own, shelved.checked_out.as_deref())?;
    } else if tip.is_some() && !file::is_occupied(&own.dir) {
        main.add_worktree(&own.dir, &scope.branch, None).and_then(|()| feat::create::furnish(project, scope))?;
    }
    if let BaseUndo::Revert { onto, .. } = undo {
        cx.or_warn(super::base::reapply(&own, scope, onto));
    }
    let stays_merged = *undo == BaseUndo::Leave && bin.entry.landing().is_some();
    for child in shelved.children.iter().filter(|child| !stays_merged && project.scopes().exists(&child.name)) {
        project.scopes().update(&child.name, |now| {
            if (&now.id, &now.base) == (&child.id, &scope.base) {
                (now.base, now.inherited) = (child.base.clone(), child.inherited.clone());
            }
        })?;
    }
    scope.team.iter().try_for_each(|member| bin.return_agent(project, name, &member.name))?;
    let summary = project.summary(name)?;
    shelved.summary.as_ref().filter(|_| !summary.path.exists()).map_or(Ok(()), |text| summary.write(text))?;
    project.scopes().create(scope)?;
    cx.or_warn(features::returned(cx, project, scope, *undo != BaseUndo::Leave));
    let news =
        format!("The feature `{name}` is open again: {} was undone. Leave its summary alone.", bin.entry.describe());
    cx.or_warn(feat::tell_orchestrator(cx, project, name, &news));
    Ok(())
}

/// Only onto a branch that has not moved meanwhile, or the files would look changed.
fn reattach(own: &Git, branch: Option<&str>) -> Result<()> {
    let Some(branch) = branch else { return Ok(()) };
    let is_free = own.worktrees()?.iter().all(|worktree| worktree.branch.as_deref() != Some(branch));
    if is_free && own.tip(branch)? == own.head().ok() { own.attach_head(branch) } else { Ok(()) }
}
