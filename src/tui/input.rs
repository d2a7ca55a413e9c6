//! What keys and the mouse do.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::Action;
use super::app::App;
use super::canvas::Click;
use super::cursor::Motion;
use super::views;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

/// An overlay's input.
pub enum Stroke {
    Key(KeyEvent),
    Paste(String),
    /// A click on one of its things.
    Item(usize),
    Wheel(isize),
    /// What the person's editor made of the field in focus.
    Edited(String),
}

impl Stroke {
    /// The key of a press without Ctrl or Alt. Ctrl-C reads as Esc.
    pub fn plain(&self) -> Option<KeyCode> {
        let Self::Key(key) = self else { return None };
        match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (KeyModifiers::CONTROL, KeyCode::Char('c')) => Some(KeyCode::Esc),
            (KeyModifiers::NONE, code) => Some(code),
            _ => None,
        }
    }

    pub fn is_ctrl(&self, letter: char) -> bool {
        matches!(self, Self::Key(key) if (key.modifiers, key.code) == (KeyModifiers::CONTROL, KeyCode::Char(letter)))
    }

    /// The move that it means beside a text field, where letters are text.
    pub fn motion(&self) -> Option<Motion> {
        Some(match (self, self.plain()) {
            (Self::Wheel(lines), _) => Motion::Lines(*lines),
            (_, Some(KeyCode::Down)) => Motion::Lines(1),
            (_, Some(KeyCode::Up)) => Motion::Lines(-1),
            (_, Some(KeyCode::PageDown)) => Motion::HalfPages(1),
            (_, Some(KeyCode::PageUp)) => Motion::HalfPages(-1),
            _ if self.is_ctrl('n') => Motion::Lines(1),
            _ if self.is_ctrl('p') => Motion::Lines(-1),
            _ => return None,
        })
    }

    /// The move that it means where nothing is typed, by the person's own keys too.
    pub fn free_motion(&self, app: &App) -> Option<Motion> {
        let bound = || if let Self::Key(key) = self { app.look.keys.action(key, "")?.motion } else { None };
        self.motion().or_else(bound)
    }
}

#[derive(Default)]
pub struct Clicks {
    last: Option<(Position, Instant)>,
    /// Whether something may have moved since the frame that a click would be looked up in.
    needs_frame: bool,
}

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) => self.press(key),
            Event::Paste(text) => drop(self.tell_overlay(&Stroke::Paste(text))),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    /// Whether the next input may be handled before this state has been drawn.
    pub fn can_skip_frame(&mut self) -> bool {
        self.errand.is_none() && !std::mem::take(&mut self.clicks.needs_frame)
    }

    pub fn invoke(&mut self, action: &Action) {
        (self.toast, self.is_leaving) = (None, false);
        if action.acts_on_row && self.list.take_displacement() {
            return self.refuse("The row under the cursor has just changed. Press again if you mean this one.");
        }
        self.list.settle();
        match (action.availability(self), action.motion) {
            (Err(reason), _) => self.refuse(reason),
            (Ok(()), Some(motion)) => views::steer(self, motion),
            (Ok(()), None) => (action.run)(self),
        }
    }

    fn press(&mut self, key: KeyEvent) {
        crate::sys::fault::key();
        if !self.tell_overlay(&Stroke::Key(key))
            && let Some(action) = self.look.keys.action(&key, self.views.title())
        {
            self.invoke(action);
        }
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let position = Position::new(column, row);
        match kind {
            MouseEventKind::Down(MouseButton::Left) => self.click(position),
            MouseEventKind::ScrollDown => self.wheel(position, 1),
            MouseEventKind::ScrollUp => self.wheel(position, -1),
            _ => {}
        }
    }

    fn click(&mut self, position: Position) {
        let is_double =
            self.clicks.last.take().is_some_and(|(at, when)| at == position && when.elapsed() < DOUBLE_CLICK);
        self.clicks = Clicks { last: (!is_double).then(|| (position, Instant::now())), needs_frame: true };
        match (self.spots.click_at(position), is_double) {
            (Some(Click::Select(_, action)), true) => self.invoke(action),
            // The first click may have opened what is now under the pointer, such as a card's Yes.
            (None, _) | (_, true) => {}
            (Some(Click::Key(key)), _) => self.press(key),
            (Some(Click::Item(item)), _) => drop(self.tell_overlay(&Stroke::Item(item))),
            (Some(_), _) if !self.overlays.is_empty() => {}
            (Some(Click::Action(action)), _) => self.invoke(action),
            (Some(Click::Do(deed) | Click::Select(deed, _)), _) => deed(self),
        }
    }

    fn wheel(&mut self, position: Position, lines: isize) {
        if !self.tell_overlay(&Stroke::Wheel(lines)) {
            match self.spots.wheels.iter().rfind(|(area, _)| area.contains(position)) {
                Some(&(_, turn)) => turn(self, lines),
                None => views::steer(self, Motion::Lines(lines)),
            }
        }
    }
}
