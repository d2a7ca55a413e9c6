//! What needs the person and every project's tree, beside the detail of what is selected.

mod assignment;
mod callout;
mod keys;
mod rows;

use std::any::Any;
use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Span;

pub use self::keys::{PASS_KEYS, RELEASE_KEYS};
use super::{Kind, View};
use crate::tui::actions::attach::ATTACH;
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Click, cells};
use crate::tui::cursor::Motion;
use crate::tui::tabs::reader::Reader;
use crate::tui::tabs::{self, Tab, conversation, summary};
use crate::tui::theme::Role;

pub const TITLE: &str = "Agents";
pub const VIEW: Kind = Kind { title: TITLE, open: super::open::<Agents>, shows_rows: true, actions: keys::ACTIONS };

/// Below this width the detail goes under the list.
const SIDE_BY_SIDE_FROM: u16 = 76;
/// With fewer lines, half of them would leave the list no rows.
const STACKED_FROM: u16 = 14;
const WHEEL_LINES: isize = 3;

pub struct Agents {
    rows: rows::Rows,
    assignment: assignment::Assignment,
    callout: callout::Callout,
    tabs: Vec<Box<dyn Tab>>,
    tab: usize,
    pub is_in_detail: bool,
    /// Whether the detail has the whole screen.
    pub is_zoomed: bool,
}

impl Default for Agents {
    fn default() -> Self {
        let (rows, assignment, callout) = Default::default();
        Self { rows, assignment, callout, tabs: tabs::all(), tab: 0, is_in_detail: false, is_zoomed: false }
    }
}

impl Agents {
    pub fn tab(&mut self) -> &mut dyn Tab {
        &mut *self.tabs[self.tab]
    }

    pub fn reader(&mut self) -> Option<&mut Reader> {
        self.tab_as()
    }

    /// The tab that is on show, if it is a `T`.
    pub fn tab_as<T: Tab>(&mut self) -> Option<&mut T> {
        (self.tab() as &mut dyn Any).downcast_mut()
    }

    pub fn has_detail_focus(&self) -> bool {
        self.is_in_detail || self.is_zoomed
    }

    pub fn show_tab(&mut self, title: &str) {
        self.turn_tabs(
            self.tabs.iter().position(|tab| tab.title() == title).unwrap_or_default().cast_signed()
                - self.tab.cast_signed(),
        );
    }

    fn turn_tabs(&mut self, by: isize) {
        if by != 0 {
            self.tab().hide();
            self.tab = (self.tab.cast_signed() + by).rem_euclid(self.tabs.len().cast_signed()).cast_unsigned();
        }
    }

    fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        canvas.spots.wheels.push((area, |app, lines| app.list.step(lines)));
        self.rows.draw(canvas, area, !self.is_in_detail, app);
    }

    fn draw_detail(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let Some(target) = app.target() else {
            self.hide();
            canvas.panel("Detail", false, area);
            return;
        };
        let agent = target.agent.map_or_default(|agent| format!(" · {} · {}", agent.name, agent.harness));
        let inside = canvas.panel(&(target.label() + &agent), self.has_detail_focus(), area).inner(Margin::new(1, 0));
        canvas.on_click(area, Click::Do(Rc::new(|app| app.views.get::<Self>().is_in_detail = true)));
        canvas.on_click(
            Rect { width: cells(target.label().len() + agent.len()).min(area.width), ..canvas::upper_edge(area) },
            Click::Action(&ATTACH),
        );
        canvas
            .spots
            .wheels
            .push((area, |app, lines| app.views.get::<Self>().tab().steer(Motion::Lines(lines * WHEEL_LINES))));

        let gap = u16::from(inside.height > 24);
        let [mut titles, mut body] =
            inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).spacing(gap));
        let space = if inside.width < 40 { 1 } else { 2 };
        for (place, title) in self.tabs.iter().map(|tab| tab.title()).enumerate() {
            let style =
                if place == self.tab { canvas.theme[Role::Accent].underlined() } else { canvas.theme[Role::Muted] };
            let own = Rect { width: cells(title.len() + space).min(titles.width), ..titles };
            canvas.put(Span::styled(title, style), own);
            canvas.on_click(own, Click::Do(Rc::new(move |app| app.views.get::<Self>().show_tab(title))));
            (titles.x, titles.width) = (own.right(), titles.width - own.width);
        }
        // The other tabs show the same in their own way, or need the room.
        if self.tab == 0 {
            body = self.assignment.draw(canvas, body, target, app);
            body = self.callout.draw(canvas, body, target, app);
        }
        let has_nothing_afar = ![conversation::TITLE, summary::TITLE].contains(&self.tab().title());
        if let Some(machine) = target.project.machine.as_ref().filter(|_| has_nothing_afar) {
            self.hide();
            return canvas.invitation(
                &format!("That is on {machine}. Press {} to go there.", app.look.keys.first(&ATTACH)),
                body,
            );
        }
        self.tab().draw(canvas, body, area, target, app);
    }
}

impl View for Agents {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let halves = match area.width {
            _ if self.is_zoomed => return self.draw_detail(canvas, area, app),
            SIDE_BY_SIDE_FROM.. => {
                Layout::horizontal([Constraint::Length((area.width / 20 * 9).clamp(40, 96)), Constraint::Fill(1)])
            }
            _ if area.height >= STACKED_FROM => Layout::vertical([Constraint::Fill(1); 2]),
            _ if self.is_in_detail => return self.draw_detail(canvas, area, app),
            _ => {
                self.hide();
                return self.draw_list(canvas, area, app);
            }
        };
        let [list, detail] = area.layout(&halves);
        self.draw_list(canvas, list, app);
        self.draw_detail(canvas, detail, app);
    }

    fn steer(&mut self, motion: Motion, app: &mut App) {
        let is_in_pane = self.has_detail_focus() && self.reader().is_none();
        let is_scrolled = self.reader().is_some_and(|reader| reader.is_behind());
        match motion {
            Motion::NextPanel => (self.is_in_detail, self.is_zoomed) = (!self.has_detail_focus(), false),
            Motion::Across(by) if !is_in_pane => self.is_in_detail = by > 0,
            _ if self.has_detail_focus() || (motion == Motion::End && is_scrolled) => self.tab().steer(motion),
            _ => app.list.step(self.rows.distance(motion)),
        }
    }

    fn hide(&mut self) {
        self.tab().hide();
    }
}

/// Acts on the tab that is on show, if that is one of text.
pub fn with_reader(app: &App, act: impl FnOnce(&mut Reader)) {
    app.views.get::<Agents>().reader().map(act);
}
