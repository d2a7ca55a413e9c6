//! From launch until the harness is at its prompt. No hook fires in that time, so this is the one
//! place where a state comes from the screen.

use std::time::{Duration, Instant};

use super::Runner;
use crate::harness;
use crate::model::evidence::Stoppage;
use crate::model::launch::Arrival;
use crate::sys::socket::Connection;

const LOOK_EVERY: Duration = Duration::from_millis(400);
const COMES_UP_WITHIN: Duration = Duration::from_secs(20);

pub struct Startup {
    /// Whoever started the agent, until told how it went.
    spawner: Option<Connection>,
    began: Instant,
    next_look: Instant,
}

impl Startup {
    pub fn new(spawner: Connection) -> Self {
        let began = Instant::now();
        Self { spawner: Some(spawner), began, next_look: began + LOOK_EVERY }
    }

    pub fn due(&self) -> Option<Instant> {
        self.spawner.as_ref().map(|_| self.next_look)
    }
}

impl Runner {
    pub(super) fn tend_startup(&mut self) {
        let now = Instant::now();
        if self.record.evidence.up || self.startup.due().is_none_or(|due| now < due) {
            return;
        }
        self.startup.next_look = now + LOOK_EVERY;
        let (screen, name) = (self.screen(), &self.launch.harness);
        let shown = if screen.is_empty() { "has drawn nothing" } else { "is held on a screen that pm does not know" };
        let overdue = (now > self.startup.began + COMES_UP_WITHIN).then(|| format!("{name} {shown}"));
        let reason = harness::adapter(name).asks_at_start(&screen).map(Into::into).or(overdue);
        self.record.evidence.held = reason.map(|reason| Stoppage { reason, screen });
    }

    pub(super) fn announce_arrival(&mut self) {
        let evidence = &self.record.evidence;
        let arrival = match (&evidence.ended, &evidence.held) {
            _ if self.startup.spawner.is_none() => return,
            (Some(ended), _) => Arrival::Exited(ended.clone()),
            (_, Some(held)) => Arrival::Held(held.clone()),
            _ if evidence.up => Arrival::Up,
            _ => return,
        };
        // The spawner may have been interrupted, and the agent runs all the same.
        let _ = self.startup.spawner.take().map(|spawner| spawner.send(&arrival));
    }
}
