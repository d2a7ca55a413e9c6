//! Both ways between a project and a bin of its trash. Each can start over from any of its steps.

use super::shelve::shelve;
use super::unshelve::unshelve;
use super::{base, gc};
use crate::model::intent::BaseUndo;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::{What, Which};
use crate::model::{Failure, Result};
use crate::ops::agent::{self, team};
use crate::ops::feat::Rewind;
use crate::ops::hold::Hold;
use crate::ops::session;
use crate::ops::task::features;
use crate::store::file;
use crate::store::trash::Bin;
use crate::sys::both;

/// Moves what a bin's entry names into the bin.
pub fn fill(hold: &Hold, bin: &Bin) -> Result<()> {
    let (Hold { cx, project, .. }, id) = (hold, &bin.entry.id);
    match &bin.entry.what {
        What::Feature(shelved) => shelve(hold, bin, shelved)?,
        What::Agent { scope: Which { name: scope, .. }, member } => {
            let _in_hand = project.agent(scope, &member.name).take_in_hand()?;
            project.scopes().update(scope, |scope| scope.team.retain(|other| other.name != member.name))?;
            agent::halt(project, scope, &member.name)?;
            session::agent_pane(cx, project, scope, &member.name)?.map_or(Ok(()), |pane| cx.tmux.close(&pane))?;
            bin.take_agent(project, scope, &member.name)?;
            cx.record(project, scope, Change::AgentDeleted { agent: member.name.clone(), trash: bin.dir.clone() })?;
        }
        What::Rewind { feature: feature @ Which { name, .. }, from, to } => {
            hold.git(name).keep(&format!("trash/{id}/from"), from)?;
            // One that fails is not tried again unasked; an undo takes back what it did.
            Rewind::travel(hold, &now(hold, feature)?, from, to).inspect_err(|_| drop(hold.done()))?;
            cx.record(project, name, Change::Rewound { from: from.clone(), to: to.clone() })?;
        }
        What::Merge { landing, .. } => hold.git(MAIN).keep(&format!("trash/{id}/merge"), &landing.after)?,
        What::Records { label, places } => {
            let _lock = project.batch()?;
            bin.take_files(project, places)?;
            cx.record(
                project,
                MAIN,
                Change::RecordsRemoved { label: label.clone(), places: places.clone(), trash: bin.dir.clone() },
            )?;
        }
        What::Leftovers { .. } | What::Project(_) => {}
    }
    hold.done().map(|()| gc::collect_now_and_then(cx, project))
}

/// Brings back what is in a bin, and then removes the bin.
pub fn restore(hold: &Hold, id: &str, undo: &BaseUndo) -> Result<()> {
    let Hold { cx, project, .. } = *hold;
    let Some(bin) = project.trash().find(id)? else { return hold.done() };
    if let Some(landing) = bin.entry.landing() {
        // This is the step that git may refuse, so nothing comes before it.
        base::undo(hold, landing, undo).inspect_err(|_| drop(hold.done()))?;
        if *undo != BaseUndo::Leave {
            cx.or_warn(project.landing().update_queue(|queue| queue.forget_landing(&landing.after)));
        }
    }
    let scope = match &bin.entry.what {
        What::Feature(shelved) => unshelve(hold, &bin, shelved, undo).map(|()| shelved.scope.name.clone())?,
        What::Agent { scope, member } => {
            let name = now(hold, scope)?.name;
            bin.return_agent(project, &name, &member.name)?;
            project.scopes().update(&name, |scope| scope.enlist(member.clone())).map(|()| name)?
        }
        What::Rewind { feature, from, to } => {
            let scope = now(hold, feature)?;
            Rewind::travel(hold, &scope, to, from).inspect_err(|_| drop(hold.done())).map(|()| scope.name)?
        }
        What::Merge { feature, landing } => {
            if let Ok(scope) = now(hold, feature) {
                if let BaseUndo::Revert { onto, .. } = undo {
                    cx.or_warn(base::reapply(&hold.git(&scope.name), &scope, landing, onto));
                }
                cx.or_warn(features::returned(cx, project, &scope, *undo != BaseUndo::Leave));
            }
            feature.name.clone()
        }
        What::Records { places, .. } | What::Leftovers { places, .. } => {
            let _lock = project.batch()?;
            places.iter().try_for_each(|place| file::relocate(&bin.dir.join(place), &project.state().join(place)))?;
            MAIN.into()
        }
        What::Project(_) => return hold.done(),
    };
    let brings_agents = matches!(bin.entry.what, What::Feature(_) | What::Agent { .. });
    let restored = project.scopes().find(&scope)?.filter(|_| brings_agents && project.worktree(&scope).is_dir());
    let start = || restored.and_then(|scope| cx.or_warn(team::start(cx, project, &scope))).unwrap_or_default();
    let (starting, released) = both(start, || hold.git(MAIN).release(&format!("trash/{id}")));
    let merge = bin.entry.landing().filter(|_| *undo != BaseUndo::Leave).map(|landing| landing.after.clone());
    cx.record(project, &scope, Change::Undone { what: bin.entry.describe(), merge })?;
    released.and_then(|()| bin.erase()).and_then(|()| hold.done()).map(|()| drop(team::arrivals(cx, starting)))
}

/// The scope that an entry is about, under the name that it has by now.
pub fn now(hold: &Hold, which: &Which) -> Result<Scope> {
    hold.project.scopes().by_id(&which.id)?.ok_or_else(|| {
        Failure::conflict(format!("that `{}` has been removed since", which.name), "undo its removal first")
    })
}
