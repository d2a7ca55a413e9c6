//! An agent's screen, live and in colour.

mod typist;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ansi_to_tui::IntoText;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

pub use self::typist::Typist;
use super::Tab;
use crate::model::agent::Pane;
use crate::model::{Result, text};
use crate::runtime::mirror::Mirror;
use crate::tmux::{Picture, Tmux};
use crate::tui::actions::agent::{RESTART, SPAWN};
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, cells};
use crate::tui::colour::Depth;
use crate::tui::cursor::Motion;
use crate::tui::list::Target;
use crate::tui::query::Query;
use crate::tui::views::agents::PASS_KEYS;

pub const TITLE: &str = "Pane";
/// How much of what has scrolled off can be scrolled back to.
const HISTORY: usize = 1000;
const COLUMNS_AT_A_TIME: isize = 10;

pub fn open() -> PaneTab {
    PaneTab::default()
}

#[derive(Default)]
struct Screen {
    lines: Vec<Line<'static>>,
    cursor: Option<(u16, usize)>,
}

#[derive(Default)]
pub struct PaneTab {
    mirror: Option<(Pane, Mirror)>,
    /// How often the pane has printed.
    prints: Arc<AtomicU64>,
    query: Query<(Pane, u64, usize), Screen>,
    /// How far it is scrolled from its last line and its first column.
    back: usize,
    across: usize,
    height: usize,
}

impl PaneTab {
    fn follow(&mut self, pane: &Pane, app: &App) {
        if self.mirror.as_ref().is_none_or(|(mirrored, _)| mirrored != pane) {
            let (prints, redraw) = (self.prints.clone(), app.jobs.redrawer());
            let mirror = Mirror::open(&app.cx, pane.clone(), move || {
                prints.fetch_add(1, Ordering::Relaxed);
                redraw();
            });
            (self.mirror, self.back, self.across) = (Some((pane.clone(), mirror)), 0, 0);
        }
    }
}

impl Tab for PaneTab {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, panel: Rect, target: Target, app: &App) {
        let Some(pane) = target.agent.and_then(|agent| agent.live_pane()) else {
            self.hide();
            let (action, verb) = if target.agent.is_some() { (&RESTART, "start it") } else { (&SPAWN, "add an agent") };
            return canvas
                .invitation(&format!("Nothing is running. Press {} to {verb}.", canvas.look.keys.first(action)), area);
        };
        self.follow(&pane, app);
        self.height = area.height.into();
        let (history, depth) = (if self.back > 0 { HISTORY } else { 0 }, canvas.theme.depth);
        let question = (pane.clone(), self.prints.load(Ordering::Relaxed), history);
        let answer = self.query.ask(app, question, move |_, (pane, _, history)| read(pane, *history, depth));
        let Some(answer) = answer.filter(|answer| answer.question.0 == pane) else { return };
        let Screen { lines, cursor } = &answer.value;

        let last_top = lines.len().saturating_sub(self.height);
        let spare = lines.iter().map(Line::width).max().unwrap_or_default().saturating_sub(area.width.into());
        self.back = if answer.question.2 == history { self.back.min(last_top) } else { self.back };
        self.across = self.across.min(spare);
        let top = last_top.saturating_sub(self.back);
        let shown: Vec<_> = lines.iter().skip(top).take(self.height).cloned().collect();
        canvas.put(Paragraph::new(shown).scroll((0, cells(self.across))), area);
        let place = |(x, y): (u16, usize)| {
            Some(Position::new(
                area.x.saturating_add(x.checked_sub(cells(self.across))?),
                area.y.saturating_add(cells(y.checked_sub(top)?)),
            ))
        };
        if let Some(cursor) = cursor.and_then(place).filter(|&cursor| area.contains(cursor)) {
            canvas.buffer[cursor].set_style(Style::new().reversed());
        }
        canvas.chip_at_end(Chip::of_action(&PASS_KEYS, "type here", canvas.look), canvas::lower_edge(panel));
        canvas.fault(answer.fault.as_ref(), panel);
    }

    fn steer(&mut self, motion: Motion) {
        match motion {
            Motion::Across(by) => self.across = self.across.saturating_add_signed(by * COLUMNS_AT_A_TIME),
            _ => self.back = self.back.saturating_add_signed(motion.distance(self.height).saturating_neg()),
        }
    }

    fn hide(&mut self) {
        self.mirror = None;
    }
}

/// Of its escape sequences only the styles are kept.
fn read(pane: &Pane, history: usize, depth: Depth) -> Result<Screen> {
    let Picture { screen, cursor } = Tmux::of(pane).picture(&pane.id, history)?;
    let span = |span: Span| Span::styled(text::printable(&span.content), depth.fit(span.style));
    let mut lines: Vec<Line> =
        screen.into_text().unwrap_or_default().into_iter().map(|line| line.into_iter().map(span).collect()).collect();
    let used = lines.iter().rposition(|line| !line.to_string().trim().is_empty()).max(cursor.map(|(_, y)| y));
    lines.resize(used.map_or(0, |last| last + 1), Line::default());
    Ok(Screen { lines, cursor })
}
