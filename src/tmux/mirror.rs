//! What it takes to show a pane somewhere else as it changes.

use tmux_interface::{CapturePane, DisplayMessage, PipePane};

use super::{Tmux, literal};
use crate::model::Result;

pub struct Picture {
    /// The screen and the lines above it that were asked for, with the escape sequences for their colours.
    pub screen: String,
    /// Its column and its line in `screen`, if it is shown.
    pub cursor: Option<(u16, usize)>,
}

impl Tmux {
    pub fn picture(&self, pane: &str, history: usize) -> Result<Picture> {
        let facts = DisplayMessage::new().print().target_pane(pane);
        let facts = facts.message("#{cursor_flag} #{cursor_x} #{cursor_y} #{history_size}").build();
        let capture = CapturePane::new().stdout().escape_sequences().start_line(format!("-{history}"));
        let printed = self.run([facts, capture.target_pane(pane).build()])?;
        let (facts, screen) = printed.split_once('\n').unwrap_or((&printed, ""));
        let cursor = match facts.split(' ').flat_map(str::parse).collect::<Vec<usize>>()[..] {
            [1, x, y, above] => u16::try_from(x).ok().map(|x| (x, y + above.min(history))),
            _ => None,
        };
        // tmux 3.4 and later also give links.
        let mut pieces = screen.split("\x1b]");
        let first = pieces.next().into_iter();
        let after_links = pieces.map(|piece| piece.split_once("\x1b\\").map_or(piece, |(_, text)| text));
        Ok(Picture { screen: first.chain(after_links).collect(), cursor })
    }

    /// Whether a program gets all that the pane prints. tmux allows one.
    pub fn is_piped(&self, pane: &str) -> Result<bool> {
        self.run([DisplayMessage::new().print().target_pane(pane).message("#{pane_pipe}").build()]).map(|is| is == "1")
    }

    /// Makes `argv` that program, or with none ends the one that is.
    pub fn pipe(&self, pane: &str, argv: Option<&[String]>) -> Result<()> {
        let script = argv.map(|argv| literal(&format!("exec {}", shell_words::join(argv))).replace('%', "%%"));
        let pipe = PipePane::new().target_pane(pane);
        self.run([script.map_or(pipe.clone(), |script| pipe.shell_command(script)).build()]).map(drop)
    }
}
