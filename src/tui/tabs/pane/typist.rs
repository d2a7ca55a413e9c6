//! The mode in which every key goes to the agent's pane.

use std::sync::mpsc::{self, Sender};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::model::agent::Pane;
use crate::tmux::{Tmux, Typed};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Chip, cells};
use crate::tui::cursor::Motion;
use crate::tui::input::Stroke;
use crate::tui::overlay::{self, Flow, Overlay};
use crate::tui::theme::Role;
use crate::tui::views::agents::{Agents, RELEASE_KEYS};

/// tmux refuses a longer command.
const MAX_TEXT_BYTES: usize = 4 << 10;

pub struct Typist {
    name: String,
    pane: Pane,
    typed: Sender<Typed>,
    was_zoomed: bool,
}

impl Typist {
    pub fn new(name: String, pane: Pane, was_zoomed: bool) -> Self {
        let ((typed, queue), own) = (mpsc::channel(), pane.clone());
        // One thread keeps the keys in order, and sends as one what is typed while tmux is at work.
        crate::sys::detach(move || {
            while let Ok(first) = queue.recv() {
                let mut batch: Vec<Typed> = Vec::new();
                for next in [first].into_iter().chain(queue.try_iter()) {
                    match (batch.last_mut(), next) {
                        (Some(Typed::Text(text)), Typed::Text(more)) if text.len() < MAX_TEXT_BYTES => {
                            text.push_str(&more)
                        }
                        (_, next) => batch.push(next),
                    }
                }
                // A pane that has gone ends the mode.
                let _ = batch.iter().try_for_each(|typed| Tmux::of(&own).type_into(&own.id, typed));
            }
        });
        Self { name, pane, typed, was_zoomed }
    }
}

impl Overlay for Typist {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let row = canvas.buffer.area.rows().next_back().unwrap_or_default();
        let label = Span::styled(format!(" Your keys go to {}. ", self.name), canvas.theme[Role::Urgent]);
        let taken = cells(label.width()).min(row.width);
        overlay::clear(canvas, row);
        canvas.put(label, row);
        let release = Chip::of_key(&canvas.look.keys.first(&RELEASE_KEYS), "take them back");
        canvas.chips([release], Rect { x: row.x + taken, width: row.width - taken, ..row });
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        let has_way_out = app.look.keys.of(&RELEASE_KEYS).next().is_some();
        let typed = match stroke {
            Stroke::Key(key) if app.look.keys.runs(key, &RELEASE_KEYS) || (!has_way_out && stroke.is_ctrl('q')) => {
                self.dismiss(app);
                return Flow::Close;
            }
            Stroke::Key(key) => for_tmux(key),
            Stroke::Paste(text) => Some(Typed::Paste(text.replace("\r\n", "\n").replace('\r', "\n"))),
            Stroke::Wheel(lines) => {
                app.views.get::<Agents>().tab().steer(Motion::Lines(*lines));
                return Flow::Stay;
            }
            Stroke::Item(_) | Stroke::Edited(_) => None,
        };
        app.views.get::<Agents>().tab().steer(Motion::End);
        let _ = typed.map(|typed| self.typed.send(typed));
        Flow::Stay
    }

    fn outdated(&self, app: &App) -> Option<String> {
        let shown = app.target().and_then(|target| target.agent?.live_pane());
        (shown.as_ref() != Some(&self.pane)).then(|| format!("{} is no longer running.", self.name))
    }

    fn dismiss(&mut self, app: &mut App) {
        app.views.get::<Agents>().is_zoomed = self.was_zoomed;
        // Keys that were still on their way to the agent must not act on its row.
        app.list.displace();
    }
}

fn for_tmux(KeyEvent { code, modifiers, .. }: &KeyEvent) -> Option<Typed> {
    let name = match code {
        KeyCode::Char(c) if (*modifiers - KeyModifiers::SHIFT).is_empty() => return Some(Typed::Text(c.to_string())),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::Esc => "Escape".into(),
        KeyCode::BackTab => "BTab".into(),
        KeyCode::Backspace => "BSpace".into(),
        KeyCode::Delete => "DC".into(),
        KeyCode::Insert => "IC".into(),
        KeyCode::Enter | KeyCode::Tab | KeyCode::Home | KeyCode::End | KeyCode::PageUp | KeyCode::PageDown => {
            format!("{code:?}")
        }
        KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right => format!("{code:?}"),
        _ => return None,
    };
    let has_own_shift = matches!(code, KeyCode::Char(_) | KeyCode::BackTab);
    let held = [
        (KeyModifiers::CONTROL, "C-"),
        (KeyModifiers::ALT, "M-"),
        (KeyModifiers::SHIFT, if has_own_shift { "" } else { "S-" }),
    ];
    let prefix: String =
        held.iter().filter(|(modifier, _)| modifiers.contains(*modifier)).map(|(_, prefix)| *prefix).collect();
    Some(Typed::Key(prefix + &name))
}
