use jiff::Timestamp;

use super::{Present, lines, local_time, table};
use crate::model::agent::State;
use crate::model::chore::HeldMessage;
use crate::model::{duration, text};
use crate::ops::msg::{Cancelled, Listed, Reading, Sent, Waited};
use crate::store::inbox::Queue;

impl Present for Sent {
    fn present(&self) -> String {
        let (to, state, reason, revived) = match self {
            Self::Held { to, id, due } => return format!("{id}: held for {to} until {}.", local_time(*due)),
            Self::Unconfirmed { to, machine } => {
                return format!(
                    "{machine} was cut off before it confirmed the message for {to}. Do not send it again: \
                     pm delivers it, once, when it next reaches {machine}."
                );
            }
            Self::Delivered { to, state, reason, revived, .. } => (to, state, reason, *revived),
        };
        let when = match state {
            State::Idle | State::Background | State::Parked => "is woken now",
            State::Limited => "is woken as soon as it is between turns",
            State::Busy => "reads it when its turn ends",
            State::Asking => "reads it once the person has answered",
            State::Starting => "reads it once it is up",
            State::Unarmed => "pm tries once more to wake it",
            State::Dead if revived => "is being started again",
            State::Dead | State::Stopped => "reads it once it is started again",
        };
        let why = reason.as_ref().map_or_default(|reason| format!(" ({reason})"));
        format!("Sent to {to}. It is {state}{why}, and {when}.")
    }
}

impl Present for Vec<HeldMessage> {
    fn present(&self) -> String {
        let row = |held: &HeldMessage| {
            let when = held.failed.as_ref().map_or_else(|| local_time(held.due), |why| format!("failed: {why}"));
            [
                held.id.clone(),
                format!("{} → {}", held.envelope.from, held.to),
                when,
                text::fit(&text::summary(&held.body), 60),
            ]
        };
        table(self.iter().map(row), "No messages are held.")
    }
}

impl Present for Cancelled {
    fn present(&self) -> String {
        format!("Cancelled {}, which was for {}.", self.id, self.to)
    }
}

impl Present for Reading {
    fn present(&self) -> String {
        let more = (!self.pending.is_empty()).then(|| format!("--- {} ---", unread(&self.pending)));
        let Some(message) = &self.message else { return lines(["No unread messages.".into()].into_iter().chain(more)) };
        let (from, index) = (&message.envelope.from, message.index);
        let answerable = if message.envelope.reply_to.is_some() { "" } else { "; it takes no reply" };
        let header = format!("--- from {from}, message {index}{answerable} ---");
        let context = self.context.as_ref().map(|context| format!("--- end of the message ---\n{context}"));
        lines([header, message.body.trim_suffix('\n').into()].into_iter().chain(context).chain(more))
    }
}

impl Present for Waited {
    fn present(&self) -> String {
        unread(&self.pending)
    }
}

fn unread(queues: &[Queue]) -> String {
    let each: Vec<_> = queues.iter().map(|queue| format!("{} from {}", queue.tally.unread(), queue.sender)).collect();
    let or_one = if queues.len() > 1 { ", with --from SENDER to choose" } else { "" };
    format!("Unread: {}. Run `pm msg read`{or_one}.", text::some_of(&each))
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let now = Timestamp::now();
        let row = |message: &Listed| {
            let mark = if message.unread { "unread" } else { "read" };
            let age = duration::age(message.sent, now);
            [message.from.clone(), message.index.to_string(), mark.into(), age, text::fit(&message.first_line, 80)]
        };
        table(self.iter().map(row), "No messages.")
    }
}
