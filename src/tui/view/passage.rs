//! A conversation's entries as lines.

use ratatui::text::Line;

use super::parts;
use crate::model::transcript::{Entry, Kind};
use crate::tui::conversation::Excerpt;
use crate::tui::theme::{Role, Theme};

/// How many lines of a tool call or of its output are shown.
const GLIMPSE: usize = 3;

/// Each line comes with the position of its passage.
pub fn lay_out(excerpt: &Excerpt, width: u16, theme: &Theme) -> Vec<(u64, Line<'static>)> {
    let page = match &excerpt.page {
        Ok(page) => page,
        Err(failure) => {
            return parts::wrap(&failure.to_string(), width, theme[Role::Error])
                .into_iter()
                .map(|line| (0, line))
                .collect();
        }
    };
    let mut lines = Vec::new();
    for passage in &page.passages {
        for entry in &passage.entries {
            let gap = (!lines.is_empty() && !matches!(entry.kind, Kind::Tool | Kind::Output | Kind::Error))
                .then(Line::default);
            lines.extend(gap.into_iter().chain(entry_lines(entry, width, theme)).map(|line| (passage.position, line)));
        }
    }
    if let Some(screen) = excerpt.screen.as_ref().filter(|_| !page.more_after) {
        let heading = (!lines.is_empty())
            .then(Line::default)
            .into_iter()
            .chain([Line::styled("Its pane shows:", theme[Role::Muted])]);
        // A screen is laid out already, and wrapping its rules would only make it longer.
        let shown = crate::model::text::printable(screen)
            .lines()
            .map(|line| Line::raw(crate::model::text::fit(line, width.into())))
            .collect::<Vec<_>>();
        lines.extend(heading.chain(shown).map(|line| (u64::MAX, line)));
    }
    lines
}

fn entry_lines(entry: &Entry, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let (mark, mark_role, role, limit) = match entry.kind {
        Kind::Person => ("❯ ", Role::Accent, Role::Person, usize::MAX),
        Kind::Agent => ("", Role::Base, Role::Base, usize::MAX),
        Kind::Notice => ("· ", Role::Muted, Role::Muted, usize::MAX),
        Kind::Tool => ("  ▸ ", Role::Tool, Role::Tool, GLIMPSE),
        Kind::Output => ("    ", Role::Muted, Role::Muted, GLIMPSE),
        Kind::Error => ("  ✗ ", Role::Removed, Role::Removed, GLIMPSE),
    };
    let mut lines = parts::hang((mark, theme[mark_role]), &entry.text, width, theme[role]);
    if lines.len() > limit.saturating_add(1) {
        lines.splice(limit.., [Line::styled("    …", theme[Role::Muted])]);
    }
    lines
}
