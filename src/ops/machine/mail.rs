//! A message for another machine is delivered once, or refused. It stays in the outbox until that
//! machine has said which, and has an id by which a second copy is known.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Connection;
use super::wire::Order;
use crate::model::address::Address;
use crate::model::machine::{Machine, SEPARATOR};
use crate::model::message::{self, Envelope};
use crate::model::{Failure, IoContext, Result, name, text};
use crate::ops::context::{InProject, InScope};
use crate::ops::msg::{self, Sent};
use crate::ops::{Context, snapshot};
use crate::store::project::Guarded;

const ANSWERS_WITHIN: Duration = Duration::from_secs(30);
/// How far back a copy is looked for, before the time at which it was sent.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parcel {
    id: String,
    sent: Timestamp,
    /// As each one's own machine calls it.
    from: Address,
    to: Address,
    /// The sender's machine, by its id.
    origin: String,
    is_from_an_agent: bool,
    delay: Option<Duration>,
    body: String,
    /// Why the other machine would not have it, when the sender had gone.
    refusal: Option<Failure>,
}

pub fn send(cx: &Context, machine: &Machine, to: Address, body: String, delay: Option<Duration>) -> Result<Sent> {
    let connection = Connection::to(cx, machine).map_err(|failure| failure.context("nothing was sent"))?;
    let (outbox, sent, from) = (cx.dirs.machines().outbox(&machine.name), cx.now(), cx.own_address());
    let id = format!("{:x}{}", sent.as_microsecond(), &crate::sys::unique_name()[..6]);
    let (origin, is_from_an_agent) = (cx.dirs.machine()?, cx.caller.is_agent && !from.project.is_empty());
    let parcel = Parcel { id, sent, from, to, origin, is_from_an_agent, delay, body, refusal: None };
    flush(cx, machine, &connection).map_err(|failure| failure.context("nothing was sent"))?;
    outbox.put(&parcel.id, &parcel)?;

    let post = |connection: &Connection| connection.order(cx, &Order::Mail(parcel.clone()), ANSWERS_WITHIN);
    let again = |_| post(&Connection::open(machine, Connection::OPENS_WITHIN, drop)?);
    let to = Address { project: machine.qualify(&parcel.to.project), ..parcel.to.clone() }.seen_from("");
    let Ok(outcome) = post(&connection).or_else(again) else {
        return Ok(Sent::Unconfirmed { to, machine: machine.name.clone() });
    };
    cx.or_warn(outbox.remove(&parcel.id));
    let mut outcome = outcome.map_err(|refusal| refusal.context(format_args!("on {}", machine.name)))?;
    outcome["to"] = to.into();
    serde_json::from_value(outcome).cannot("read the answer to a message that was delivered")
}

/// Sends again whatever `machine` has not confirmed.
pub fn flush(cx: &Context, machine: &Machine, connection: &Connection) -> Result<()> {
    let outbox = cx.dirs.machines().outbox(&machine.name);
    for parcel in unconfirmed(cx, machine)? {
        let id = parcel.id.clone();
        match connection.order(cx, &Order::Mail(parcel.clone()), ANSWERS_WITHIN)? {
            Ok(_) => outbox.remove(&id)?,
            // Its sender may have had this answer meanwhile.
            Err(_) if !outbox.path(&id).exists() => {}
            Err(refusal) => {
                let parcel = Parcel { refusal: Some(refusal), ..parcel };
                outbox.put(&id, &parcel)?;
                cx.or_warn(tell_sender(cx, machine, &parcel));
            }
        }
    }
    Ok(())
}

pub fn has_unconfirmed(cx: &Context, machine: &Machine) -> bool {
    unconfirmed(&cx.apart(), machine).is_ok_and(|parcels| !parcels.is_empty())
}

fn unconfirmed(cx: &Context, machine: &Machine) -> Result<Vec<Parcel>> {
    let outbox = cx.dirs.machines().outbox(&machine.name);
    let parcels = outbox.ids()?.into_iter().filter_map(|id| cx.or_warn(outbox.find::<Parcel>(&id))?);
    Ok(parcels.filter(|parcel| parcel.refusal.is_none()).collect())
}

/// The messages that were refused after their senders had been told to count on them.
pub(super) fn refusals(cx: &Context, machine: &Machine) -> Vec<Failure> {
    let outbox = cx.dirs.machines().outbox(&machine.name);
    let refusal = |id: &String| {
        let cause = outbox.find::<Parcel>(id).ok()??.verdict(machine)?;
        Some(Failure::conflict(cause, format!("its text is in {}; delete that file", outbox.path(id).display())))
    };
    outbox.ids().unwrap_or_default().iter().filter_map(refusal).collect()
}

fn tell_sender(cx: &Context, machine: &Machine, parcel: &Parcel) -> Result<()> {
    let (Address { name, scope, project }, Some(verdict)) =
        (&parcel.from, parcel.verdict(machine).filter(|_| parcel.is_from_an_agent))
    else {
        return Ok(());
    };
    let body = format!("Not delivered: {verdict}. It began: {}", text::summary(&parcel.body));
    msg::notify(cx, &cx.project(&InProject::named(project))?, (scope, name), scope, &body)
}

impl Parcel {
    fn verdict(&self, machine: &Machine) -> Option<String> {
        Some(format!("{} refused a message for {}: {}", machine.name, self.to, self.refusal.as_ref()?.cause))
    }
}

/// The other half, on the recipient's machine.
pub fn receive(
    cx: &Context,
    Parcel { id, sent, from, to, origin, is_from_an_agent, delay, body, .. }: Parcel,
) -> Result<Sent> {
    message::check_body(&body)?;
    let (project, scope) = cx.scope(&InScope::named(&to.project, &to.scope))?;
    let way_back = cx.dirs.machines().all()?.into_iter().flatten().find(|machine| machine.id == origin);
    [&id, &origin, &from.name, &from.scope].into_iter().try_for_each(|word| name::check_word("sender", word))?;
    (!from.project.is_empty()).then(|| name::check_project(&from.project)).transpose()?;
    let on = |machine: &str| Address { project: format!("{machine}{SEPARATOR}{}", from.project), ..from.clone() };
    let sender = on(way_back.as_ref().map_or(&origin, |machine| &machine.name));
    let reply_to = way_back.filter(|_| is_from_an_agent).map(|_| on(&origin));
    if is_from_an_agent && reply_to.is_none() {
        cx.warn(Failure::conflict(
            "the recipient cannot reply",
            "add the sender's machine there with `pm machine add`",
        ));
    }
    let envelope = Envelope { from: sender.seen_from(""), sent, reply_to, held_as: Some(id.clone()) };

    let (_lock, inbox) = (project.lock(Guarded::Records)?, project.inbox(&to.scope, &to.name));
    // The sender's machine may have been added since the first copy came.
    let copy_from = |sender: &Address| inbox.find_held(&sender.seen_from(""), &id, sent - CLOCK_SLACK);
    if let Some(index) = copy_from(&sender)?.or(copy_from(&on(&origin))?) {
        let agent = snapshot::glance(&project, &scope.name, scope.member(&to.name)?);
        return Ok(Sent::Delivered {
            to: to.to_string(),
            index,
            state: agent.state,
            reason: agent.reason,
            revived: false,
        });
    }
    msg::post(cx, (&project, &scope), to, (envelope, body), delay)
}
