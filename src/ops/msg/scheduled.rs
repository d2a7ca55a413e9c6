//! Messages that are held until they fall due. They live in the recipient's project.

use clap::Args;
use serde::Serialize;

use super::send;
use crate::model::chore::{Chore, HeldMessage, Remainder};
use crate::model::message::Envelope;
use crate::model::{Failure, Result, text};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;
use crate::store::project::Guarded;

/// List the messages that are held for this project's agents
#[derive(Args)]
pub struct Scheduled {
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Scheduled {
    const NAME: &'static str = "msg scheduled";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<HeldMessage>;

    fn run(self, cx: &Context) -> Result<Vec<HeldMessage>> {
        held_in(cx, &cx.project(&self.within)?)
    }
}

/// Cancel a held message
#[derive(Args)]
pub struct Cancel {
    /// Its id, or enough of the start of it
    pub id: String,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Cancelled {
    pub id: String,
    pub to: String,
}

impl Operation for Cancel {
    const NAME: &'static str = "msg cancel";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Cancelled;

    fn run(self, cx: &Context) -> Result<Cancelled> {
        let project = cx.project(&self.within)?;
        let _lock = project.lock(Guarded::Records)?;
        let mut matching = held_in(cx, &project)?;
        matching.retain(|held| !self.id.is_empty() && held.id.starts_with(&self.id));
        let ids: Vec<_> = matching.iter().map(|held| held.id.clone()).collect();
        let (Some(held), true) = (matching.pop(), matching.is_empty()) else {
            let cause =
                format!("`{}` must start the id of one held message, and it starts: {}", self.id, text::some_of(&ids));
            return Err(Failure::not_found(cause, "see `pm msg scheduled`"));
        };
        let cancelled = Cancelled { id: held.id.clone(), to: held.to.to_string() };
        project.chores().remove(&Chore::Deliver(Box::new(held))).map(|()| cancelled)
    }
}

fn held_in(cx: &Context, project: &Project) -> Result<Vec<HeldMessage>> {
    let chores = cx.readable(project.chores().all()?).into_iter();
    let mut held: Vec<_> =
        chores.filter_map(|chore| if let Chore::Deliver(held) = chore { Some(*held) } else { None }).collect();
    held.sort_by_key(|held| held.due);
    Ok(held)
}

pub fn deliver_if_due(cx: &Context, project: &Project, held: &HeldMessage) -> Result<Remainder> {
    if cx.now() < held.due {
        return Ok(Remainder::Until(held.due));
    }
    let (chores, chore, to) = (project.chores(), Chore::Deliver(Box::new(held.clone())), &held.to);
    let _lock = project.lock(Guarded::Records)?;
    let deliver = || {
        // It may have been cancelled, or delivered by a driver that was killed before it could say so.
        if chores.contains(&chore)
            && project.inbox(&to.scope, &to.name).find_held(&held.envelope.from, &held.id, held.due)?.is_none()
        {
            let scope = project.scopes().get(&to.scope)?;
            if scope.created > held.envelope.sent {
                return Err(Failure::not_found(format!("the `{}` that it was for is gone", to.scope), "cancel it"));
            }
            let envelope = Envelope { sent: cx.now(), held_as: Some(held.id.clone()), ..held.envelope.clone() };
            send::deliver(cx, project, &scope, &to.name, (&envelope, &held.body), to.to_string())?;
        }
        Ok::<_, Failure>(())
    };
    match deliver() {
        Ok(()) => chores.remove(&chore),
        Err(failure) => {
            chores.add(&Chore::Deliver(Box::new(HeldMessage { failed: Some(failure.cause), ..held.clone() })))
        }
    }
    .map(|()| Remainder::Nothing)
}
