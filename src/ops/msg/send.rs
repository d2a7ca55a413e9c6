use clap::Args;
use serde::Serialize;

use crate::model::agent::State;
use crate::model::chore::Chore;
use crate::model::message::{self, Envelope};
use crate::model::snapshot::AgentView;
use crate::model::transcript::Kind;
use crate::model::{Failure, Result};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, chores, snapshot};

/// Send a message to an agent, which is woken to read it
#[derive(Args)]
pub struct Send {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub to: String,
    /// The message, of at most 1 MiB; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub body: String,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Sent {
    pub to: String,
    pub index: u64,
    /// What the recipient was doing, which decides when it reads the message.
    pub state: State,
    pub reason: Option<String>,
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
        let (project, scope, name) = cx.agent(&self.to, &self.place)?;
        let (member, sender) = (scope.member(&name)?, cx.own_address());
        let to = project.address(&scope.name, &name).seen_from(&sender.project);
        if !member.active {
            return Err(Failure::conflict(format!("{to} is stopped"), format!("start it first: pm agent spawn {to}")));
        }
        let AgentView { state, reason, .. } = snapshot::glance(&project, &scope.name, member);
        let can_be_answered = cx.caller.is_agent && !sender.project.is_empty();
        let envelope = Envelope {
            from: sender.seen_from(&project.name),
            sent: cx.now(),
            reply_to: can_be_answered.then_some(sender),
        };
        let index = project.inbox(&scope.name, &name).deliver(&envelope, &self.body)?;
        cx.narrate(Kind::Tool, || format!("To {to}: {}", self.body));
        if state == State::Dead {
            // With no tmux server there is no session to revive it in, and the message just waits.
            let _ = chores::leave(cx, &project, &Chore::Revive { scope: scope.name, agent: name });
        }
        Ok(Sent { to, index, state, reason })
    }
}
