//! Messages. Sending and reading need nothing but files.

pub mod history;
mod list;
mod read;
mod reply;
mod scheduled;
mod send;
mod wait;

pub use list::{List, Listed};
pub use read::{Read, Reading};
pub use reply::Reply;
pub use scheduled::{Cancel, Cancelled, Scheduled, deliver_if_due};
pub use send::{Send, Sent, deliver, post};
pub use wait::{Wait, Waited};

use super::Context;
use super::context::InScope;
use crate::model::message::Envelope;
use crate::model::scope::Scope;
use crate::model::{Result, name};
use crate::store::Project;
use crate::store::inbox::Inbox;

/// The caller's inbox in a scope. No flag opens another agent's.
fn own_inbox(cx: &Context, place: &InScope) -> Result<Inbox> {
    let (project, scope) = cx.scope(place)?;
    Ok(project.inbox(&scope.name, &cx.caller.name))
}

/// Leaves a message from pm, about the scope `about`, whether or not its reader is running.
pub fn notify(cx: &Context, project: &Project, (scope, reader): (&str, &str), about: &str, body: &str) -> Result<()> {
    project.inbox(scope, reader).deliver(&from_pm(cx, project, about), body).map(drop)
}

/// Tells each active member of a scope's team.
pub fn notify_team(cx: &Context, project: &Project, scope: &Scope, body: &str) -> Result<()> {
    let mut team = scope.team.iter().filter(|member| member.active);
    team.try_for_each(|member| notify(cx, project, (&scope.name, &member.name), &scope.name, body))
}

/// Like [`notify`], about the reader's own scope, and bringing the reader back if it is dead.
pub fn call_on(cx: &Context, project: &Project, scope: &Scope, reader: &str, body: &str) -> Result<()> {
    send::deliver(cx, project, scope, reader, (&from_pm(cx, project, &scope.name), body), reader.into()).map(drop)
}

fn from_pm(cx: &Context, project: &Project, about: &str) -> Envelope {
    Envelope { from: project.address(about, name::PM).to_string(), sent: cx.now(), reply_to: None, held_as: None }
}
