//! A page of a conversation as lines.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use ratatui::text::{Line, Span};

use super::{markdown, parts};
use crate::model::needle::Needle;
use crate::model::text;
use crate::model::transcript::{Entry, Kind, Passage};
use crate::tui::theme::{Role, Theme};

/// How many lines of an error show while its call is folded.
const GLIMPSE: usize = 2;

/// All that decides how a page looks.
#[derive(Clone, PartialEq)]
pub struct Dress {
    pub width: u16,
    pub theme: Arc<Theme>,
    pub highlights: bool,
    pub folds: Folds,
    /// What holds it is never folded away.
    pub needle: Option<Needle>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Folds {
    pub all_open: bool,
    /// The calls that are the other way, by their passages' positions.
    pub toggled: BTreeSet<u64>,
}

pub struct Laid {
    /// Of its passage.
    pub position: u64,
    /// The position of the tool call that it is part of.
    pub call: Option<u64>,
    pub line: Arc<Line<'static>>,
}

/// The lines of an agent's replies in one dress, by the hash of their text. Markdown is slow to lay out, and
/// a conversation that grows has nearly all of it again.
#[derive(Default)]
pub struct Replies(HashMap<u64, Vec<Arc<Line<'static>>>>);

/// `earlier` must be in the same dress.
pub fn lay_out(passages: &[Passage], dress: &Dress, earlier: Option<&Replies>) -> (Vec<Laid>, Replies) {
    let (mut laid, mut call, mut replies) = (Vec::<Laid>::new(), None, Replies::default());
    for Passage { position, entries } in passages {
        for (place, entry) in entries.iter().enumerate() {
            call = match entry.kind {
                Kind::Tool => Some(*position),
                Kind::Output | Kind::Error => call,
                Kind::Person | Kind::Agent | Kind::Notice => None,
            };
            let is_open = call.is_none_or(|call| dress.folds.all_open != dress.folds.toggled.contains(&call))
                || dress.needle.as_ref().is_some_and(|needle| needle.is_in(&entry.text));
            let key =
                (entry.kind == Kind::Agent).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(&entry.text));
            let known = key.and_then(|key| earlier?.0.get(&key)).cloned();
            let lines = known.unwrap_or_else(|| lines_of(entry, is_open, dress).into_iter().map(Arc::new).collect());
            replies.0.extend(key.map(|key| (key, lines.clone())));
            let gap = (place == 0 && call.is_none() && !laid.is_empty()).then(Arc::default);
            laid.extend(gap.into_iter().chain(lines).map(|line| Laid { position: *position, call, line }));
        }
    }
    (laid, replies)
}

/// What a pane shows, to go below all passages. It is laid out already, and wrapping its rules would only make it longer.
pub fn screen(screen: &str, dress: &Dress) -> Vec<Laid> {
    let heading = [Line::default(), Span::styled("Its pane shows:", dress.theme[Role::Muted]).into()];
    let shown = text::printable(screen);
    let lines = heading.into_iter().chain(shown.lines().map(|line| Line::raw(text::fit(line, dress.width.into()))));
    lines.map(|line| Laid { position: u64::MAX, call: None, line: line.into() }).collect()
}

fn lines_of(Entry { kind, text }: &Entry, is_open: bool, dress: &Dress) -> Vec<Line<'static>> {
    let (theme, width) = (&*dress.theme, dress.width);
    let hang = |mark, mark_role, role| parts::hang((mark, theme[mark_role]), text, width, theme[role]);
    match (kind, is_open) {
        (Kind::Person, _) => hang("❯ ", Role::Accent, Role::Person),
        (Kind::Agent, _) => markdown::lay_out(text, width, theme, dress.highlights),
        (Kind::Notice, _) => hang("· ", Role::Muted, Role::Muted),
        (Kind::Tool, true) => hang("  ▾ ", Role::Tool, Role::Tool),
        (Kind::Tool, false) => {
            let first = format!("  ▸ {}{}", text::summary(text), if text.contains('\n') { " …" } else { "" });
            vec![Span::styled(text::fit(&first, width.into()), theme[Role::Tool]).into()]
        }
        (Kind::Output, true) => hang("    ", Role::Muted, Role::Muted),
        (Kind::Output, false) => Vec::new(),
        (Kind::Error, _) => hang("  ✗ ", Role::Removed, Role::Removed)
            .into_iter()
            .take(if is_open { usize::MAX } else { GLIMPSE })
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::colour::Depth;

    #[test]
    fn a_reply_is_laid_out_once_unless_its_text_changes() {
        let theme = Arc::new(Theme::standard(Depth::True));
        let dress = Dress { width: 40, theme, highlights: false, folds: Folds::default(), needle: None };
        let page = |last| {
            [(1, "*One*"), (2, last)].map(|(at, text)| Passage::new(at, vec![Entry::new(Kind::Agent, text)]).unwrap())
        };
        let (first, replies) = lay_out(&page("Tw"), &dress, None);
        let (second, _) = lay_out(&page("Two"), &dress, Some(&replies));
        assert!(Arc::ptr_eq(&first[0].line, &second[0].line));
        assert_eq!(Vec::from_iter(second.iter().map(|laid| laid.line.to_string())), ["One", "", "Two"]);
    }
}
