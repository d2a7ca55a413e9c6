//! A project's way into the machine's trash and back. Each step can be taken again.

use super::Undo;
use crate::git::Git;
use crate::model::intent::{BaseUndo, Fate, Intent, Retirement};
use crate::model::scope::MAIN;
use crate::model::trash::{Removal, What};
use crate::model::{Failure, Result};
use crate::ops::agent::team;
use crate::ops::feat::retire;
use crate::ops::hold::Hold;
use crate::ops::{Context, project, session};
use crate::store::trash::Bin;
use crate::store::{Project, file, ports};

/// The caller holds the registry.
pub fn resume_project(cx: &Context, intent: &Intent) -> Result<()> {
    let bin = match intent {
        Intent::Fill(entry) => Some(cx.dirs.trash().create(entry)?),
        Intent::Restore { bin, .. } => cx.dirs.trash().find(bin)?,
        _ => None,
    };
    if let Some(bin) = bin
        && let What::Project(removal) = &bin.entry.what
    {
        let project = Project { name: bin.entry.project.clone(), root: removal.root.clone() };
        if matches!(intent, Intent::Fill(_)) {
            remove(cx, &project, removal)?
        } else {
            bring_back(cx, &project, &bin, removal)?
        }
    }
    cx.dirs.intents().clear()
}

pub fn undo(cx: &Context, bin: &Bin, what: &What) -> Result<()> {
    let What::Project(Removal { root, parts, .. }) = what else { return Ok(()) };
    if cx.registry().find(&bin.entry.project)?.is_some() {
        return Err(Failure::conflict(
            format!("there is another project `{}` by now", bin.entry.project),
            "delete that one first",
        ));
    }
    if let Some(taken) = parts.iter().map(|part| root.join(part)).find(|path| file::is_occupied(path)) {
        return Err(Failure::conflict(format!("{} is in the way", taken.display()), "move it away, then retry"));
    }
    if !parts.is_empty() && !parts.iter().any(|part| part == MAIN) && !root.join(MAIN).is_dir() {
        let cause = format!("its repository is no longer at {}", root.join(MAIN).display());
        return Err(Failure::conflict(cause, "move it back, then retry"));
    }
    let intent = Intent::Restore { bin: bin.entry.id.clone(), base: BaseUndo::Leave };
    cx.dirs.intents().record(&intent).and_then(|()| resume_project(cx, &intent))
}

fn remove(cx: &Context, project: &Project, removal: &Removal) -> Result<()> {
    if project.is_here() {
        let hold = Hold::take(cx, project)?;
        for scope in cx.readable(project.scopes().all()?).iter().rev() {
            if removal.with_features && !scope.is_main() {
                let retirement = Retirement {
                    feature: scope.name.clone(),
                    fate: Fate::Discarded,
                    by: cx.actor(project),
                    landing: None,
                };
                retire::retire_now(&hold, scope, &retirement)?;
                continue;
            }
            team::halt(project, scope)?;
            session::end(cx, project, &scope.name)?;
            ports::release(&cx.dirs, scope)?;
        }
        set_locks(project, false)?;
    }
    removal.parts.iter().try_for_each(|part| file::relocate(&project.root.join(part), &removal.store.join(part)))?;
    // Whatever else is in the root keeps it there.
    let _ = std::fs::remove_dir(&project.root);
    cx.registry().remove(&project.name)
}

fn bring_back(cx: &Context, project: &Project, bin: &Bin, removal: &Removal) -> Result<()> {
    removal.parts.iter().try_for_each(|part| file::relocate(&removal.store.join(part), &project.root.join(part)))?;
    cx.registry().add(project)?;
    if project.is_here() {
        set_locks(project, true)?;
        let hold = Hold::take(cx, project)?;
        for own in cx.readable(project.trash().all()?).iter().filter(|own| own.entry.at >= bin.entry.at) {
            cx.or_warn(Undo::default().undo_in(&hold, own));
        }
        drop(hold);
        cx.or_warn(project::open_sessions(cx, project));
    }
    let _ = std::fs::remove_dir(&removal.store);
    bin.erase()
}

/// Worktrees that pm leaves behind become ordinary ones.
fn set_locks(project: &Project, locked: bool) -> Result<()> {
    let (main, homes) = (
        Git::at(project.worktree(MAIN)),
        project.scopes().names()?.iter().map(|name| project.worktree(name)).collect::<Vec<_>>(),
    );
    let mut own = main
        .worktrees()?
        .into_iter()
        .skip(1)
        .filter(|worktree| homes.contains(&worktree.path) && worktree.is_locked != locked);
    own.try_for_each(|worktree| main.set_worktree_lock(&worktree.path, locked))
}
