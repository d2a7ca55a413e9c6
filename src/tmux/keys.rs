//! Typing into a pane.

use tmux_interface::{CopyMode, LoadBuffer, PasteBuffer, SendKeys, TmuxCommand};

use super::Tmux;
use crate::model::{Result, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Typed {
    /// By tmux's name for it.
    Key(String),
    Text(String),
    Paste(String),
}

impl Tmux {
    pub fn press(&self, pane: &str, key: &str) -> Result<()> {
        self.type_into(pane, &Typed::Key(key.into()))
    }

    pub fn type_into(&self, pane: &str, typed: &Typed) -> Result<()> {
        match typed {
            Typed::Key(key) => self.run([leave_copy_mode(pane), press(pane, key)]).map(drop),
            Typed::Text(text) => {
                let mut keys = SendKeys::new().disable_lookup().target_pane(pane).build();
                keys.push_param("--").push_param(text);
                self.run([leave_copy_mode(pane), keys]).map(drop)
            }
            Typed::Paste(text) => self.paste(pane, text, None),
        }
    }

    /// Pastes `prompt` and presses Enter.
    pub fn submit(&self, pane: &str, prompt: &str) -> Result<()> {
        self.paste(pane, prompt, Some("Enter"))
    }

    /// Nothing in `pasted` can act as a key or end the paste.
    fn paste(&self, pane: &str, pasted: &str, then: Option<&str>) -> Result<()> {
        let buffer = format!("pm-{}", crate::sys::unique_name());
        let load = LoadBuffer::new().buffer_name(&buffer).path("-").build();
        let paste = PasteBuffer::new().delete().bracket_codes().buffer_name(&buffer).target_pane(pane).build();
        let commands = [leave_copy_mode(pane), load, paste].into_iter().chain(then.map(|key| press(pane, key)));
        self.run_with_input(commands, &text::printable(pasted)).map(drop)
    }
}

/// A pane that the person scrolled back in would take keys as commands to tmux.
fn leave_copy_mode(pane: &str) -> TmuxCommand<'_> {
    CopyMode::new().cancel().target_pane(pane).build()
}

fn press<'a>(pane: &'a str, key: &'a str) -> TmuxCommand<'a> {
    SendKeys::new().target_pane(pane).key(key).build()
}
