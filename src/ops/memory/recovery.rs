//! Freeing the tasks of agents that have gone.

use jiff::SignedDuration;

use super::Memory;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::task::{Claim, Role};
use crate::model::scope::Scope;
use crate::model::{Result, address};
use crate::ops::Context;
use crate::store::agent::Presence;

const SILENCE: SignedDuration = SignedDuration::from_mins(30);

/// Any pm command shows that an agent which pm did not start is still there.
pub fn note_sign_of_life(cx: &Context) {
    if !cx.caller.is_person()
        && let Ok(Some(here)) = cx.here()
    {
        here.project.conduct(&cx.actor(&here.project)).note_sign_of_life();
    }
}

impl Memory<'_> {
    /// Whether it freed any.
    pub(super) fn release_abandoned(&self, backlog: &Backlog) -> Result<bool> {
        let mut has_changed = false;
        for card in backlog.cards() {
            let Some(why) = card.claim.as_ref().and_then(|claim| self.why_abandoned(claim)) else { continue };
            has_changed = true;
            self.change_task(&card.id, |task| {
                if task.live_claim() == card.claim.as_ref() {
                    task.release(&self.own_stamp(), why);
                }
                Ok(())
            })?;
        }
        Ok(has_changed)
    }

    /// None while there is any doubt. The agents of a project that was closed on purpose will be back.
    pub fn why_abandoned(&self, claim: &Claim) -> Option<String> {
        let is_here = || self.cx.dirs.machine().is_ok_and(|machine| machine == claim.machine);
        match claim.role {
            Role::Person => None,
            Role::Visitor => {
                let heard = self.project.conduct(&claim.by).last_heard().unwrap_or(claim.since);
                (self.cx.now().duration_since(heard) >= SILENCE && is_here())
                    .then(|| format!("{} has been silent for 30 minutes", claim.by))
            }
            Role::Member => {
                (!self.is_present(claim).unwrap_or(true) && is_here()).then(|| format!("{} has gone", claim.by))
            }
        }
    }

    fn is_present(&self, claim: &Claim) -> Result<bool> {
        let (scopes, is_its) = (self.project.scopes(), |scope: &Scope| claim.scope.as_ref() == Some(&scope.id));
        let mut scope = scopes.find(address::split(&claim.by).1.unwrap_or_default())?.filter(is_its);
        if scope.is_none() {
            scope = scopes.all()?.into_iter().collect::<Result<Vec<_>>>()?.into_iter().find(is_its);
        }
        let Some(Scope { name, .. }) = scope else { return Ok(false) };
        Ok(self.project.agent(&name, claim.name()).presence() != Presence::Absent
            || self.project.is_closed(&name)
            // A rename stops the team for a moment.
            || self.project.intents().pending()?.is_some())
    }
}
