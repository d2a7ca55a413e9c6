//! Runs one program as a shell would, and ends everything that it started.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpid, tcsetpgrp};

use super::platform;

/// How long processes get to save their work after SIGTERM.
const GRACE: Duration = Duration::from_secs(3);

/// The foreground job of this process's terminal.
pub struct Job {
    leader: Pid,
    ending: Option<String>,
}

impl Job {
    /// Starts `command` in its own process group, so that Ctrl-C and Ctrl-Z reach only it.
    #[expect(unsafe_code)]
    pub fn start(mut command: Command) -> io::Result<Self> {
        platform::adopt_orphans()?;
        let take_terminal = || {
            // Taking the terminal from the background would otherwise stop the process.
            let stop = SigSet::from(Signal::SIGTTOU);
            stop.thread_block()?;
            tcsetpgrp(io::stdin(), getpid())?;
            Ok(stop.thread_unblock()?)
        };
        // SAFETY: the closure makes only async-signal-safe calls.
        let child = unsafe { command.process_group(0).pre_exec(take_terminal) }.spawn()?;
        Ok(Self { leader: Pid::from_raw(child.id().cast_signed()), ending: None })
    }

    /// Collects finished children, and says how the job ended if it has.
    ///
    /// This takes any child's status, so no other thread may be waiting for one.
    pub fn reap(&mut self) -> Option<&str> {
        loop {
            match waitpid(None, Some(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED)) {
                // Nobody could type `fg` here, so a suspended job goes straight on.
                Ok(WaitStatus::Stopped(pid, _)) if pid == self.leader => drop(killpg(pid, Signal::SIGCONT)),
                Ok(WaitStatus::Exited(pid, code)) if pid == self.leader => {
                    self.ending = Some(format!("exited with code {code}"));
                }
                Ok(WaitStatus::Signaled(pid, signal, _)) if pid == self.leader => {
                    self.ending = Some(format!("was ended by {signal}"));
                }
                Ok(WaitStatus::StillAlive) | Err(_) => return self.ending.as_deref(),
                Ok(_) => {}
            }
        }
    }

    /// Ends every descendant of this process. `pause` blocks until a child exits or the time passes.
    pub fn end_all(&mut self, mut pause: impl FnMut(Duration)) {
        let start = Instant::now();
        let mut asked = Vec::new();
        loop {
            self.reap();
            let remaining = descendants();
            // A process stuck in the kernel outlives even SIGKILL, and must not hold up the rest.
            if remaining.is_empty() || start.elapsed() > 2 * GRACE {
                return;
            }
            for pid in remaining {
                if start.elapsed() > GRACE {
                    let _ = kill(pid, Signal::SIGKILL);
                } else if !asked.contains(&pid) {
                    asked.push(pid);
                    // An interactive shell ignores SIGTERM, and leaves on a hangup.
                    let _ = kill(pid, Signal::SIGTERM).and_then(|()| kill(pid, Signal::SIGHUP));
                }
            }
            pause(Duration::from_millis(100));
        }
    }
}

fn descendants() -> Vec<Pid> {
    let parents = platform::parents();
    let mut family = vec![getpid().as_raw()];
    let mut searched = 0;
    while let Some(&elder) = family.get(searched) {
        family.extend(parents.iter().filter(|(_, parent)| *parent == elder).map(|(pid, _)| pid));
        searched += 1;
    }
    family.into_iter().skip(1).map(Pid::from_raw).collect()
}

pub fn is_alive(pid: u32) -> bool {
    kill(Pid::from_raw(pid.cast_signed()), None).is_ok()
}

/// Lets this process finish although its terminal closes.
pub fn outlive_terminal() -> io::Result<()> {
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::new(AtomicBool::new(false))).map(drop)
}
