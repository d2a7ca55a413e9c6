//! A process that goes on as the program which has replaced its own.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::wait::waitpid;
use nix::unistd::{Pid, getpid};

use super::{env, platform};

/// Holds the process's id, so that it means nothing to the children that inherit it.
const VARIABLE: &str = "PM_SUCCESSOR";
const CHILDREN_END_WITHIN: Duration = Duration::from_secs(1);

/// Runs the new program with the same arguments. Every thread and lock ends at once. It returns only if it failed.
pub fn hand_over() -> io::Error {
    env::own_program().map_or_else(
        |failure| io::Error::other(failure.cause),
        |program| Command::new(program).args(std::env::args_os().skip(1)).env(VARIABLE, getpid().to_string()).exec(),
    )
}

/// Whether this process came by [`hand_over`]. If so, the old program's children get a moment to end and let go of
/// their locks, and are reaped whenever they do.
pub fn take_over() -> bool {
    if env::var(VARIABLE) != Some(getpid().to_string()) {
        return false;
    }
    let (alive, all_ended) = mpsc::channel::<()>();
    for (child, _) in platform::parents().into_iter().filter(|&(_, parent)| parent == getpid().as_raw()) {
        let alive = alive.clone();
        super::detach(move || drop((waitpid(Pid::from_raw(child), None), alive)));
    }
    drop(alive);
    let _ = all_ended.recv_timeout(CHILDREN_END_WITHIN);
    true
}
