//! The list of changed files.

use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_truncate::UnicodeTruncateStr;

use super::Diff;
use crate::model::diff::{FileChange, How};
use crate::model::review::Review;
use crate::model::text;
use crate::tui::canvas::{Canvas, Click, row_width};
use crate::tui::cursor::Cursor;
use crate::tui::theme::{Role, Theme};
use crate::tui::views::agents::Agents;
use crate::tui::widgets::parts;

pub fn draw_totals(canvas: &mut Canvas, area: Rect, files: &[FileChange], review: &Review, against: &str) {
    let (theme, seen) = (canvas.theme, files.iter().filter(|file| review.has_seen(file)).count());
    let counts = counts(files.iter().map(|file| file.added).sum(), files.iter().map(|file| file.removed).sum(), theme);
    let rest = format!(" {against} · {seen} of {} seen", text::count(files.len(), "file"));
    canvas
        .put(Line::from_iter(counts.into_iter().chain([Span::styled(text::visible(&rest), theme[Role::Muted])])), area);
}

pub fn draw(canvas: &mut Canvas, area: Rect, (files, review): (&[FileChange], &Review), cursor: &mut Cursor) {
    let theme = canvas.theme;
    for (row, place) in area.rows().zip(cursor.window(files.len(), area.height.into())) {
        let (file, comments) = (&files[place], review.comments.iter());
        let mut size = if file.is_binary {
            vec![Span::styled(file.size(), theme[Role::Muted])]
        } else {
            counts(file.added, file.removed, theme)
        };
        if let some @ 1.. = comments.filter(|comment| comment.spot.path == file.path).count() {
            size.insert(0, Span::styled(format!("✎{some} "), theme[Role::Urgent]));
        }
        let (mark, mark_role, role) = match file.how {
            _ if review.has_seen(file) => ('✓', Role::Done, Role::Muted),
            How::Added => (file.how.letter(), Role::Added, Role::Base),
            How::Deleted => (file.how.letter(), Role::Removed, Role::Base),
            How::Modified | How::Renamed => (file.how.letter(), Role::Warning, Role::Base),
        };
        let room = row_width(area).saturating_sub(size.iter().map(Span::width).sum::<usize>() + 2);
        let name = [
            Span::styled(format!("{mark} "), theme[mark_role]),
            parts::cell(&end_of(&file.path, room.saturating_sub(1)), room, theme[role]),
        ];
        canvas.row(name.into_iter().chain(size), place == cursor.at, row);
        canvas.on_click(
            row,
            Click::Do(Rc::new(move |app| {
                let mut view = app.views.get::<Agents>();
                view.is_in_detail = true;
                view.tab_as::<Diff>().map(|diff| diff.select(place));
            })),
        );
    }
}

pub fn draw_heading(canvas: &mut Canvas, area: Rect, file: &FileChange) {
    let (theme, width) = (canvas.theme, usize::from(area.width));
    let rule = |length| Span::styled("─".repeat(length), theme[Role::Border]);
    let name = Span::styled(format!(" {} ", end_of(&file.path, width.saturating_sub(4))), theme[Role::Person]);
    canvas.put(rule(2) + name + rule(width), area);
}

fn counts(added: u64, removed: u64, theme: &Theme) -> Vec<Span<'static>> {
    vec![
        Span::styled(format!("+{added} "), theme[Role::Added]),
        Span::styled(format!("−{removed}"), theme[Role::Removed]),
    ]
}

/// A path is told by its end.
fn end_of(path: &str, columns: usize) -> String {
    let path = text::visible(path);
    if path.unicode_truncate(columns).0 == path {
        path
    } else {
        format!("…{}", path.unicode_truncate_start(columns.saturating_sub(1)).0)
    }
}
