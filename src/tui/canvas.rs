//! What everything is drawn on. Whatever can be clicked says so as it is drawn, so the mouse always
//! acts on what the person saw.

use std::rc::Rc;

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use super::actions::Action;
use super::app::App;
use super::keys;
use super::look::Look;
use super::theme::{Role, Theme};
use super::widgets::parts;
use crate::model::{Failure, text};

const ROW_MARGIN: usize = 2;

pub type Deed = Rc<dyn Fn(&mut App)>;
/// Moves something by so many notches of the wheel.
type Turn = fn(&mut App, isize);

#[derive(Clone)]
pub enum Click {
    Key(KeyEvent),
    Action(&'static Action),
    /// One of the top overlay's own things.
    Item(usize),
    Do(Deed),
    /// Selects something, on which a double click runs the action.
    Select(Deed, &'static Action),
}

#[derive(Default)]
pub struct Spots {
    /// Later ones lie over earlier ones.
    pub clicks: Vec<(Rect, Click)>,
    /// Where the wheel moves something else than the keys do.
    pub wheels: Vec<(Rect, Turn)>,
}

/// A key with its meaning, which can also be clicked.
pub struct Chip {
    pub key: String,
    pub meaning: String,
    pub is_available: bool,
    pub click: Option<Click>,
}

impl Chip {
    pub fn of_key(key: &str, meaning: &str) -> Self {
        let click = keys::parse(key).map(|(modifiers, code)| Click::Key(KeyEvent::new(code, modifiers)));
        Self { key: key.into(), meaning: meaning.into(), is_available: true, click }
    }

    pub fn of_action(action: &'static Action, meaning: &str, look: &Look) -> Self {
        Self { click: Some(Click::Action(action)), ..Self::of_key(&look.keys.first(action), meaning) }
    }

    pub fn width(&self) -> u16 {
        u16::try_from(Span::raw(&self.key).width() + Span::raw(&self.meaning).width() + 3).unwrap_or(u16::MAX)
    }
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub look: &'a Look,
    pub theme: &'a Theme,
    pub spots: Spots,
}

impl Canvas<'_> {
    pub fn put(&mut self, widget: impl Widget, area: Rect) {
        widget.render(area.intersection(self.buffer.area), self.buffer);
    }

    pub fn lines<'l>(&mut self, lines: impl IntoIterator<Item = Line<'l>>, area: Rect) {
        area.rows().zip(lines).for_each(|(row, line)| self.put(line, row));
    }

    /// Says what there is to do, where there is nothing to show.
    pub fn invitation(&mut self, text: &str, area: Rect) {
        self.lines(parts::wrap(text, area.width, self.theme[Role::Muted]), area);
    }

    pub fn on_click(&mut self, area: Rect, click: Click) {
        self.spots.clicks.push((area, click));
    }

    /// Draws a box, and returns its inside.
    pub fn panel(&mut self, title: &str, has_focus: bool, area: Rect) -> Rect {
        let (border, label) = if has_focus { (Role::Accent, Role::Accent) } else { (Role::Border, Role::Base) };
        self.toned_panel(title, (border, label), area)
    }

    pub fn toned_panel(&mut self, title: &str, (border, label): (Role, Role), area: Rect) -> Rect {
        let title = text::fit(&text::summary(title), usize::from(area.width).saturating_sub(4));
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(self.theme[border].not_bold());
        self.put(block.title(Span::styled(format!(" {title} "), self.theme.afresh(label))), area);
        area.inner(Margin::new(1, 1))
    }

    /// Draws as many as fit, from the left.
    pub fn chips(&mut self, chips: impl IntoIterator<Item = Chip>, mut row: Rect) {
        for chip in chips {
            let Some(rest) = row.width.checked_sub(chip.width()) else { return };
            let (key, meaning) =
                if chip.is_available { (Role::Accent, Role::Base) } else { (Role::Muted, Role::Muted) };
            let area = Rect { width: chip.width(), ..row };
            let key = Span::styled(format!(" {} ", chip.key), self.theme.afresh(key));
            self.put(key + Span::styled(chip.meaning + " ", self.theme.afresh(meaning)), area);
            self.spots.clicks.extend(chip.click.map(|click| (area, click)));
            (row.x, row.width) = (area.right(), rest);
        }
    }

    pub fn chip_at_end(&mut self, chip: Chip, row: Rect) {
        let spare = row.width.saturating_sub(chip.width());
        self.chips([chip], Rect { x: row.x + spare, width: row.width - spare, ..row });
    }

    /// Writes over the right end of a panel's lower border.
    pub fn footnote(&mut self, note: &str, role: Role, panel: Rect) {
        let note = text::fit(&text::summary(note), usize::from(panel.width).saturating_sub(4));
        self.put(
            Line::from(Span::styled(format!(" {note} "), self.theme.afresh(role))).right_aligned(),
            lower_edge(panel),
        );
    }

    /// Shows on a panel's lower border what could not be read, and all of it on a click.
    pub fn fault(&mut self, fault: Option<&Failure>, panel: Rect) {
        let Some(fault) = fault.cloned() else { return };
        self.footnote(&format!("✗ {}", fault.cause), Role::Error, panel);
        self.on_click(lower_edge(panel), Click::Do(Rc::new(move |app| app.fail(fault.clone()))));
    }

    /// One line of a list, after a margin of [`ROW_MARGIN`] that has a mark if the cursor is on it.
    pub fn row(&mut self, spans: impl IntoIterator<Item = Span<'static>>, is_selected: bool, area: Rect) {
        let line: Line = [Span::raw(if is_selected { "▸ " } else { "  " })].into_iter().chain(spans).collect();
        self.put(line, area);
        if is_selected {
            self.highlight(area);
        }
    }

    pub fn highlight(&mut self, area: Rect) {
        let (selected, found) = (self.theme[Role::Selected], self.theme[Role::Found].bg);
        // Reversed video would turn each colour into a patch of background.
        let style = if selected.bg.is_some() { selected } else { self.theme.afresh(Role::Selected) };
        for position in area.intersection(self.buffer.area).positions() {
            if Some(self.buffer[position].bg) != found {
                self.buffer[position].set_style(style);
            }
        }
    }
}

impl Spots {
    pub fn click_at(&self, position: Position) -> Option<Click> {
        self.clicks.iter().rfind(|(area, _)| area.contains(position)).map(|(_, click)| click.clone())
    }
}

pub fn upper_edge(panel: Rect) -> Rect {
    panel.rows().next().unwrap_or_default().inner(Margin::new(1, 0))
}

pub fn lower_edge(panel: Rect) -> Rect {
    panel.rows().next_back().unwrap_or_default().inner(Margin::new(1, 0))
}

/// The columns that a [`Canvas::row`] in `area` has for its content.
pub fn row_width(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(ROW_MARGIN)
}

/// A count of lines or columns, for a layout.
pub fn cells(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}
