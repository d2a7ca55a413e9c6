//! Waking the harness when a rate limit should be over.

use std::time::{Duration, Instant};

use jiff::ZonedDateTime;

use super::Runner;
use crate::model::evidence::Outcome;
use crate::model::limit::Resumption;
use crate::model::waker::{NOTICE_PREFIX, Waker};

/// The clock that a wait goes by stands still while the machine sleeps.
const LONGEST_WAIT: Duration = Duration::from_mins(5);

#[derive(Default)]
pub struct Limit {
    /// How many wakes in a row have met the limit again.
    tries: u32,
    pub due: Option<Instant>,
}

impl Runner {
    pub(super) fn tend_limit(&mut self) {
        let (evidence, now) = (&self.record.evidence, ZonedDateTime::now());
        let (Some(Outcome::Limited(message)), Some(first)) = (&evidence.outcome, self.launch.retry_after) else {
            self.limit = Limit { tries: if evidence.outcome.is_some() { 0 } else { self.limit.tries }, due: None };
            self.record.evidence.resumption = None;
            return;
        };
        let message = message.clone();
        let planned = evidence.resumption;
        let is_due = planned.is_some_and(|planned| planned.at <= now.timestamp());
        if is_due {
            self.limit.tries += 1;
            self.resume();
        }
        // A wake that starts a turn ends this plan, and one that is lost is followed by it.
        let resumption = planned.filter(|_| !is_due).unwrap_or_else(|| {
            let wanted = Resumption::after(&message, (first, self.limit.tries), &now);
            let booked = (!is_due).then(|| self.cx.dirs.book_resumption(&self.launch.harness, wanted, first / 3).ok());
            booked.flatten().unwrap_or(wanted)
        });
        let wait = resumption.at.duration_since(now.timestamp()).unsigned_abs().min(LONGEST_WAIT);
        (self.record.evidence.resumption, self.limit.due) = (Some(resumption), Some(Instant::now() + wait));
    }

    fn resume(&mut self) {
        if self.has_mail() {
            self.mail.waker = Waker::default();
        } else if self.record.evidence.is_at_prompt() {
            let notice = format!("{NOTICE_PREFIX}a rate limit cut your last turn short. Go on where you stopped.");
            let _ = self.session().and_then(|session| session.wake(&notice));
        }
    }
}
