//! Waking the harness for unread mail.

use std::time::Instant;

use super::Runner;
use crate::git::Git;
use crate::harness::Woken;
use crate::model::message::{Message, Tally};
use crate::model::volley::{self, Volley};
use crate::model::waker::{NOTICE_PREFIX, Step, Waker};
use crate::model::{Result, text};
use crate::store::inbox::Inbox;

#[derive(Default)]
pub struct Mail {
    pub waker: Waker,
    /// When the waker wants to be asked again.
    pub due: Option<Instant>,
    volley: Option<Volley>,
}

impl Runner {
    pub(super) fn inbox(&self) -> Inbox {
        self.project.inbox(&self.launch.agent.scope, &self.launch.agent.name)
    }

    pub(super) fn tend_mail(&mut self) {
        self.mail.due = None;
        if let Err(failure) = self.step_through() {
            self.record.evidence.unarmed = Some(failure.cause);
        }
    }

    fn step_through(&mut self) -> Result<()> {
        let tally = self.inbox().tally()?;
        if tally.unread() == 0 {
            self.record.evidence.unarmed = None;
        }
        loop {
            let reason = match self.mail.waker.next(&self.record.evidence, tally, Instant::now()) {
                Step::Rest => return Ok(()),
                Step::RestUntil(due) => {
                    self.mail.due = Some(due);
                    return Ok(());
                }
                Step::Wake if self.wake(tally)? => continue,
                Step::Wake => format!(
                    "agents have woken it {} times in a row with no commit; prompt it to go on",
                    volley::MAX_WAKES
                ),
                Step::Lost if self.session()?.fall_back() => {
                    self.mail.waker = Waker::default();
                    continue;
                }
                Step::Lost => "no wake reaches it; prompt it or restart it".into(),
                Step::GiveUp => "it was woken again and again and left its mail unread; prompt it or restart it".into(),
            };
            self.mail.waker.give_up(tally, Instant::now());
            self.record.evidence.unarmed.get_or_insert(reason);
            return Ok(());
        }
    }

    /// False if the mail is only the next stroke in an exchange that has gone on too long.
    fn wake(&mut self, tally: Tally) -> Result<bool> {
        let inbox = self.inbox();
        let next: Vec<_> =
            inbox.pending()?.iter().flat_map(|queue| inbox.load(&queue.sender, queue.tally.read + 1)).collect();
        let only_from_agents = next.iter().all(|message| message.envelope.reply_to.is_some());
        let volley =
            self.mail.volley.filter(|&volley| only_from_agents && !(volley.is_long() && self.has_committed_in(volley)));
        if volley.is_some_and(Volley::is_long) {
            return Ok(false);
        }
        let woken = self.session()?.wake(&notice(tally, next.first()))?;
        let turn_within = if let Woken::TurnWithin(limit) = woken { Some(limit) } else { None };
        self.mail.waker.woke(tally, Instant::now(), turn_within);
        self.mail.volley = turn_within.map(|_| Volley::extended(volley, self.cx.now()));
        self.record.evidence.unarmed = None;
        Ok(true)
    }

    fn has_committed_in(&self, volley: Volley) -> bool {
        Git::at(&self.launch.worktree)
            .last_commit_time()
            .is_ok_and(|time| time.is_some_and(|time| volley.produced(time)))
    }
}

/// The first line is pm's own words; the second quotes the sender.
fn notice(tally: Tally, next: Option<&Message>) -> String {
    let count = text::count(tally.unread() as usize, "unread message");
    let from = next.map_or_default(|message| format!(", first from {}", message.envelope.from));
    let quote = next.map_or_default(|message| format!("\nIt begins: {}", text::summary(&message.body)));
    format!("{NOTICE_PREFIX}{count}{from}. Run pm msg read.{quote}")
}
