//! The decisions made on a feature, above its change.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::Whose;
use crate::model::memory::decision::Standing;
use crate::model::memory::one_line;
use crate::model::{Result, text};
use crate::ops::context::InProject;
use crate::ops::decision::Why;
use crate::ops::{Context, Operation};
use crate::tui::actions::review::WHY;
use crate::tui::canvas::{Canvas, Chip, Click, cells};
use crate::tui::theme::Role;

const MAX_LINES: usize = 4;
const MAX_READ: usize = 200;

/// Oldest first.
pub fn read(cx: &Context, ((project, feature), _): &(Whose, u64)) -> Result<Vec<Standing>> {
    let why = Why {
        feature: Some(feature.clone()),
        limit: MAX_READ,
        within: InProject::named(&project.name),
        ..Why::default()
    };
    Ok(why.run(cx)?.decisions.into_iter().rev().collect())
}

/// Returns what is left of `area`.
pub fn draw(canvas: &mut Canvas, area: Rect, all: &[Standing]) -> Rect {
    let (shown, theme) = (all.len().min(MAX_LINES).min(usize::from(area.height / 8).max(1)), canvas.theme);
    let [own, rest] = area.layout(&Layout::vertical([Constraint::Length(cells(shown)), Constraint::Fill(1)]));
    canvas.on_click(own, Click::Action(&WHY));
    for (mut row, Standing { decision, .. }) in own.rows().zip(&all[all.len() - shown..]) {
        if row.y == own.y {
            let chip = Chip::of_action(&WHY, &text::count(all.len(), "decision"), canvas.look);
            let room = row.width.saturating_sub(chip.width());
            canvas.chip_at_end(chip, row);
            row.width = room;
        }
        let (sign, room) = (canvas.look.glyphs.of_decision(decision.status), usize::from(row.width).saturating_sub(2));
        let title = Span::raw(text::fit(&text::summary(&decision.title), room));
        let why = text::fit(&text::summary(&one_line(&decision.reasoning)), room.saturating_sub(title.width() + 2));
        let mark = Span::styled(format!("{} ", sign.glyph), theme[sign.tone.into()]);
        canvas.put(Line::from(vec![mark, title, Span::styled(format!("  {why}"), theme[Role::Muted])]), row);
    }
    rest
}
