//! Fitting colours to what the terminal can show.

use ratatui::style::{Color, Style};

use crate::sys::env;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    None,
    Indexed,
    True,
}

impl Depth {
    pub fn from_env() -> Self {
        // tmux takes any colour, and fits it to each of its clients.
        let is_true =
            env::var("TMUX").is_some() || matches!(env::var("COLORTERM").as_deref(), Some("truecolor" | "24bit"));
        match env::var("NO_COLOR") {
            Some(_) => Self::None,
            None if is_true => Self::True,
            None => Self::Indexed,
        }
    }

    /// The terminal's default counts as no colour, so that what is underneath shows.
    pub fn fit(self, style: Style) -> Style {
        let fit = |colour| match (self, colour) {
            (Self::None, _) | (_, Color::Reset) => None,
            (Self::Indexed, Color::Rgb(r, g, b)) => {
                Some(Color::Indexed(anstyle_lossy::rgb_to_xterm((r, g, b).into()).0))
            }
            _ => Some(colour),
        };
        Style { fg: style.fg.and_then(fit), bg: style.bg.and_then(fit), ..style }
    }
}
