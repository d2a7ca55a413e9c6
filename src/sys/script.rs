//! Runs a shell script that must leave nothing behind, whatever becomes of this process.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::env::Environment;

/// The group kills itself when its input closes, as that does when this process is killed.
const GUARDED: &str = r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) & exec sh -c "$1" 3<&-"#;
const ASKS_EVERY: Duration = Duration::from_millis(500);
const KEPT_BYTES: usize = 1 << 20;
/// A daemon that left the group may keep the output open for good.
const LAST_WORDS: Duration = Duration::from_millis(500);

pub struct Ran {
    /// None if it was stopped.
    pub status: Option<ExitStatus>,
    /// The end of its standard output and error.
    pub output: String,
}

/// It is stopped once `may_go_on` says no.
pub fn run(script: &str, dir: &Path, environment: &Environment, may_go_on: impl Fn() -> bool) -> io::Result<Ran> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = Command::new("sh")
        .args(["-c", GUARDED, "sh", script])
        .current_dir(dir)
        .env_clear()
        .envs(environment.pairs())
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let (group, _lifeline) = (Pid::from_raw(child.id().cast_signed()), child.stdin.take());
    let (kept, (drained, drain), (exited, exit)) =
        (Arc::<Mutex<VecDeque<u8>>>::default(), mpsc::channel::<()>(), mpsc::channel());
    let shared = kept.clone();
    super::detach(move || {
        let (mut chunk, _drained) = ([0; 1 << 14], drained);
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend(&chunk[..length]);
            let excess = kept.len().saturating_sub(KEPT_BYTES);
            kept.drain(..excess);
        }
    });
    super::detach(move || drop(exited.send(child.wait())));
    let status = std::iter::repeat_with(|| exit.recv_timeout(ASKS_EVERY).ok())
        .find(|status| status.is_some() || !may_go_on())
        .flatten();
    if status.is_none() {
        // Such as `timeout`, which makes a group of its own.
        super::process::descendants(group).into_iter().for_each(|pid| _ = kill(pid, Signal::SIGKILL));
    }
    let _ = (killpg(group, Signal::SIGKILL), drain.recv_timeout(LAST_WORDS));
    let output = String::from_utf8_lossy(kept.lock().unwrap_or_else(PoisonError::into_inner).make_contiguous()).into();
    Ok(Ran { status: status.transpose()?, output })
}
