use clap::Args;
use serde::Serialize;

use crate::model::message::Message;
use crate::model::transcript::Kind;
use crate::model::{Failure, Result, address};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, guide};
use crate::store::inbox::Queue;

/// Read your next message, from the sender who has waited longest
#[derive(Args)]
pub struct Read {
    /// Read this sender's next message: an address, or enough of its start
    #[arg(long, value_name = "SENDER")]
    pub from: Option<String>,
    /// Show one message of that sender without moving the cursor: 3 is the third, -1 the last one read, +1 the next
    #[arg(long, allow_hyphen_values = true, value_name = "N")]
    pub index: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Reading {
    pub message: Option<Message>,
    /// The queues that still have unread messages.
    pub pending: Vec<Queue>,
    /// What pm tells an agent with the message: its task, the workflow's levels, and decisions that bear on it.
    pub context: Option<String>,
}

impl Operation for Read {
    const NAME: &'static str = "msg read";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Reading;

    fn run(self, cx: &Context) -> Result<Reading> {
        let inbox = super::own_inbox(cx, &self.place)?;
        // With only an index, the one sender that there is will do.
        let from = self.from.as_deref().or(self.index.as_ref().map(|_| ""));
        let queue = from.map(|from| pick(inbox.queues()?, from)).transpose()?;
        let message = match (queue, &self.index) {
            (Some(queue), Some(index)) => Some(inbox.load(&queue.sender, resolve(index, queue.tally.read)?)?),
            (queue, _) => inbox.take(queue.as_ref().map(|queue| queue.sender.as_str()))?,
        };
        if let Some(Message { envelope, body, .. }) = &message {
            cx.narrate(Kind::Notice, || format!("From {}: {body}", envelope.from));
        }
        let taken = message.as_ref().filter(|_| self.index.is_none());
        let context = taken.and_then(|message| cx.or_warn(guide::for_message(cx, message))).flatten();
        Ok(Reading { message, pending: inbox.pending()?, context })
    }
}

pub(super) fn pick(mut queues: Vec<Queue>, from: &str) -> Result<Queue> {
    let senders: Vec<_> = queues.iter().map(|queue| queue.sender.as_str()).collect();
    let picked = address::pick_sender(from, &senders)?;
    Ok(queues.swap_remove(picked))
}

fn resolve(index: &str, cursor: u64) -> Result<u64> {
    let number = index.parse::<i64>().ok().filter(|&number| number != 0);
    let resolved = number.and_then(|number| match index.as_bytes()[0] {
        b'-' => (cursor + 1).checked_add_signed(number),
        b'+' => cursor.checked_add_signed(number),
        _ => number.try_into().ok(),
    });
    resolved.filter(|&number| number > 0).ok_or_else(|| {
        Failure::invalid(format!("--index {index} is not a message of that sender"), "`pm msg list` shows the numbers")
    })
}
