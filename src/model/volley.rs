//! Notices agents that keep answering each other while nothing gets done.

use jiff::{SignedDuration, Timestamp};

/// A long review takes a handful of rounds, and each has a commit.
pub const MAX_WAKES: u32 = 25;
/// Mail this far apart is not one exchange.
const LULL: SignedDuration = SignedDuration::from_mins(10);

/// A run of wakes, all for mail from other agents.
#[derive(Clone, Copy, Debug)]
pub struct Volley {
    began: Timestamp,
    latest: Timestamp,
    wakes: u32,
}

impl Volley {
    /// The run after one more wake.
    pub fn extended(run: Option<Self>, now: Timestamp) -> Self {
        match run.filter(|run| now.duration_since(run.latest) < LULL) {
            Some(run) => Self { latest: now, wakes: run.wakes + 1, ..run },
            None => Self { began: now, latest: now, wakes: 1 },
        }
    }

    pub fn is_long(self) -> bool {
        self.wakes >= MAX_WAKES
    }

    /// git keeps a commit's time to the second.
    pub fn produced(self, commit: Timestamp) -> bool {
        commit.as_second() >= self.began.as_second()
    }
}
