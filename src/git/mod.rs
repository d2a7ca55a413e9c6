//! The only code that touches repositories.
//!
//! Every change, and every check that guards work, runs the `git` command, which honours hooks,
//! signing, filters and sparse checkouts. git2 serves the reads that must start no process.

mod advance;
pub mod arrival;
mod carry;
mod checkpoint;
mod diff;
mod kept;
mod merge;
mod quiet;
mod refs;
mod remote;
mod repository;
mod rewind;
mod spare;
mod state;
mod work;
mod worktree;

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

pub use checkpoint::Checkpoint;
pub use diff::{changed_lines, line_text};
pub use merge::Forecast;
pub use refs::{Branches, is_ref, main_checkout};
pub use state::StateRepository;
pub use worktree::{Worktree, checkout_of, nested_in};

use crate::model::{Failure, Result, text};
use crate::sys::fault;
use crate::sys::lock::Lock;

/// Set inside git's own hooks, where they would aim every command at the wrong repository.
pub const REDIRECTING_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// git, run in one directory.
#[derive(Clone, Debug)]
pub struct Git {
    pub dir: PathBuf,
    /// Kept held by each command, so that nobody recovers an operation while its git still runs.
    lock: Option<Arc<Lock>>,
    /// An index to use instead of the worktree's own.
    index: Option<PathBuf>,
}

impl Git {
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), lock: None, index: None }
    }

    pub fn holding(self, lock: Arc<Lock>) -> Self {
        Self { lock: Some(lock), ..self }
    }

    /// The same git, in another directory.
    pub fn beside(&self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), ..self.clone() }
    }

    pub fn version() -> Result<String> {
        Self::at("/").run(["--version"])
    }

    /// What the command printed, without the final newline.
    fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        self.finish(&mut self.command(args)).map(|output| stdout(&output))
    }

    /// Runs a command that has to succeed.
    fn finish(&self, command: &mut Command) -> Result<Output> {
        self.checked(command.output())
    }

    fn checked(&self, output: io::Result<Output>) -> Result<Output> {
        let output = output.map_err(not_installed)?;
        if output.status.success() { Ok(output) } else { Err(self.failure(&output)) }
    }

    /// For a command whose exit code 1 means "no".
    fn ask<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Option<String>> {
        let output = self.output(args)?;
        match output.status.code() {
            Some(0) => Ok(Some(stdout(&output))),
            Some(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    fn output<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Output> {
        self.command(args).output().map_err(not_installed)
    }

    fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        fault::step();
        let mut command = Command::new("git");
        // A read that refreshed the index would take the lock that an agent's commit needs.
        command.arg("-C").arg(&self.dir).args(args).env("GIT_OPTIONAL_LOCKS", "0");
        command.stdin(self.lock_as_stream());
        for name in REDIRECTING_VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.index.as_ref().map(|index| ("GIT_INDEX_FILE", index)));
        command
    }

    fn lock_as_stream(&self) -> Stdio {
        self.lock.as_ref().and_then(|lock| lock.as_input().ok()).map_or_else(Stdio::null, Stdio::from)
    }

    fn failure(&self, output: &Output) -> Failure {
        const SILENT: &str = "it gave no reason, as happens when one of the repository's hooks fails";
        let said = format!("{}\n{}", stdout(output), String::from_utf8_lossy(&output.stderr));
        Failure::system(
            format!(
                "git failed in {}: {}",
                self.dir.display(),
                if said.trim().is_empty() { SILENT.into() } else { text::tail(&said, 24) }
            ),
            "fix what git reports, then retry",
        )
    }
}

fn not_installed(error: io::Error) -> Failure {
    Failure::system(format!("cannot run git: {error}"), "install git 2.38 or later")
}

fn stdout(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stdout);
    text.trim_suffix('\n').into()
}

fn fields(text: &str) -> impl Iterator<Item = &str> {
    text.split('\0').filter(|field| !field.is_empty())
}

/// The full name, which no tag or file can be mistaken for.
fn head_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
