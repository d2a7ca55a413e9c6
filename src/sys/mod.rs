//! The operating system's mechanisms. All `unsafe` and all Linux-only code is in here.

pub mod bell;
pub mod desktop;
pub mod env;
pub mod fault;
pub mod handoff;
pub mod hatch;
pub mod heap;
pub mod http;
pub mod interactive;
pub mod keychain;
pub mod keypress;
pub mod lock;
pub mod platform;
pub mod process;
pub mod resolver;
pub mod script;
pub mod service;
pub mod socket;
pub mod ssh;
pub mod succession;
pub mod tailscale;
mod threads;

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

pub use self::threads::{both, detach, in_parallel, in_shares, on_each_core};

/// Blocks until `source` can be read. False if `timeout` passed first.
fn wait_readable(source: impl AsFd, timeout: Option<Duration>) -> io::Result<bool> {
    let timeout = timeout.map_or(PollTimeout::NONE, |limit| limit.try_into().unwrap_or(PollTimeout::MAX));
    loop {
        match poll(&mut [PollFd::new(source.as_fd(), PollFlags::POLLIN)], timeout) {
            Err(Errno::EINTR) => {}
            ready => return Ok(ready? > 0),
        }
    }
}

/// `time` in this machine's zone, by a `strftime` pattern.
pub fn local_time(time: jiff::Timestamp, pattern: &str) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(pattern).to_string()
}

/// A short name that no other process will pick.
pub fn unique_name() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}
