//! When to wake an agent for its mail, and when to stop trying.

use std::time::{Duration, Instant};

use super::evidence::{Evidence, Outcome};
use super::message::Tally;

/// The pause after a failed turn, doubled at each further try.
const FIRST_RETRY: Duration = Duration::from_secs(30);
const MAX_TRIES: u32 = 3;

/// Every wake starts like this, which tells it from a person's prompt.
pub const NOTICE_PREFIX: &str = "pm: ";

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Rest,
    /// Ask again at this time, if nothing happens sooner.
    RestUntil(Instant),
    Wake,
    /// The last wake started no turn: its channel does not work.
    Lost,
    /// Several turns in a row left the same mail unread.
    GiveUp,
}

#[derive(Debug, Default)]
pub struct Waker {
    last: Option<Attempt>,
}

#[derive(Debug)]
struct Attempt {
    /// The inbox as it stood. Any change to it is progress or news, and earns a fresh start.
    tally: Tally,
    at: Instant,
    tries: u32,
    /// When the wake counts as lost if no turn has started.
    lost_at: Option<Instant>,
}

impl Waker {
    pub fn next(&mut self, evidence: &Evidence, tally: Tally, now: Instant) -> Step {
        if tally.unread() == 0 {
            self.last = None;
            return Step::Rest;
        }
        if !evidence.is_at_prompt() {
            self.turn_started();
            return Step::Rest;
        }
        let at_or_wait = |due: Instant, step| if now >= due { step } else { Step::RestUntil(due) };
        match (&self.last, &evidence.outcome) {
            (None, _) => Step::Wake,
            (Some(Attempt { lost_at: Some(due), .. }), _) => at_or_wait(*due, Step::Lost),
            (Some(last), _) if last.tally != tally => Step::Wake,
            // The person stopped the turn that this mail started, so only new mail starts another.
            // And a rate limit has a clock of its own.
            (Some(_), None | Some(Outcome::Limited(_))) => Step::Rest,
            (Some(last), _) if last.tries >= MAX_TRIES => Step::GiveUp,
            (Some(_), Some(Outcome::Completed)) => Step::Wake,
            (Some(last), Some(_)) => at_or_wait(last.at + FIRST_RETRY * 2u32.pow(last.tries - 1), Step::Wake),
        }
    }

    /// Notes a wake. `turn_within` is none for a harness that cannot say when a turn starts.
    pub fn woke(&mut self, tally: Tally, now: Instant, turn_within: Option<Duration>) {
        let earlier = self.last.as_ref().filter(|last| last.tally == tally).map_or(0, |last| last.tries);
        self.last = Some(Attempt { tally, at: now, tries: earlier + 1, lost_at: turn_within.map(|limit| now + limit) });
    }

    /// Tries no more until the inbox changes.
    pub fn give_up(&mut self, tally: Tally, now: Instant) {
        self.last = Some(Attempt { tally, at: now, tries: MAX_TRIES, lost_at: None });
    }

    pub fn turn_started(&mut self) {
        if let Some(last) = &mut self.last {
            last.lost_at = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECEIPT_WITHIN: Duration = Duration::from_secs(3);
    const ONE: Tally = Tally { sent: 1, read: 0 };

    fn after(outcome: Option<Outcome>) -> Evidence {
        Evidence { up: true, outcome, ..Evidence::default() }
    }

    fn woken_once(now: Instant) -> Waker {
        let mut waker = Waker::default();
        assert_eq!(waker.next(&after(None), ONE, now), Step::Wake);
        waker.woke(ONE, now, Some(RECEIPT_WITHIN));
        waker
    }

    #[test]
    fn mail_waits_for_the_harness_to_come_up() {
        assert_eq!(Waker::default().next(&Evidence::default(), ONE, Instant::now()), Step::Rest);
    }

    #[test]
    fn a_wake_without_a_turn_is_lost() {
        let now = Instant::now();
        let mut waker = woken_once(now);
        assert_eq!(waker.next(&after(None), ONE, now), Step::RestUntil(now + RECEIPT_WITHIN));
        assert_eq!(waker.next(&after(None), ONE, now + RECEIPT_WITHIN), Step::Lost);
    }

    #[test]
    fn after_an_interrupt_only_new_mail_wakes() {
        let now = Instant::now();
        let mut waker = woken_once(now);
        waker.turn_started();
        assert_eq!(waker.next(&after(None), ONE, now), Step::Rest);
        assert_eq!(waker.next(&after(None), Tally { sent: 2, read: 0 }, now), Step::Wake);
    }

    #[test]
    fn a_failed_turn_is_retried_after_a_pause() {
        let now = Instant::now();
        let mut waker = woken_once(now);
        waker.turn_started();
        let failed = after(Some(Outcome::Failed("500".into())));
        assert_eq!(waker.next(&failed, ONE, now), Step::RestUntil(now + FIRST_RETRY));
        assert_eq!(waker.next(&failed, ONE, now + FIRST_RETRY), Step::Wake);
    }

    #[test]
    fn wakes_that_drain_nothing_stop() {
        let now = Instant::now();
        let (mut waker, done) = (woken_once(now), after(Some(Outcome::Completed)));
        for _ in 1..MAX_TRIES {
            waker.turn_started();
            assert_eq!(waker.next(&done, ONE, now), Step::Wake);
            waker.woke(ONE, now, Some(RECEIPT_WITHIN));
        }
        waker.turn_started();
        assert_eq!(waker.next(&done, ONE, now), Step::GiveUp);
    }
}
