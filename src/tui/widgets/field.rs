//! A text field. Enter is left to its owner; Alt-Enter and Ctrl-J start a new line, and Ctrl-G opens
//! the person's editor.

use std::io::{self, Write};

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui_textarea::{TextArea, WrapMode};

use crate::model::{IoContext, text};
use crate::sys::interactive;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::input::Stroke;
use crate::tui::theme::Role;

pub struct Field {
    area: TextArea<'static>,
    pub is_one_line: bool,
}

impl Field {
    pub fn text_box(placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_placeholder_text(placeholder);
        area.set_cursor_line_style(Style::new());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        Self { area, is_one_line: false }
    }

    pub fn line(placeholder: &str) -> Self {
        let mut area = Self::text_box(placeholder).area;
        area.set_wrap_mode(WrapMode::None);
        Self { area, is_one_line: true }
    }

    pub fn text(&self) -> String {
        self.typed().trim().into()
    }

    /// With the spaces around it.
    pub fn typed(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn set(&mut self, text: &str) {
        self.area.clear();
        self.insert(text);
    }

    pub fn set_placeholder(&mut self, placeholder: &str) {
        self.area.set_placeholder_text(placeholder);
    }

    pub fn handle(&mut self, stroke: &Stroke, app: &mut App) {
        match stroke {
            Stroke::Paste(pasted) => self.insert(pasted),
            Stroke::Edited(edited) => self.set(edited.trim_start_matches('\u{feff}').trim_end()),
            Stroke::Key(key) => match (key.code, key.modifiers) {
                (KeyCode::Enter, _) | (KeyCode::Char('j' | 'm'), KeyModifiers::CONTROL) => self.insert("\n"),
                (KeyCode::Char('g'), KeyModifiers::CONTROL) => edit_outside(self.typed(), app),
                (KeyCode::Char('u'), KeyModifiers::CONTROL) => drop(self.area.delete_line_by_head()),
                (KeyCode::Char('z'), KeyModifiers::CONTROL) => drop(self.area.undo()),
                (KeyCode::Tab, _) => {}
                _ => drop(self.area.input(*key)),
            },
            Stroke::Wheel(lines) => self.area.scroll((i16::try_from(*lines).unwrap_or_default(), 0)),
            Stroke::Item(_) => {}
        }
    }

    fn insert(&mut self, text: &str) {
        let text = text::printable(&text.replace("\r\n", "\n").replace('\r', "\n"));
        self.area.insert_str(if self.is_one_line { text.lines().collect::<Vec<_>>().join(" ") } else { text });
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, has_focus: bool) {
        self.area.set_placeholder_style(canvas.theme[Role::Muted]);
        self.area.set_cursor_style(if has_focus { Style::new().reversed() } else { Style::new() });
        match self.area.placeholder_text() {
            _ if area.is_empty() => {}
            // Its own would start after the cell of a cursor that is not shown.
            hint if self.area.is_empty() && !has_focus => canvas.invitation(hint, area),
            _ => canvas.put(&self.area, area),
        }
    }
}

/// An editor that fails, as vi does on `:cq`, leaves the field as it was.
fn edit_outside(text: String, app: &mut App) {
    let edit = move || {
        let mut file = tempfile::Builder::new().prefix("pm-").suffix(".md").tempfile()?;
        file.write_all(text.as_bytes())?;
        interactive::edit(file.path())?;
        io::Result::Ok(String::from_utf8_lossy_owned(std::fs::read(file.path())?))
    };
    app.errand = Some(Box::new(move |app, screen| {
        let edited = screen.lend(|| edit().cannot("use your editor"))?;
        app.tell_overlay(&Stroke::Edited(edited));
        Ok(String::new())
    }));
}
