//! Something to read and dismiss.

use crossterm::event::KeyCode;

use super::{Flow, Overlay};
use crate::model::Failure;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::input::Stroke;
use crate::tui::theme::Role;
use crate::tui::widgets::parts;

pub struct Paragraph {
    /// What stands to the left of it, such as a key.
    pub mark: String,
    pub role: Role,
    pub text: String,
}

impl Paragraph {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { mark: String::new(), role, text: text.into() }
    }
}

pub struct Notice {
    title: String,
    paragraphs: Vec<Paragraph>,
    scroll: usize,
    height: usize,
}

impl Notice {
    pub fn new(title: &str, paragraphs: Vec<Paragraph>) -> Self {
        Self { title: title.into(), paragraphs, scroll: 0, height: 0 }
    }

    pub fn of_failure(Failure { cause, hint, .. }: &Failure) -> Self {
        let paragraphs =
            vec![Paragraph::new(Role::Error, cause), Paragraph::new(Role::Base, format!("\nNext: {hint}"))];
        Self::new("That did not work", paragraphs)
    }

    /// Of something that was gone on without.
    pub fn of_warning(Failure { cause, hint, .. }: &Failure) -> Self {
        let paragraphs =
            vec![Paragraph::new(Role::Warning, cause), Paragraph::new(Role::Base, format!("\nNext: {hint}"))];
        Self::new("Worth knowing", paragraphs)
    }

    pub fn at_its_end(self) -> Self {
        Self { scroll: usize::MAX, ..self }
    }

    pub fn of_text(title: &str, text: &str) -> Self {
        Self::new(title, vec![Paragraph::new(Role::Base, text.trim_end())])
    }
}

impl Overlay for Notice {
    fn draw(&mut self, canvas: &mut Canvas, _: &App) {
        let (width, theme) = (super::text_width(canvas), canvas.theme);
        let lines = |Paragraph { mark, role, text }: &Paragraph| {
            parts::hang((mark, theme[Role::Accent]), text, width, theme[*role])
        };
        let lines = parts::padded(self.paragraphs.iter().flat_map(lines).collect());
        let is_cut = lines.len() + usize::from(super::FRAME.1) > canvas.buffer.area.height.into();
        let hints = [("esc", "close"), ("pagedown", "more"), ("pageup", "back")];
        let inside = super::window(canvas, &self.title, &hints[..if is_cut { 3 } else { 1 }], lines.len());
        self.height = inside.height.into();
        self.scroll = self.scroll.min(lines.len().saturating_sub(self.height));
        canvas.lines(lines.into_iter().skip(self.scroll), inside);
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        if let Some(motion) = stroke.free_motion(app) {
            self.scroll = self.scroll.saturating_add_signed(motion.distance(self.height));
        }
        let closes = matches!(stroke.plain(), Some(KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q' | '?')));
        if closes { Flow::Close } else { Flow::Stay }
    }
}
