//! What a pull does to features that have a worktree here, once their records are merged.

use super::{Replica, branches};
use crate::model::ask::Ask;
use crate::model::failure::Kind;
use crate::model::intent::{Fate, Retirement};
use crate::model::scope::Scope;
use crate::model::sync::Naming;
use crate::model::{Failure, Result};
use crate::ops::agent::team;
use crate::ops::ask::QUOTATION;
use crate::ops::context::InScope;
use crate::ops::feat::guard::Standing;
use crate::ops::feat::{Rename, retire};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, agent, msg, session, task};
use crate::store::Project;

/// What the agents here were going by before a merge.
pub(super) struct Before {
    scopes: Vec<Scope>,
    asks: Vec<Ask>,
}

impl Before {
    pub fn of(project: &Project) -> Result<Self> {
        let (scopes, asks) = (project.scopes().all()?, project.shelf::<Ask>().all()?);
        Ok(Self { scopes: scopes.into_iter().flatten().collect(), asks: asks.into_iter().flatten().collect() })
    }

    /// One that was deleted on another machine would otherwise run on, on no team.
    pub fn stop_departed_agents(&self, cx: &Context, project: &Project) {
        for was in &self.scopes {
            let Ok(Some(now)) = project.scopes().find(&was.name) else { continue };
            for member in was.team.iter().filter(|member| now.member(&member.name).is_err()) {
                let pane = agent::halt(project, &was.name, &member.name)
                    .and_then(|()| session::agent_pane(cx, project, &was.name, &member.name));
                cx.or_warn(pane.and_then(|pane| pane.map_or(Ok(()), |pane| cx.tmux.close(&pane))));
            }
        }
    }

    /// An answer that was given on another machine went into an inbox there.
    pub fn deliver_answers(&self, cx: &Context, project: &Project) {
        for asked in &self.asks {
            let scope = self.scopes.iter().find(|scope| scope.id == asked.scope.id && !project.is_elsewhere(scope));
            let answer = project.shelf::<Ask>().archive().find(&asked.id).ok().flatten().and_then(|ask| ask.answer);
            let Some((scope, answer)) = scope.zip(answer) else { continue };
            let body = format!("The answer to your ask {}: {answer}{QUOTATION}{}", asked.id, asked.question);
            cx.or_warn(msg::notify(cx, project, (&scope.name, &asked.agent), &scope.name, &body));
        }
    }
}

/// Puts those that have ended elsewhere in the trash, and returns their names. One with work of its own stays.
pub(super) fn end(replica: &Replica, project: &Project) -> Result<Vec<String>> {
    let (cx, store, mut ended) = (replica.cx, replica.store(), Vec::new());
    for id in store.ledger()?.ended {
        let hold = Hold::take(cx, project)?;
        if let Some(scope) = project.scopes().by_id(&id)? {
            let has_ended =
                |failure: Failure| failure.context(format!("`{}` has ended on another machine", scope.name));
            if cx.or_warn(branches::check_is_quiet(project, &scope).map_err(has_ended)).is_none() {
                continue;
            }
            match retire_if_landed(&hold, &scope) {
                Ok(()) => ended.push(scope.name),
                Err(failure) if failure.kind == Kind::Conflict => {
                    let discard = format!("or discard it with `pm feat delete {} --force`", scope.name);
                    cx.warn(has_ended(failure.context("it is kept here")).also(&discard));
                    cx.or_warn(task::features::returned(cx, project, &scope, false));
                }
                Err(failure) => {
                    cx.warn(has_ended(failure));
                    continue;
                }
            }
        }
        store.update_ledger(|ledger| ledger.ended.remove(&id))?;
    }
    Ok(ended)
}

/// Not as merged: `post-merge.sh` has run where the merge was made.
fn retire_if_landed(hold: &Hold, scope: &Scope) -> Result<()> {
    Standing::committed(hold, scope)?.check_landed(hold.project)?;
    let (feature, by) = (scope.name.clone(), "pm state pull".into());
    retire::retire_now(hold, scope, &Retirement { feature, fate: Fate::Deleted, by, landing: None }).map(drop)
}

/// Gives features the names that they have on the remote. Where a name is taken, the one here goes there instead;
/// after any other failure the next pull tries again. Returns each old name with the new one.
pub(super) fn rename(replica: &Replica, project: &Project) -> Result<Vec<[String; 2]>> {
    let (cx, store) = (replica.cx, replica.store());
    let (mut renames, mut done) = (Vec::from_iter(store.ledger()?.renames), Vec::new());
    while !renames.is_empty() {
        // One may be waiting for the name that another gives up.
        let free = renames.iter().position(|(_, naming)| !project.scopes().exists(&naming.name));
        let (id, naming) = renames.swap_remove(free.unwrap_or_default());
        if let Some(scope) = project.scopes().by_id(&id)? {
            let attempt = format!("another machine's `{}` is called `{}` here", naming.name, scope.name);
            let is_taken = Rename::check_is_free(cx, project, &scope, (&naming.name, &naming.branch))
                .is_err_and(|failure| failure.kind == Kind::Conflict);
            match rename_one(cx, project, &scope, naming).map_err(|failure| failure.context(attempt)) {
                Ok(name) => done.extend((name != scope.name).then_some([scope.name, name])),
                Err(failure) if is_taken => cx.warn(failure.hint("`pm feat rename` gives it another name")),
                Err(failure) => {
                    cx.warn(failure.also("the next pull tries again"));
                    continue;
                }
            }
        }
        store.update_ledger(|ledger| ledger.renames.remove(&id))?;
    }
    Ok(done)
}

/// Returns the name that it has now.
fn rename_one(cx: &Context, project: &Project, scope: &Scope, Naming { name, branch }: Naming) -> Result<String> {
    let was_closed = project.is_closed(&scope.name);
    if project.is_elsewhere(scope) {
        let _hold = Hold::take(cx, project)?;
        project.scopes().rename(&scope.name, &name, &branch)?;
        return project.set_closed(&scope.name, false).and_then(|()| project.set_closed(&name, true)).map(|()| name);
    }
    let name = Rename {
        names: vec![scope.name.clone(), branch],
        place: InScope::named(&project.name, &scope.name),
        is_pulled: true,
    }
    .run(cx)?
    .name;
    if was_closed {
        project.set_closed(&scope.name, false).and_then(|()| project.set_closed(&name, true))?;
        team::halt(project, &project.scopes().get(&name)?)?;
        session::end(cx, project, &name)?;
    }
    Ok(name)
}
