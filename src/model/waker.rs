//! When to wake an agent for its mail, and when to stop trying.

use std::time::{Duration, Instant};

use super::evidence::{Evidence, Outcome};
use super::message::Tally;

/// The slowest channel takes up to 10 s; this long a silence means that the wake was lost.
const RECEIPT_WITHIN: Duration = Duration::from_secs(20);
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
    awaiting_turn: bool,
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
            (Some(last), _) if last.awaiting_turn => at_or_wait(last.at + RECEIPT_WITHIN, Step::Lost),
            (Some(last), _) if last.tally != tally => Step::Wake,
            // The person stopped the turn that this mail started, so only new mail starts another.
            (Some(_), None) => Step::Rest,
            (Some(last), _) if last.tries >= MAX_TRIES => Step::GiveUp,
            (Some(_), Some(Outcome::Completed)) => Step::Wake,
            (Some(last), Some(_)) => at_or_wait(last.at + FIRST_RETRY * 2u32.pow(last.tries - 1), Step::Wake),
        }
    }

    /// Notes a wake. `expect_turn` is false for a harness that cannot say when a turn starts.
    pub fn woke(&mut self, tally: Tally, now: Instant, expect_turn: bool) {
        let earlier = self.last.as_ref().filter(|last| last.tally == tally).map_or(0, |last| last.tries);
        self.last = Some(Attempt { tally, at: now, tries: earlier + 1, awaiting_turn: expect_turn });
    }

    /// Tries no more until the inbox changes.
    pub fn give_up(&mut self, tally: Tally, now: Instant) {
        self.last = Some(Attempt { tally, at: now, tries: MAX_TRIES, awaiting_turn: false });
    }

    pub fn turn_started(&mut self) {
        if let Some(last) = &mut self.last {
            last.awaiting_turn = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: Tally = Tally { sent: 1, read: 0 };

    fn after(outcome: Option<Outcome>) -> Evidence {
        Evidence { up: true, outcome, ..Evidence::default() }
    }

    fn woken_once(now: Instant) -> Waker {
        let mut waker = Waker::default();
        assert_eq!(waker.next(&after(None), ONE, now), Step::Wake);
        waker.woke(ONE, now, true);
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
        let limited = after(Some(Outcome::Limited("429".into())));
        assert_eq!(waker.next(&limited, ONE, now), Step::RestUntil(now + FIRST_RETRY));
        assert_eq!(waker.next(&limited, ONE, now + FIRST_RETRY), Step::Wake);
    }

    #[test]
    fn wakes_that_drain_nothing_stop() {
        let now = Instant::now();
        let (mut waker, done) = (woken_once(now), after(Some(Outcome::Completed)));
        for _ in 1..MAX_TRIES {
            waker.turn_started();
            assert_eq!(waker.next(&done, ONE, now), Step::Wake);
            waker.woke(ONE, now, true);
        }
        waker.turn_started();
        assert_eq!(waker.next(&done, ONE, now), Step::GiveUp);
    }
}
