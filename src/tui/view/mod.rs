//! Drawing. Nothing here changes what the dashboard knows, only where it has scrolled to.

mod bars;
mod detail;
pub mod parts;
pub mod passage;
mod rows;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::widgets::Block;

use super::app::App;
use super::theme::Role;

/// Below this width the conversation goes under the list.
const SIDE_BY_SIDE_FROM: u16 = 76;

pub fn draw(frame: &mut Frame, app: &mut App) {
    frame.render_widget(Block::new().style(app.theme[Role::Base]), frame.area());
    let problems = u16::from(!app.snapshot.problems.is_empty());
    let bands = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(problems), Constraint::Length(1)];
    let [header, body, problem, footer] = frame.area().layout(&Layout::vertical(bands));
    let halves = if body.width >= SIDE_BY_SIDE_FROM {
        Layout::horizontal([Constraint::Length((body.width / 20 * 9).clamp(40, 84)), Constraint::Fill(1)])
    } else {
        Layout::vertical([Constraint::Fill(1); 2])
    };
    let [list, conversation] = body.layout(&halves);

    bars::header(frame, header, app);
    rows::draw(frame, list, app);
    detail::draw(frame, conversation, app);
    bars::progress(frame, body, app);
    bars::problem(frame, problem, app);
    bars::footer(frame, footer, app);
    if let Some(top) = app.overlays.last_mut() {
        let everything = frame.area();
        frame.buffer_mut().set_style(everything, app.theme[Role::Muted]);
        top.draw(frame, &app.theme);
    }
}
