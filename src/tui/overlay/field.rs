//! A text field. Enter is left to the form; Alt-Enter and Ctrl-J start a new line.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui_textarea::{TextArea, WrapMode};

use crate::model::text;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

pub struct Field {
    area: TextArea<'static>,
    is_one_line: bool,
}

impl Field {
    pub fn new(draft: Option<&String>, placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.insert_str(draft.map_or("", String::as_str));
        area.set_placeholder_text(placeholder);
        area.set_cursor_line_style(Style::new());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        Self { area, is_one_line: false }
    }

    pub fn one_line(mut self) -> Self {
        self.area.set_wrap_mode(WrapMode::None);
        Self { is_one_line: true, ..self }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n").trim().into()
    }

    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::Paste(pasted) => self.insert(&text::printable(&pasted.replace("\r\n", "\n").replace('\r', "\n"))),
            Event::Key(key) => match (key.code, key.modifiers) {
                (KeyCode::Enter, _) | (KeyCode::Char('j' | 'm'), KeyModifiers::CONTROL) => self.insert("\n"),
                (KeyCode::Char('u'), KeyModifiers::CONTROL) => drop(self.area.delete_line_by_head()),
                (KeyCode::Char('z'), KeyModifiers::CONTROL) => drop(self.area.undo()),
                _ => drop(self.area.input(*key)),
            },
            _ => {}
        }
    }

    fn insert(&mut self, text: &str) {
        self.area.insert_str(if self.is_one_line { text.lines().next().unwrap_or_default() } else { text });
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, title: &str, has_focus: bool, theme: &Theme) {
        self.area.set_block(parts::panel(title, has_focus, theme));
        self.area.set_placeholder_style(theme[Role::Muted]);
        self.area.set_cursor_style(if has_focus { Style::new().reversed() } else { Style::new() });
        frame.render_widget(&self.area, area);
    }
}
