//! From launch until the harness is at its prompt. No hook fires in that time, so this is the one
//! place where a state comes from the screen.

use std::time::{Duration, Instant};

use super::Runner;
use crate::model::evidence::{Observation, Stoppage};
use crate::model::launch::Arrival;
use crate::sys::fault;
use crate::sys::socket::Connection;

const LOOK_EVERY: Duration = Duration::from_millis(400);
/// How long a harness that pm can reach is given to draw its prompt, and how often pm looks meanwhile.
const DRAWS_WITHIN: Duration = Duration::from_secs(15);
const LOOK_AGAIN: Duration = Duration::from_millis(100);
const COMES_UP_WITHIN: Duration = Duration::from_secs(20);

pub struct Startup {
    /// Whoever started the agent, until told how it went.
    spawner: Option<Connection>,
    began: Instant,
    /// When pm could first reach a harness that had yet to draw its prompt.
    reached: Option<Instant>,
    /// None once the harness is up or held.
    next_look: Option<Instant>,
}

impl Startup {
    pub fn awaited_by(spawner: Connection) -> Self {
        Self { spawner: Some(spawner), began: Instant::now(), reached: None, next_look: None }
    }

    pub fn begin(&mut self) {
        (self.began, self.reached) = (Instant::now(), None);
        self.next_look = Some(self.began + LOOK_EVERY);
    }

    pub fn due(&self) -> Option<Instant> {
        self.next_look
    }
}

impl Runner {
    /// Whether a harness that says it is up has to show that on its screen too.
    pub(super) fn must_await_screen(&mut self) -> bool {
        let must = !self.record.evidence.up && self.harness.facts().prompt_sign.is_some();
        if must {
            self.startup.next_look = Some(*self.startup.reached.get_or_insert_with(Instant::now));
        }
        must
    }

    pub(super) fn tend_startup(&mut self) {
        let now = Instant::now();
        self.startup.next_look.take_if(|_| self.record.evidence.up);
        if self.startup.due().is_none_or(|due| now < due) {
            return;
        }
        let screen = self.screen();
        if let Some((reached, sign)) = self.startup.reached.zip(self.harness.facts().prompt_sign) {
            let is_up = screen.contains(sign) || now > reached + DRAWS_WITHIN;
            self.startup.next_look = (!is_up).then_some(now + LOOK_AGAIN);
            if is_up {
                self.record.evidence.add(Observation::CameUp);
            }
            return;
        }
        let in_lower_case = screen.to_lowercase();
        let known = self
            .harness
            .facts()
            .start_screens
            .iter()
            .find(|(sign, _)| in_lower_case.contains(sign))
            .map(|(_, wants)| *wants);
        let unknown = if screen.is_empty() { "has drawn nothing" } else { "is held on a screen that pm does not know" };
        let hold = known.or((now > self.startup.began + fault::start_limit(COMES_UP_WITHIN)).then_some(unknown));
        self.record.evidence.held =
            hold.map(|hold| Stoppage { reason: format!("{} {hold}", self.launch.harness), screen });
        self.startup.next_look = hold.is_none().then_some(now + LOOK_EVERY);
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
