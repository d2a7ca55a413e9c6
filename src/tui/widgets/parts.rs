//! Text as lines and cells.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::model::needle::Needle;
use crate::model::sign::Sign;
use crate::model::text;
use crate::tui::theme::{Role, Theme};

pub fn wrap(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    hang(("", style), text, width, style)
}

/// `text` wrapped beside a mark that only its first line has.
pub fn hang((mark, mark_style): (&str, Style), text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let margins = [mark.to_owned(), " ".repeat(mark.width())].map(|margin| vec![Span::styled(margin, mark_style)]);
    flow(&[Span::styled(text::printable(text), style)], &margins, width)
}

/// Wraps printable `spans` beside the margin of the first line and that of the others.
pub fn flow(spans: &[Span], [first, others]: &[Vec<Span<'static>>; 2], width: u16) -> Vec<Line<'static>> {
    let whole: String = spans.iter().map(|span| &*span.content).collect();
    let room = usize::from(width).saturating_sub(others.iter().map(Span::width).sum()).max(2);
    let (mut done, margins) = (0, [first].into_iter().chain(std::iter::repeat(others)));
    let line = |(margin, piece): (&Vec<Span<'static>>, std::borrow::Cow<str>)| {
        let start = done + whole[done..].find(&*piece).unwrap_or_default();
        done = start + piece.len();
        margin.iter().cloned().chain(slice(spans, start..done)).collect()
    };
    margins.zip(textwrap::wrap(&whole, room)).map(line).collect()
}

/// A range of the bytes of `spans`, in their styles.
pub fn slice<'a>(spans: &'a [Span], range: Range<usize>) -> impl Iterator<Item = Span<'static>> + 'a {
    let placed = spans.iter().scan(0, |end, span| Some((std::mem::replace(end, *end + span.content.len()), span)));
    placed.filter_map(move |(start, span)| {
        let piece = span
            .content
            .get(range.start.saturating_sub(start)..range.end.checked_sub(start)?.min(span.content.len()))?;
        (!piece.is_empty()).then(|| Span::styled(piece.to_owned(), span.style))
    })
}

/// `line` with what is looked for standing out.
pub fn lit(line: &Line, needle: &Needle, theme: &Theme) -> Line<'static> {
    let (whole, mut done, mut spans) = (line.to_string(), 0, Vec::new());
    for found in needle.places(&whole) {
        spans.extend(slice(&line.spans, done..found.start));
        spans.push(Span::styled(whole[found.clone()].to_owned(), theme.afresh(Role::Found)));
        done = found.end;
    }
    spans.into_iter().chain(slice(&line.spans, done..whole.len())).collect()
}

/// A dialog's command, edit or plan, with the lines of an edit coloured.
pub fn detail(detail: &str, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let is_edit = detail.lines().skip(1).all(|line| line.starts_with(['+', '-', ' ', '@']));
    let role = |line: &str| match line.chars().next() {
        Some('+') if is_edit => Role::Added,
        Some('-') if is_edit => Role::Removed,
        _ => Role::Base,
    };
    detail.lines().flat_map(|line| wrap(line, width, theme[role(line)])).collect()
}

/// `lines` with a blank one above and below.
pub fn padded(lines: Vec<Line<'static>>) -> Vec<Line<'static>> {
    [Line::default()].into_iter().chain(lines).chain([Line::default()]).collect()
}

/// The first line of `text`, cut or filled to exactly `width` columns.
pub fn cell(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = text::fit(&text::summary(text), width);
    Span::styled(format!("{text}{}", " ".repeat(width.saturating_sub(text.width()))), style)
}

/// Like [`cell`], with room after it for a neighbour.
pub fn column(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = cell(text, width.saturating_sub(2), style).content;
    Span::styled(text.into_owned() + &" ".repeat(width.min(2)), style)
}

/// The width of a [`column`] that fits all of `texts`, up to a limit.
pub fn column_width<'a>(texts: impl IntoIterator<Item = &'a str>, at_most: usize) -> usize {
    (texts.into_iter().map(UnicodeWidthStr::width).max().unwrap_or_default() + 2).min(at_most)
}

pub fn sign(sign: &Sign, width: usize, theme: &Theme) -> Span<'static> {
    cell(&sign.to_string(), width, theme[sign.tone.into()])
}
