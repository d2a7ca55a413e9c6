//! One line of a diff in colour: its syntax, its side, and the words in it that changed.

use std::collections::HashMap;
use std::ops::Range;

use ratatui::style::{Color, Style};
use ratatui::text::Span;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use super::words;
use crate::model::diff::{Line, Side};
use crate::model::text;
use crate::tui::theme::{Role, Theme};
use crate::tui::widgets::{parts, syntax};

/// How much of its side's colour the background of a changed line takes, and that of a changed word, in percent.
const LINE_TINT: u16 = 12;
const WORD_TINT: u16 = 32;

/// The runs of some lines, by their places.
pub type Colours = HashMap<usize, Vec<(Role, String)>>;

pub struct Pen<'a> {
    pub lines: &'a [Line],
    pub colours: Option<&'a Colours>,
    pub theme: &'a Theme,
    pub digits: usize,
    pub shift: usize,
}

/// Each side of each hunk is parsed by itself, as the code that it is.
pub fn colours(lines: &[Line], places: Range<usize>, path: &str) -> Colours {
    let language = path.rsplit(['.', '/']).next().unwrap_or_default();
    let (places, mut colours) = (Vec::from_iter(places.start..places.end.min(lines.len())), Colours::new());
    for (hunk, side) in
        places.split(|&place| lines[place].is_heading()).flat_map(|hunk| [(hunk, Side::Old), (hunk, Side::New)])
    {
        let own: Vec<_> = hunk.iter().copied().filter(|&place| lines[place].number(side).is_some()).collect();
        let code: String =
            own.iter().map(|&place| format!("{}\n", text::head(&lines[place].text, syntax::MAX_LINE_BYTES))).collect();
        let runs = own.into_iter().zip(syntax::highlight(&code, language).iter().cloned()).collect::<Vec<_>>();
        colours.extend(runs.into_iter().filter(|(place, _)| lines[*place].text.len() < syntax::MAX_LINE_BYTES));
    }
    colours
}

impl Pen<'_> {
    /// Exactly `width` columns. `side` says whose number a line that is on both gets.
    pub fn cell(&self, place: Option<usize>, side: Option<Side>, width: usize) -> Vec<Span<'static>> {
        let (theme, digits) = (self.theme, self.digits);
        let Some((place, line)) = place.map(|place| (place, &self.lines[place])) else {
            return vec![Span::raw(" ".repeat(width))];
        };
        if line.is_heading() {
            let context = line.text.splitn(3, "@@").last().unwrap_or_default().trim_end();
            let label = if context.is_empty() { String::new() } else { format!("{context} ") };
            let rule = "┄".repeat(digits + 3) + &label + &"┄".repeat(width);
            return vec![Span::styled(rule.unicode_truncate(width).0.to_owned(), theme[Role::Muted])];
        }
        let role = line.only_on().map(|side| [Role::Removed, Role::Added][side as usize]);
        let number = line.number(side.or(line.only_on()).unwrap_or(Side::New)).unwrap_or_default();
        let ground = role.and_then(|role| self.tint(role, LINE_TINT)).unwrap_or_default();
        let gutter = text::fit(&format!(" {number:>digits$} {} ", line.sign()), width);
        let mut spans = vec![Span::styled(gutter, theme[role.unwrap_or(Role::Muted)].patch(ground))];

        let room = width.saturating_sub(spans[0].width());
        let start = line.text.unicode_truncate(self.shift).0.len();
        let fitted = text::fit(text::head(&line.text[start..], 8 * room + 8), room);
        let is_cut = fitted.len() != line.text.len() - start || !line.text.ends_with(&fitted);
        let end = start + if is_cut { fitted.len().saturating_sub('…'.len_utf8()) } else { fitted.len() };
        let (runs, mut done) = (self.runs(place, role, ground), start);
        let changed = line.partner.map_or_default(|partner| words::changed(&line.text, &self.lines[partner].text));
        for word in
            changed.into_iter().map(|word| word.start.max(start)..word.end.min(end)).filter(|word| !word.is_empty())
        {
            spans.extend(parts::slice(&runs, done..word.start));
            spans.extend(parts::slice(&runs, word.clone()).map(|span| self.stress(span, role.unwrap_or(Role::Base))));
            done = word.end;
        }
        spans.extend(parts::slice(&runs, done..end));
        let rest =
            format!("{}{}", if is_cut && room > 0 { "…" } else { "" }, " ".repeat(room.saturating_sub(fitted.width())));
        spans.push(Span::styled(rest, theme[Role::Muted].patch(ground)));
        spans
    }

    /// With no background to tell its side by, a changed line is written in that side's colour.
    fn runs(&self, place: usize, side: Option<Role>, ground: Style) -> Vec<Span<'_>> {
        let style = |role| match side.filter(|_| ground.bg.is_none()) {
            Some(side) if role == Role::Base || side == Role::Removed => self.theme[side],
            _ => self.theme[role].patch(ground),
        };
        match self.colours.and_then(|colours| colours.get(&place)) {
            Some(runs) => runs.iter().map(|(role, text)| Span::styled(text, style(*role))).collect(),
            None => vec![Span::styled(&self.lines[place].text, style(Role::Base))],
        }
    }

    fn stress(&self, span: Span<'static>, side: Role) -> Span<'static> {
        let on_tint = self.tint(side, WORD_TINT).map(|tint| self.theme[Role::Base].patch(tint).bold());
        span.style(on_tint.unwrap_or(self.theme[side].reversed()))
    }

    /// None unless the theme names both colours exactly.
    fn tint(&self, role: Role, percent: u16) -> Option<Style> {
        let (Color::Rgb(r, g, b), Color::Rgb(x, y, z)) = self.theme[role].fg.zip(self.theme[Role::Base].bg)? else {
            return None;
        };
        let mix = |ink: u8, paper: u8| ((u16::from(ink) * percent + u16::from(paper) * (100 - percent)) / 100) as u8;
        Some(Style::new().bg(Color::Rgb(mix(r, x), mix(g, y), mix(b, z))))
    }
}
