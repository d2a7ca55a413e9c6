//! A feature's way back from the trash. Each step can be taken again.

use crate::git::{self, Git};
use crate::model::intent::BaseUndo;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Shelved;
use crate::model::{Failure, Result};
use crate::ops::feat;
use crate::ops::hold::Hold;
use crate::ops::task::features;
use crate::store::file;
use crate::store::trash::Bin;
use crate::sys::both;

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
    let (found, is_blocked) = both(|| main.tip(branch), || main.blocks_branch(branch));
    match found? {
        Some(other) if Some(&other) != tip.as_ref() => in_the_way(format!("another branch `{branch}`"), "rename it"),
        Some(_) => git::checkout_of(&main.worktrees()?, branch).map_or(Ok(()), |other| {
            in_the_way(format!("the checkout of `{branch}` in {}", other.path.display()), "switch it to another branch")
        }),
        // git would refuse `a` beside `a/b` only once the base had been moved.
        None if is_blocked? => in_the_way(format!("a branch above or below `{branch}`"), "rename it"),
        None => Ok(()),
    }
}

pub fn unshelve(hold: &Hold, bin: &Bin, shelved: &Shelved, undo: &BaseUndo) -> Result<()> {
    let (Hold { cx, project, .. }, Shelved { scope, tip, .. }) = (hold, shelved);
    let (main, own, name) = (hold.git(MAIN), hold.git(&scope.name), &scope.name);
    let make_branch = || {
        tip.as_ref()
            .filter(|_| main.tip(&scope.branch) == Ok(None))
            .map_or(Ok(()), |tip| main.create_branch(&scope.branch, tip))
    };
    if shelved.has_worktree {
        file::relocate(&bin.worktree(name), &own.dir)?;
        let (made, moved) = both(make_branch, || main.follow_move(&own.dir, &shelved.nested));
        made.and(moved).and_then(|()| reattach(&own, shelved.checked_out.as_deref()))?;
    } else {
        make_branch()?;
        if tip.is_some() && !file::is_occupied(&own.dir) {
            main.add_worktree(&own.dir, &scope.branch, None)
                .and_then(|()| feat::create::furnish(cx, project, scope))?;
        }
    }
    if let (BaseUndo::Revert { onto, .. }, Some(landing)) = (undo, &shelved.landing) {
        cx.or_warn(super::base::reapply(&own, scope, landing, onto));
    }
    let stays_merged = *undo == BaseUndo::Leave && bin.entry.landing().is_some();
    for child in shelved.children.iter().filter(|_| !stays_merged) {
        if let Some(now) = project.scopes().by_id(&child.id)?.filter(|now| now.base == scope.base) {
            let Scope { base, inherited, inherited_as, .. } = child.clone();
            let restack =
                |now: &mut Scope| (now.base, now.inherited, now.inherited_as) = (base, inherited, inherited_as);
            project.scopes().update(&now.name, restack)?;
        }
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
    let (worktrees, tip, place) = (own.worktrees()?, own.tip(branch)?, own.dir.canonicalize().ok());
    let is_at_its_tip = worktrees.iter().any(|worktree| Some(&worktree.path) == place.as_ref() && worktree.head == tip);
    if is_at_its_tip && git::checkout_of(&worktrees, branch).is_none() { own.attach_head(branch) } else { Ok(()) }
}
