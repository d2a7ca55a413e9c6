//! The person's terminal: a shell in a tmux server of its own, driven by keys and read as a screen.

use unicode_width::UnicodeWidthStr;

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

    /// Pastes as a terminal does, in brackets.
    pub fn paste(&self, text: &str) -> &Self {
        self.type_text(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Runs a dashboard action by its name.
    pub fn command(&self, name: &str) -> &Self {
        self.press(":").type_text(name).press("Enter")
    }

    /// Presses Esc and waits, since a key right after it would read as Alt with that key.
    #[track_caller]
    pub fn escape_from(&self, text: &str) -> &Self {
        self.await_text(text).press("Escape").await_gone(text)
    }

    /// Clicks where `text` first shows.
    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        self.mouse(text, 0, 1)
    }

    /// `button` is 0 for the left one, and 64 and 65 for the wheel going up and down.
    #[track_caller]
    pub fn mouse(&self, text: &str, button: u8, times: usize) -> &Self {
        let place = |(y, line): (usize, &str)| Some((line[..line.find(text)?].width() + 1, y + 1));
        let (x, y) = eventually(|| {
            let screen = self.screen();
            screen.lines().enumerate().find_map(place).ok_or(format!("no {text} to click on\n{screen}"))
        });
        let release = if button == 0 { format!("\x1b[<0;{x};{y}m") } else { String::new() };
        self.type_text(&format!("\x1b[<{button};{x};{y}M{release}").repeat(times))
    }

    /// The screen with the escape sequences for its styles.
    pub fn styled_screen(&self) -> String {
        self.tmux("capture-pane", &["-e", "-p"])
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
