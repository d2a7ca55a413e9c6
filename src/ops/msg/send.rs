use std::time::Duration;

use clap::Args;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::address::Address;
use crate::model::agent::State;
use crate::model::chore::{Chore, HeldMessage};
use crate::model::machine::SEPARATOR;
use crate::model::message::{self, Envelope};
use crate::model::scope::{MAIN, Scope};
use crate::model::snapshot::AgentView;
use crate::model::transcript::Kind;
use crate::model::{Failure, Result, address, duration};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, agent, chores, feat, machine, snapshot};
use crate::store::Project;

/// Send a message to an agent, which is woken to read it
#[derive(Args)]
pub struct Send {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub to: String,
    /// The message, of at most 1 MiB; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub body: String,
    /// Hold it for this long first, such as 45m or 1h30m
    #[arg(long = "in", value_name = "DURATION")]
    pub delay: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Sent {
    Delivered {
        to: String,
        index: u64,
        /// What the recipient was doing, which decides when it reads the message.
        state: State,
        reason: Option<String>,
        /// Whether a dead recipient is being started again.
        revived: bool,
    },
    Held {
        to: String,
        id: String,
        due: Timestamp,
    },
    /// It is in the outbox, and may have arrived.
    Unconfirmed {
        to: String,
        machine: String,
    },
}

impl Operation for Send {
    const NAME: &'static str = "msg send";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Sent;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.body)
    }

    fn run(self, cx: &Context) -> Result<Sent> {
        message::check_body(&self.body)?;
        let delay = self.delay.as_deref().map(duration::parse).transpose()?;
        let (name, scope, project) = address::split(&self.to);
        // The flag's machine holds for a project in the address, unless that names its own.
        let flagged = self.place.within.project.as_deref();
        let on_flagged = flagged
            .and_then(|flagged| flagged.split_once(SEPARATOR))
            .zip(project)
            .filter(|(_, project)| !project.contains(SEPARATOR));
        let on_flagged = on_flagged.map(|((machine, _), project)| format!("{machine}{SEPARATOR}{project}"));
        if let Some(project) = on_flagged.as_deref().or(project).or(flagged)
            && let Some((machine, project)) = machine::locate_loosely(cx, project)?
        {
            let scope = scope.or(self.place.scope.as_deref()).unwrap_or(MAIN);
            let to = Address { name: name.into(), scope: scope.into(), project: project.into() };
            return machine::send(cx, &machine, to, self.body, delay);
        }
        let (project, scope, name) = cx.agent(&self.to, &self.place)?;
        let (recipient, sender) = (project.address(&scope.name, &name), cx.own_address());
        let (from, can_be_answered) =
            (sender.seen_from(&project.name), cx.caller.is_agent && !sender.project.is_empty());
        let envelope = Envelope { from, sent: cx.now(), reply_to: can_be_answered.then_some(sender), held_as: None };
        if cx.is_agent_of(&project, MAIN) && check_takes_mail(&scope, &recipient).is_ok() {
            cx.or_warn(feat::note_answer(&project, &scope));
        }
        post(cx, (&project, &scope), recipient, (envelope, self.body), delay)
    }
}

/// Delivers a message, or holds it under its envelope's id or a new one.
pub fn post(
    cx: &Context,
    (project, scope): (&Project, &Scope),
    recipient: Address,
    (envelope, body): (Envelope, String),
    delay: Option<Duration>,
) -> Result<Sent> {
    check_takes_mail(scope, &recipient)?;
    let to = recipient.seen_from(&cx.own_address().project);
    cx.narrate(Kind::Tool, || format!("To {to}: {body}"));
    let Some(delay) = delay else { return deliver(cx, project, scope, &recipient.name, (&envelope, &body), to) };

    let due = envelope
        .sent
        .checked_add(delay)
        .map_err(|_| Failure::invalid("that delay is too long", "give a shorter one"))?;
    let id = envelope.held_as.clone().unwrap_or_else(|| crate::sys::unique_name()[..8].to_owned());
    let held = HeldMessage { id: id.clone(), due, to: recipient, envelope, body, failed: None };
    project.chores().add(&Chore::Deliver(Box::new(held)))?;
    // With no tmux server it waits for the next agent to start, which calls the driver.
    let _ = chores::summon_driver(cx);
    Ok(Sent::Held { to, id, due })
}

impl Send {
    pub fn now(to: &Address, body: String) -> Self {
        Self { to: to.name.clone(), body, delay: None, place: InScope::named(&to.project, &to.scope) }
    }
}

fn check_takes_mail(scope: &Scope, agent: &Address) -> Result<()> {
    if scope.member(&agent.name)?.active {
        return Ok(());
    }
    Err(Failure::conflict(format!("{agent} is stopped"), format!("start it first: pm agent spawn {agent}")))
}

pub fn deliver(
    cx: &Context,
    project: &Project,
    scope: &Scope,
    name: &str,
    (envelope, body): (&Envelope, &str),
    to: String,
) -> Result<Sent> {
    let AgentView { state, reason, .. } = snapshot::glance(project, &scope.name, scope.member(name)?);
    let index = project.inbox(&scope.name, name).deliver(envelope, body)?;
    let revived = state == State::Dead
        && agent::may_revive(cx, project, &scope.name, name).unwrap_or_default()
        && cx
            .or_warn(chores::leave(cx, project, &Chore::Revive { scope: scope.name.clone(), agent: name.into() }))
            .is_some();
    Ok(Sent::Delivered { to, index, state, reason, revived })
}
