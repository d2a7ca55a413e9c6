//! The operating system's mechanisms. All `unsafe` and all Linux-only code is in here.

pub mod bell;
pub mod env;
pub mod fault;
pub mod handoff;
pub mod hatch;
pub mod keypress;
pub mod lock;
pub mod platform;
pub mod process;
pub mod socket;

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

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

/// A short name that no other process will pick.
pub fn unique_name() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

/// Runs `work` on a thread that nobody joins.
pub fn detach(work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(work);
}

/// Applies `work` to each item on a thread of its own, and returns the results in order.
pub fn in_parallel<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|threads| {
        let running: Vec<_> = items.into_iter().map(|item| threads.spawn(|| work(item))).collect();
        running
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
