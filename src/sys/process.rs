//! Runs one program as a shell would, and ends everything that it started.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpgrp, getpid, tcsetpgrp};

use super::platform;

/// How long processes get to save their work after SIGTERM.
const GRACE: Duration = Duration::from_secs(3);

/// The children of a runner: one foreground job of its terminal, and any number beside it.
///
/// Reaping takes any child's status, so no other thread of the process may wait for one.
#[derive(Default)]
pub struct Family {
    leader: Option<Pid>,
    ending: Option<String>,
    /// Where to send the exit code of each child that was started beside the job.
    awaited: HashMap<Pid, Sender<u8>>,
}

impl Family {
    pub fn new() -> io::Result<Self> {
        platform::adopt_orphans().map(|()| Self::default())
    }

    /// Starts `command` in its own process group, so that Ctrl-C and Ctrl-Z reach only it.
    #[expect(unsafe_code)]
    pub fn start_job(&mut self, mut command: Command) -> io::Result<()> {
        // SAFETY: `take_terminal` makes only async-signal-safe calls.
        let child = unsafe { command.process_group(0).pre_exec(take_terminal) }.spawn()?;
        (self.leader, self.ending) = (Some(Pid::from_raw(child.id().cast_signed())), None);
        Ok(())
    }

    /// Runs `command` with `input`, and gives `done` its standard output, standard error and exit code.
    pub fn run_beside(
        &mut self,
        command: &mut Command,
        input: String,
        done: impl FnOnce(String, String, u8) + Send + 'static,
    ) -> io::Result<()> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (exited, exit) = mpsc::channel();
        self.awaited.insert(Pid::from_raw(child.id().cast_signed()), exited);
        super::detach(move || {
            let (stdout, stderr) = exchange(&mut child, &input);
            done(stdout, stderr, exit.recv().unwrap_or(1));
        });
        Ok(())
    }

    /// Collects finished children, and says how the job ended if it has.
    pub fn reap(&mut self) -> Option<&str> {
        loop {
            let (pid, code, how) = match waitpid(None, Some(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED)) {
                Ok(WaitStatus::Exited(pid, code)) => (pid, code as u8, format!("exited with code {code}")),
                Ok(WaitStatus::Signaled(pid, signal, _)) => (pid, 1, format!("was ended by {signal}")),
                Ok(WaitStatus::StillAlive) | Err(_) => return self.ending.as_deref(),
                // Nobody could type `fg` here, so a suspended job goes straight on.
                Ok(other) => {
                    let _ = other.pid().filter(|&pid| Some(pid) == self.leader).map(|pid| killpg(pid, Signal::SIGCONT));
                    continue;
                }
            };
            if Some(pid) == self.leader {
                self.ending = Some(how);
            }
            let _ = self.awaited.remove(&pid).map(|exited| exited.send(code));
        }
    }

    /// Ends every descendant of this process. `pause` blocks until a child exits or the time passes.
    pub fn end_all(&mut self, mut pause: impl FnMut(Duration)) {
        let start = Instant::now();
        let mut asked = Vec::new();
        self.leader = None;
        loop {
            self.reap();
            let remaining = descendants(getpid());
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

/// Makes this process's group the foreground of its terminal.
pub fn take_terminal() -> io::Result<()> {
    // Doing that from the background would otherwise stop the process.
    let stop = SigSet::from(Signal::SIGTTOU);
    stop.thread_block()?;
    tcsetpgrp(io::stdin(), getpgrp())?;
    Ok(stop.thread_unblock()?)
}

/// Runs `command` with `input`, and kills its process group if it takes longer than `limit`.
pub fn output_within(command: &mut Command, input: &str, limit: Duration) -> io::Result<Output> {
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = platform::end_with_parent(command).spawn()?;
    let (group, (finished, finish)) = (Pid::from_raw(child.id().cast_signed()), mpsc::channel::<()>());
    let watchdog = std::thread::spawn(move || {
        finish.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) && killpg(group, Signal::SIGKILL).is_ok()
    });
    let (stdout, stderr) = exchange(&mut child, input);
    let status = child.wait()?;
    drop(finished);
    if watchdog.join().unwrap_or_default() {
        return Err(io::ErrorKind::TimedOut.into());
    }
    Ok(Output { status, stdout: stdout.into(), stderr: stderr.into() })
}

/// Runs `command` with `input`. If it stops reading it has failed, and its output says why.
pub fn output_given(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take().filter(|_| !input.is_empty());
    std::thread::scope(|threads| {
        stdin.map(|mut stdin| threads.spawn(move || stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })
}

/// What a program prints. If it fails, the error is what it had to say.
pub fn printed_within(program: &str, args: &[&str], limit: Duration) -> io::Result<String> {
    let Output { status, stdout, stderr } = output_within(Command::new(program).args(args), "", limit)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if status.success() { Ok(text(&stdout)) } else { Err(io::Error::other(text(&stderr))) }
}

/// Feeds a child and reads all that it prints, each pipe on its own thread so that none can fill up.
fn exchange(child: &mut Child, input: &str) -> (String, String) {
    fn drain(pipe: Option<impl Read>) -> String {
        let mut bytes = Vec::new();
        let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        String::from_utf8_lossy_owned(bytes)
    }
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    std::thread::scope(|threads| {
        threads.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let stderr = threads.spawn(|| drain(stderr));
        (drain(stdout), stderr.join().unwrap_or_default())
    })
}

pub(super) fn descendants(of: Pid) -> Vec<Pid> {
    let parents = platform::parents();
    let mut family = vec![of.as_raw()];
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

/// Starts a program that goes on after this one, out of reach of its terminal's Ctrl-C.
pub fn let_loose(command: &mut Command) -> io::Result<()> {
    let_loose_with(command, Stdio::null())
}

pub fn let_loose_with(command: &mut Command, input: Stdio) -> io::Result<()> {
    let mut child = command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

/// Unlike a kill, this lets a wrapper pass the signal on to the program that it runs.
pub fn ask_to_end(child: &mut Child) {
    if child.try_wait().is_ok_and(|exit| exit.is_none()) {
        let _ = kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM);
    }
}
