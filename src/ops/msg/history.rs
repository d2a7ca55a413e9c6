//! Who told whom what, in the order that it was sent.

use jiff::Timestamp;

use crate::model::message::Message;
use crate::model::transcript::Window;
use crate::model::{Result, address};
use crate::ops::Context;
use crate::store::Project;

pub struct Letter {
    /// The recipient's name and scope.
    pub to: (String, String),
    pub message: Message,
    pub is_unread: bool,
}

#[derive(Default)]
pub struct History {
    pub letters: Vec<Letter>,
    pub more_before: bool,
    pub more_after: bool,
}

impl Letter {
    /// Its place in a [`Window`].
    pub fn position(&self) -> u64 {
        self.message.envelope.sent.as_nanosecond().try_into().unwrap_or_default()
    }
}

/// The mail that a scope's agents got, and what they sent within the project.
pub fn of_scope(cx: &Context, project: &Project, scope: &str, window: Window) -> Result<History> {
    let is_sent_from_here = |sender: &str| matches!(address::split(sender), (name, Some(from), None) if from == scope && project.inbox(from, name).exists());
    let owners = project.inbox_owners()?;
    gather(cx, project, &owners, window, |(_, to), sender| to == scope || is_sent_from_here(sender))
}

/// The mail in the inboxes of `owners`, from the senders that are `wanted` in each.
pub fn gather(
    cx: &Context,
    project: &Project,
    owners: &[(String, String)],
    window: Window,
    wanted: impl Fn(&(String, String), &str) -> bool,
) -> Result<History> {
    let middle = window.around.and_then(|position| Timestamp::from_nanosecond(position.into()).ok());
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for owner in owners {
        let inbox = project.inbox(&owner.1, &owner.0);
        for queue in inbox.queues()?.iter().filter(|queue| wanted(owner, &queue.sender)) {
            let letter = |index| {
                let message = cx.or_warn(inbox.load(&queue.sender, index))?;
                let is_wanted = window.holding.is_none_or(|needle| needle.is_in(&message.body));
                is_wanted.then(|| Letter { to: owner.clone(), message, is_unread: index > queue.tally.read })
            };
            let split = middle.map_or(queue.tally.sent, |middle| inbox.count_before(queue, middle));
            let sift = |numbers| inbox.sift(&queue.sender, numbers, window.holding);
            // One more than is wanted tells whether there are more.
            before.extend(sift(1..=split).rev().filter_map(letter).take(window.reach.saturating_add(1)));
            after.extend(sift(split + 1..=queue.tally.sent).filter_map(letter).take(window.reach.saturating_add(1)));
        }
    }
    before.sort_by_key(Letter::position);
    after.sort_by_key(Letter::position);
    let (more_before, more_after) = (before.len() > window.reach, after.len() > window.reach);
    let letters = before.drain(before.len().saturating_sub(window.reach)..).chain(after.into_iter().take(window.reach));
    Ok(History { letters: letters.collect(), more_before, more_after })
}
