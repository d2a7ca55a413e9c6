//! Waking the harness for unread mail.

use std::time::Instant;

use super::Runner;
use crate::harness::Woken;
use crate::model::message::Tally;
use crate::model::waker::{Step, Waker};
use crate::model::{Result, text};
use crate::store::inbox::Inbox;

impl Runner {
    pub(super) fn tend_mail(&mut self) {
        let inbox = self.project.inbox(&self.launch.agent.scope, &self.launch.agent.name);
        self.mail_due = None;
        if let Err(failure) = self.step_through(&inbox) {
            self.record.evidence.unarmed = Some(failure.cause);
        }
    }

    fn step_through(&mut self, inbox: &Inbox) -> Result<()> {
        let (tally, now) = (inbox.tally()?, Instant::now());
        if tally.unread() == 0 {
            self.record.evidence.unarmed = None;
        }
        loop {
            let reason = match self.waker.next(&self.record.evidence, tally, now) {
                Step::Rest => return Ok(()),
                Step::RestUntil(due) => {
                    self.mail_due = Some(due);
                    return Ok(());
                }
                Step::Wake => {
                    let woken = self.session.wake(&notice(inbox, tally)?)?;
                    self.waker.woke(tally, now, woken == Woken::TurnFollows);
                    self.record.evidence.unarmed = None;
                    continue;
                }
                Step::Lost if self.session.fall_back() => {
                    self.waker = Waker::default();
                    continue;
                }
                Step::Lost => "no wake reaches it; prompt it or restart it",
                Step::GiveUp => "it was woken again and again and left its mail unread; prompt it or restart it",
            };
            self.waker.give_up(tally, now);
            self.record.evidence.unarmed.get_or_insert_with(|| reason.into());
            return Ok(());
        }
    }
}

/// The first line is pm's own words; the second quotes the sender.
fn notice(inbox: &Inbox, tally: Tally) -> Result<String> {
    let mut notice = format!("pm: {}", text::count(tally.unread() as usize, "unread message"));
    if let Some(next) = inbox.pending()?.first() {
        let quote = inbox.load(&next.sender, next.tally.read + 1).map(|message| text::summary(&message.body));
        notice += &format!(", first from {}. Run pm msg read.\nIt begins: {}", next.sender, quote.unwrap_or_default());
    }
    Ok(notice)
}
