//! Dialogs, stacked over the view. A new one needs no field on the app.

pub mod card;
pub mod confirm;
pub mod dispatch;
mod field;
pub mod notice;
pub mod reply;
pub mod welcome;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Clear, Padding};

use super::app::App;
use super::theme::{Role, Theme};
use super::view::parts;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Stay,
    Close,
}

pub trait Overlay {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme);
    fn handle(&mut self, event: &Event, app: &mut App) -> Flow;
}

const WIDEST: u16 = 96;
/// The border and the padding, across and down.
const FRAME: (u16, u16) = (4, 2);

/// The columns that an overlay has for its content.
fn text_width(frame: &Frame) -> u16 {
    frame.area().width.min(WIDEST).saturating_sub(FRAME.0)
}

/// Draws a box in the middle with room for `height` lines if the screen allows, and returns its inside.
fn window(frame: &mut Frame, theme: &Theme, title: &str, hints: &[(&str, &str)], height: usize) -> Rect {
    let height = u16::try_from(height).unwrap_or(u16::MAX).saturating_add(FRAME.1);
    let area = frame.area().centered(Constraint::Max(WIDEST), Constraint::Max(height));
    let hints = parts::hints(hints.iter().map(|&(key, meaning)| (key, meaning, true)), theme);
    let block =
        parts::panel(title, true, theme).title_bottom(hints).padding(Padding::horizontal(1)).style(theme[Role::Base]);
    let inside = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inside
}

/// The key of a press without Ctrl or Alt. Ctrl-C reads as Esc.
fn plain_key(event: &Event) -> Option<KeyCode> {
    let key = event.as_key_press_event()?;
    match (key.modifiers - KeyModifiers::SHIFT, key.code) {
        (KeyModifiers::CONTROL, KeyCode::Char('c')) => Some(KeyCode::Esc),
        (KeyModifiers::NONE, code) => Some(code),
        _ => None,
    }
}
