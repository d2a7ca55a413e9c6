//! Pieces that several views share. Text from outside gets onto the screen only through here.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType};
use unicode_width::UnicodeWidthStr;

use crate::model::agent::State;
use crate::model::attention::Attention;
use crate::model::text;
use crate::tui::theme::{Role, Theme};

pub fn panel(title: &str, has_focus: bool, theme: &Theme) -> Block<'static> {
    let (border, label) = if has_focus {
        (theme[Role::Accent].not_bold(), theme.afresh(Role::Accent))
    } else {
        (theme[Role::Border], theme.afresh(Role::Base))
    };
    let title = Span::styled(format!(" {} ", text::summary(title)), label);
    Block::bordered().border_type(BorderType::Rounded).border_style(border).title(title)
}

/// Keys with their meanings, dimmed where they are not available.
pub fn hints<'a>(hints: impl IntoIterator<Item = (&'a str, &'a str, bool)>, theme: &Theme) -> Line<'static> {
    let spans = |(key, meaning, is_available)| {
        let (key_role, role) = if is_available { (Role::Accent, Role::Base) } else { (Role::Muted, Role::Muted) };
        [
            Span::styled(format!(" {key} "), theme.afresh(key_role)),
            Span::styled(format!("{meaning} "), theme.afresh(role)),
        ]
    };
    hints.into_iter().flat_map(spans).collect()
}

pub fn wrap(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    hang(("", style), text, width, style)
}

/// `text` wrapped beside a mark that only its first line has.
pub fn hang((mark, mark_style): (&str, Style), text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let (clean, room) = (text::printable(text), usize::from(width).saturating_sub(mark.width()).max(2));
    let marks = [mark.to_owned()].into_iter().chain(std::iter::repeat(" ".repeat(mark.width())));
    let line = |(mark, text): (String, std::borrow::Cow<str>)| {
        Line::from(vec![Span::styled(mark, mark_style), Span::styled(text.into_owned(), style)])
    };
    marks.zip(textwrap::wrap(&clean, room)).map(line).collect()
}

/// A dialog's command, edit or plan, with the lines of an edit coloured.
pub fn detail(detail: &str, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let is_edit = detail.lines().skip(1).all(|line| line.starts_with(['+', '-']));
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

/// `text` cut or filled to exactly `width` columns.
pub fn cell(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = text::fit(&text::summary(text), width);
    Span::styled(format!("{text}{}", " ".repeat(width.saturating_sub(text.width()))), style)
}

/// Every state has its own sign and its word, so none is told by colour alone.
pub fn of_state(state: State) -> (String, Role) {
    let (sign, role) = match state {
        State::Starting => ('◌', Role::Working),
        State::Busy => ('●', Role::Working),
        State::Background => ('◐', Role::Working),
        State::Idle => ('○', Role::Muted),
        State::Parked => ('◦', Role::Muted),
        State::Stopped => ('■', Role::Muted),
        State::Asking => ('?', Role::Urgent),
        State::Limited => ('‖', Role::Warning),
        State::Unarmed => ('◇', Role::Warning),
        State::Dead => ('✗', Role::Broken),
    };
    (format!("{sign} {state}"), role)
}

pub fn of_attention(attention: Attention) -> (String, Role) {
    let (sign, role) = match attention {
        Attention::Asking => ('?', Role::Urgent),
        Attention::Blocked => ('!', Role::Urgent),
        Attention::Failing => ('✗', Role::Broken),
        Attention::Cleanup => ('⌫', Role::Warning),
        Attention::Ready => ('✓', Role::Done),
        Attention::Dead => ('✗', Role::Broken),
        Attention::Unarmed => ('◇', Role::Warning),
        Attention::Denied => ('⊘', Role::Warning),
        Attention::Paused => ('‖', Role::Warning),
        Attention::Stalled => ('…', Role::Warning),
    };
    (format!("{sign} {attention}"), role)
}
