//! Faults on demand, so that tests can kill pm or fill the disk at every step of an operation,
//! make the dashboard panic, and give a harness more or less time. A release build has none of this.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// Kills this process before the step of that number.
const KILL_AT: &str = "PM_TEST_KILL_AT";
/// Fails the write of that number, and all after it.
const DISK_FULL_AT: &str = "PM_TEST_DISK_FULL_AT";

const PANIC_ON_KEY: &str = "PM_TEST_PANIC_ON_KEY";
const START_SECONDS: &str = "PM_TEST_START_SECONDS";

pub const VARIABLES: [&str; 2] = [KILL_AT, DISK_FULL_AT];

/// Comes before each program that is run and each change to a file.
pub fn step() {
    static STEPS: AtomicU32 = AtomicU32::new(0);
    if is_reached(KILL_AT, &STEPS) {
        let _ = nix::sys::signal::raise(nix::sys::signal::SIGKILL);
    }
}

/// Comes before each step that needs space.
pub fn write() -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    step();
    if is_reached(DISK_FULL_AT, &WRITES) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}

/// Comes before the dashboard handles a key.
pub fn key() {
    static KEYS: AtomicU32 = AtomicU32::new(0);
    assert!(!is_reached(PANIC_ON_KEY, &KEYS), "{PANIC_ON_KEY} is set");
}

/// How long a harness may take to come up.
pub fn start_limit(usual: Duration) -> Duration {
    number(START_SECONDS).map_or(usual, |seconds| Duration::from_secs(seconds.into()))
}

fn is_reached(variable: &str, count: &AtomicU32) -> bool {
    number(variable).is_some_and(|at| count.fetch_add(1, Ordering::Relaxed) + 1 >= at)
}

/// None in a release build.
pub(super) fn number(variable: &str) -> Option<u32> {
    cfg!(debug_assertions).then(|| super::env::var(variable)?.parse().ok())?
}
