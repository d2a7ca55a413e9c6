//! The person's terminal: a shell in a tmux server of its own, driven by keys and read as a screen.

use super::{Sandbox, eventually};

const SERVER: &str = "outer";

pub struct Terminal<'a> {
    sandbox: &'a Sandbox,
    pane: String,
}

impl<'a> Terminal<'a> {
    /// Types `command` at a shell in `dir`. To that shell it is a plain terminal, not tmux.
    pub fn run(sandbox: &'a Sandbox, dir: &str, command: &str) -> Self {
        let dir = sandbox.path(dir).display().to_string();
        let session = ["new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "140", "-y", "40", "-c", &dir];
        let shell = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "PS1=prompt> ", "sh"];
        let terminal = Self { sandbox, pane: sandbox.tmux_on(SERVER, &[&session[..], &shell].concat()).ok() };
        terminal.await_text("prompt>").type_text(command).press("Enter");
        terminal
    }

    /// Presses the keys, given in tmux's names with spaces between.
    pub fn press(&self, keys: &str) -> &Self {
        for key in keys.split(' ') {
            self.tmux("send-keys", &[key]);
        }
        self
    }

    pub fn type_text(&self, text: &str) -> &Self {
        self.tmux("send-keys", &["-l", "--", text]);
        self
    }

    pub fn resize(&self, columns: u16, lines: u16) -> &Self {
        self.tmux("resize-window", &["-x", &columns.to_string(), "-y", &lines.to_string()]);
        self
    }

    /// What a tmux format says of the terminal.
    pub fn show(&self, format: &str) -> String {
        self.tmux("display-message", &["-p", format])
    }

    pub fn screen(&self) -> String {
        self.tmux("capture-pane", &["-p"])
    }

    #[track_caller]
    pub fn await_screen(&self, what: &str, holds: impl Fn(&str) -> bool) -> &Self {
        eventually(|| {
            Some(self.screen()).filter(|screen| !holds(screen)).map_or(Ok(self), |s| Err(format!("{what} on\n{s}")))
        })
    }

    #[track_caller]
    pub fn await_text(&self, text: &str) -> &Self {
        self.await_screen(text, |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn await_gone(&self, text: &str) -> &Self {
        self.await_screen(&format!("no {text}"), |screen| !screen.contains(text))
    }

    /// Waits for one line that has all of `parts`.
    #[track_caller]
    pub fn await_line(&self, parts: &[&str]) -> &Self {
        self.await_screen(&parts.join(" … "), |screen| {
            screen.lines().any(|line| parts.iter().all(|part| line.contains(part)))
        })
    }

    fn tmux(&self, command: &str, args: &[&str]) -> String {
        self.sandbox.tmux_on(SERVER, &[&[command, "-t", &self.pane], args].concat()).ok()
    }
}
