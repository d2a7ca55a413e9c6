//! The only code that touches tmux.
//!
//! Names are for people. pm finds its sessions and panes by the tags that it set on them, and
//! addresses them by id.

mod binding;
mod client;
mod keys;
pub mod labels;
mod mirror;
mod pane;
mod plugin;
mod session;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use binding::Binding;
pub use client::Client;
pub use keys::Typed;
pub use mirror::Picture;
pub use pane::{PaneInfo, own_pane};
pub use session::Tag;
use tmux_interface::{RunShell, TmuxCommand, WaitFor};

use crate::model::agent::Pane;
use crate::model::{Failure, Result};
use crate::sys::{env, process};

pub const SERVER_VARIABLE: &str = "PM_TMUX_SERVER";

/// One tmux server.
#[derive(Clone, Debug, PartialEq)]
pub enum Tmux {
    /// Whichever plain `tmux` would use.
    Default,
    Named(String),
    Socket(PathBuf),
}

impl Tmux {
    pub fn from_env() -> Self {
        env::var(SERVER_VARIABLE).map_or(Self::Default, Self::Named)
    }

    /// The server that has `name` for a process whose `TMUX_TMPDIR` is `dir`.
    pub fn named_under(dir: &Path, name: &str) -> Self {
        Self::Socket(dir.join(format!("tmux-{}/{name}", nix::unistd::getuid())))
    }

    pub fn of(pane: &Pane) -> Self {
        Self::Socket(pane.server.clone())
    }

    pub fn version() -> Result<String> {
        Self::Default.run([TmuxCommand::with_name("-V")])
    }

    /// A file name that stands for this server, the same from inside it and outside.
    pub fn label(&self) -> String {
        let socket = match self {
            Self::Default => own_server().unwrap_or_else(|| "default".into()),
            Self::Named(name) => name.into(),
            Self::Socket(path) => path.clone(),
        };
        socket.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Has the server start `argv`, so that it is no descendant of the caller and holds none of its pipes.
    pub fn run_detached(&self, argv: &[String], log: &Path) -> Result<()> {
        let log = shell_words::quote(&log.to_string_lossy()).into_owned();
        // tmux would cover a pane with any output, or with a failing exit code.
        let script = format!("{} </dev/null >>{log} 2>&1 || true", shell_words::join(argv));
        self.run([RunShell::new().background().shell_command(literal(&script)).build()]).map(drop)
    }

    pub fn is_running(&self) -> bool {
        self.option("prefix").is_ok_and(|prefix| !prefix.is_empty())
    }

    /// A process that ends when the server does, and also whenever that is left with no session.
    pub fn sentinel(&self) -> Command {
        let mut sentinel = self.command([WaitFor::new().channel("pm-sentinel").build()]);
        sentinel.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        sentinel
    }

    /// Runs the commands in one call, and returns what they printed.
    fn run<'a>(&self, commands: impl IntoIterator<Item = TmuxCommand<'a>>) -> Result<String> {
        self.run_with_input(commands, "")
    }

    fn run_with_input<'a>(&self, commands: impl IntoIterator<Item = TmuxCommand<'a>>, input: &str) -> Result<String> {
        crate::sys::fault::step();
        let output =
            process::output_given(self.command(commands).stdout(Stdio::piped()), input).map_err(not_installed)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Failure::system(format!("tmux failed: {}", said.trim()), "check that tmux 3.2 or later works"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
    }

    /// Like [`Self::run`], for a question to which "no server" is an empty answer.
    fn query(&self, command: TmuxCommand) -> Result<String> {
        const NO_SERVER: [&str; 4] = ["no server running", "error connecting to", "server exited", "no current target"];
        match self.run([command]) {
            Err(failure) if NO_SERVER.iter().any(|sign| failure.cause.contains(sign)) => Ok(String::new()),
            answer => answer,
        }
    }

    fn command<'a>(&self, commands: impl IntoIterator<Item = TmuxCommand<'a>>) -> Command {
        let mut tmux = Command::new("tmux");
        // Without -u, tmux in a non-UTF-8 locale prints `_` for tabs and for all that is not ASCII.
        tmux.arg("-u");
        match self {
            Self::Default => &mut tmux,
            Self::Named(name) => tmux.args(["-L", name]),
            Self::Socket(path) => tmux.arg("-S").arg(path),
        };
        for (position, command) in commands.into_iter().enumerate() {
            tmux.args((position > 0).then_some(";"));
            // tmux takes an argument that ends in `;` for the end of a command.
            let argument =
                |word: &str| word.strip_suffix(';').map_or_else(|| word.into(), |start| format!("{start}\\;"));
            tmux.args(command.to_vec().iter().map(|word| argument(word)));
        }
        tmux
    }
}

/// The socket of the server that this process runs under.
pub fn own_server() -> Option<PathBuf> {
    // TMUX is `socket,pid,session`, and the socket's path may hold commas.
    env::var("TMUX")?.rsplitn(3, ',').last().map(Into::into)
}

/// `text` for a place where tmux expands formats.
fn literal(text: &str) -> String {
    // tmux leaves a run of `#` before `[` as it is, taking it for a style.
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        escaped.push(c);
        if c == '#' && !text[at..].trim_start_matches('#').starts_with('[') {
            escaped.push('#');
        }
    }
    escaped
}

/// `text` for a place where tmux draws it, and would take `#[` for a style.
fn drawn(text: &str) -> String {
    crate::model::text::summary(text).replace('#', "##")
}

fn not_installed(error: std::io::Error) -> Failure {
    Failure::system(format!("cannot run tmux: {error}"), "install tmux 3.2 or later")
}
