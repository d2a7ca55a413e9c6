//! Something to read and dismiss: a failure, or the list of keys.

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::widgets::Paragraph;

use super::{Flow, Overlay};
use crate::model::Failure;
use crate::tui::actions;
use crate::tui::app::App;
use crate::tui::keys::Keys;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

pub struct Notice {
    title: &'static str,
    paragraphs: Vec<(Role, String)>,
    scroll: usize,
}

impl Notice {
    pub fn of_failure(failure: &Failure) -> Self {
        let paragraphs = vec![(Role::Error, failure.cause.clone()), (Role::Base, format!("\nNext: {}", failure.hint))];
        Self { title: "That did not work", paragraphs, scroll: 0 }
    }

    pub fn of_keys(keys: &Keys, tmux_key: &str) -> Self {
        let line = |keys: String, about| (Role::Base, format!("{keys:<16}{about}"));
        let actions =
            actions::ALL.iter().map(|action| line(keys.of(action).collect::<Vec<_>>().join(" "), action.about));
        let back = line(format!("prefix {tmux_key}"), "In tmux, after the first attach: come back here");
        Self { title: "Keys", paragraphs: actions.chain([back]).collect(), scroll: 0 }
    }
}

impl Overlay for Notice {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let width = super::text_width(frame);
        let lines = parts::padded(
            self.paragraphs.iter().flat_map(|(role, text)| parts::wrap(text, width, theme[*role])).collect(),
        );
        let inside = super::window(frame, theme, self.title, &[("esc", "close")], lines.len());
        self.scroll = self.scroll.min(lines.len().saturating_sub(inside.height.into()));
        frame.render_widget(Paragraph::new(lines[self.scroll..].to_vec()), inside);
    }

    fn handle(&mut self, event: &Event, _: &mut App) -> Flow {
        match super::plain_key(event) {
            Some(KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q' | '?')) => return Flow::Close,
            Some(KeyCode::Down | KeyCode::Char('j')) => self.scroll += 1,
            Some(KeyCode::Up | KeyCode::Char('k')) => self.scroll = self.scroll.saturating_sub(1),
            _ => {}
        }
        Flow::Stay
    }
}
