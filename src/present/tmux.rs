use std::io::IsTerminal;

use super::{Present, lines};
use crate::ops::tmux::Installed;

impl Present for Installed {
    /// tmux would cover a pane with anything that `run-shell` prints.
    fn present(&self) -> String {
        let kept = self.left_alone.iter().map(|own| format!("  Left alone: {own}."));
        let said = lines(["The plugin is on in this tmux server.".into()].into_iter().chain(kept));
        if std::io::stdout().is_terminal() { said } else { String::new() }
    }
}
