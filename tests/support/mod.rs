//! A machine of one's own for each test and benchmark: a scratch home, an emptied environment,
//! private tmux servers, and a model API on loopback.

mod anthropic;
mod chat;
mod harness;
mod mangle;
mod memory;
mod model;
mod phone;
mod responses;
mod sandbox;
mod server;
mod ssh;
mod terminal;
mod work;

use std::time::{Duration, Instant};

pub use harness::Harness;
pub use mangle::Mangler;
pub use model::{Model, Step};
pub use phone::Phone;
pub use sandbox::{KEEPS_FILES, PM, Ran, Sandbox};
pub use server::Server;
pub use ssh::{Line, Sshd};
pub use terminal::Terminal;
pub use work::LOGIN;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Returns as soon as `look` succeeds. Its last error says what was there instead.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) if start.elapsed() > PATIENCE => panic!("gave up waiting: {seen}"),
            // Most looks start a process, which takes a core from what is being waited for.
            Err(_) => std::thread::park_timeout((start.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)),
        }
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| if holds() { Ok(()) } else { Err(what.into()) });
}
