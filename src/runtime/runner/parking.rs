//! An agent that has long been idle gives back its memory: the harness ends and the runner stays.
//! Mail, a reply or a visit starts it again on its conversation.

use std::io::Write;
use std::time::{Duration, Instant};

use super::Runner;
use super::events::Event;
use crate::model::agent::State;
use crate::model::evidence::Evidence;
use crate::model::{IoContext, Result};
use crate::sys::keypress::Keypress;

/// The soonest that an agent which could not be parked is looked at again.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Parking {
    /// When an agent that stays idle is to be parked.
    pub due: Option<Instant>,
    pub is_called_for: bool,
    /// The person's words, waiting for the harness to be up again.
    pub prompts: Vec<String>,
    knock: Option<Keypress>,
}

impl Runner {
    pub(super) fn tend_parking(&mut self) -> Result<()> {
        let is_called_for = std::mem::take(&mut self.parking.is_called_for) || !self.parking.prompts.is_empty();
        if self.record.evidence.parked {
            return if is_called_for || self.has_mail() { self.unpark() } else { Ok(()) };
        }
        if self.record.evidence.is_at_prompt() && !self.parking.prompts.is_empty() {
            let words = std::mem::take(&mut self.parking.prompts).join("\n\n");
            if self.session()?.prompt(&words) != Ok(true) {
                self.mail_instead(&words);
            }
        }
        let is_idle = self.record.evidence.state().0 == State::Idle && self.launch.custom.is_none();
        let (Some(after), now) = (self.launch.park_after.filter(|_| is_idle), Instant::now()) else {
            self.parking.due = None;
            return Ok(());
        };
        if *self.parking.due.get_or_insert(now + after) > now {
            return Ok(());
        }
        self.parking.due = Some(now + after.max(LOOK_AGAIN));
        if self.can_park() { self.park() } else { Ok(()) }
    }

    pub(super) fn has_mail(&self) -> bool {
        self.inbox().tally().is_ok_and(|tally| tally.unread() > 0)
    }

    fn can_park(&self) -> bool {
        let (tmux, pane) = (self.tmux(), &self.record.pane);
        !self.has_mail()
            && tmux.panes().is_ok_and(|panes| panes.iter().all(|info| info.pane.id != pane.id || !info.is_watched))
            && tmux.capture_without_hints(&pane.id).is_ok_and(|screen| self.harness.input_is_empty(&screen))
    }

    fn park(&mut self) -> Result<()> {
        // It comes back in the mode that it was switched to, which may allow less than the configured one.
        if let Ok(mode) = self.session()?.mode(None) {
            self.launch.permissions = Some(mode);
        }
        self.end_harness();
        // Undo whatever modes the harness left on, so that only real keys arrive.
        let _ = write!(
            std::io::stdout(),
            "\x1bc{} is parked to save memory. Any key or message brings it back.\r\n",
            self.launch.agent
        )
        .and_then(|()| std::io::stdout().flush());
        let knock = self.sources.sender();
        self.parking.knock = Some(Keypress::await_one(move || knock(Event::Knock)).cannot("wait for a key")?);
        self.parking.due = None;
        let Evidence { conversation, last_line, report, denied, .. } = std::mem::take(&mut self.record.evidence);
        self.record.evidence =
            Evidence { parked: true, conversation, last_line, report, denied, ..Evidence::default() };
        self.tmux().knock_on_visit(&self.record.pane.id, true)
    }

    fn unpark(&mut self) -> Result<()> {
        self.tmux().knock_on_visit(&self.record.pane.id, false)?;
        (self.parking.knock, self.record.evidence.parked) = (None, false);
        let (resume, fork) = crate::harness::continuation(&self.record).unzip();
        (self.launch.resume, self.launch.fork, self.launch.has_moved) = (resume, fork == Some(true), false);
        self.publish();
        self.start_harness()
    }
}
