//! Markdown as lines. A line break stays one, as in a chat, and HTML stays text.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{parts, syntax};
use crate::model::text;
use crate::tui::theme::{Role, Theme};

/// Deeper lists and quotes are indented no further, so that their text keeps some room.
const MAX_MARGINS: usize = 6;

/// Highlighting takes a few milliseconds for each language, so a first look may go without.
pub fn lay_out(markdown: &str, width: u16, theme: &Theme, highlights: bool) -> Vec<Line<'static>> {
    let mut writer = Writer { theme, width, highlights, page: Page::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(&text::printable(markdown), options).for_each(|event| writer.take(event));
    writer.end_block();
    writer.page.lines
}

struct Writer<'a> {
    theme: &'a Theme,
    width: u16,
    highlights: bool,
    page: Page,
}

#[derive(Default)]
struct Page {
    lines: Vec<Line<'static>>,
    /// The text of the block or the cell under way.
    spans: Vec<Span<'static>>,
    styles: Vec<Style>,
    /// For each open item or quote: what its next line starts with, and what the later ones do.
    margins: Vec<[String; 2]>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    language: String,
    links: Vec<String>,
    table: Vec<Vec<Line<'static>>>,
    owes_gap: bool,
}

impl Writer<'_> {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.write(&text, Style::new()),
            Event::Code(code) => self.write(&code, self.theme[Role::Code]),
            Event::SoftBreak | Event::HardBreak => self.write("\n", Style::new()),
            Event::TaskListMarker(is_done) => {
                self.write(if is_done { "[x] " } else { "[ ] " }, self.theme[Role::Muted])
            }
            Event::Rule => {
                self.write(&"─".repeat(self.width.min(24).into()), self.theme[Role::Border]);
                self.end_paragraph();
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        if matches!(
            tag,
            Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::List(_)
                | Tag::BlockQuote(_)
                | Tag::CodeBlock(_)
                | Tag::Table(_)
        ) {
            self.end_block();
        }
        let page = &mut self.page;
        page.styles.push(match &tag {
            Tag::Heading { .. } => self.theme[Role::Accent],
            Tag::Strong | Tag::TableHead => Style::new().bold(),
            Tag::Emphasis => Style::new().italic(),
            Tag::Strikethrough => Style::new().crossed_out(),
            Tag::Link { .. } | Tag::Image { .. } => Style::new().underlined(),
            _ => Style::new(),
        });
        match tag {
            Tag::List(first) => page.lists.push(first),
            Tag::Item => {
                let number =
                    page.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                let mark = number.map_or_else(|| "• ".into(), |number| format!("{number}. "));
                page.margins.push([mark.clone(), " ".repeat(mark.chars().count())]);
            }
            Tag::BlockQuote(_) => page.margins.push(["▎ ".into(), "▎ ".into()]),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                page.language = info.split([' ', ',']).next().unwrap_or_default().into()
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => page.links.push(dest_url.into_string()),
            Tag::TableHead | Tag::TableRow => page.table.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        self.page.styles.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(HeadingLevel::H1) | TagEnd::HtmlBlock => self.end_paragraph(),
            TagEnd::Heading(_) => self.end_block(),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_block();
                self.page.margins.pop();
            }
            TagEnd::List(_) => {
                self.page.lists.pop();
                self.page.owes_gap |= self.page.lists.is_empty();
            }
            TagEnd::CodeBlock => self.end_code(),
            TagEnd::Link | TagEnd::Image => {
                let target =
                    self.page.links.pop().filter(|url| self.page.spans.last().is_none_or(|text| text.content != *url));
                target.inspect(|url| self.write(&format!(" ({url})"), self.theme[Role::Muted]));
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.page.spans).into();
                self.page.table.last_mut().into_iter().zip([cell]).for_each(|(row, cell)| row.push(cell));
            }
            TagEnd::Table => self.end_table(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str, own: Style) {
        let style = self.page.styles.iter().fold(self.theme[Role::Base], |outer, inner| outer.patch(*inner));
        // An entity such as `&#27;` has only now become a character.
        self.page.spans.push(Span::styled(text::printable(text), style.patch(own)));
    }

    fn end_paragraph(&mut self) {
        self.end_block();
        self.page.owes_gap = true;
    }

    fn end_block(&mut self) {
        let Page { lines, spans, margins, owes_gap, .. } = &mut self.page;
        if spans.is_empty() {
            return;
        }
        lines.extend(std::mem::take(owes_gap).then(Line::default));
        let margin = |line: usize| {
            let innermost = &margins[margins.len().saturating_sub(MAX_MARGINS)..];
            innermost.iter().map(|margin| Span::styled(margin[line].clone(), self.theme[Role::Muted])).collect()
        };
        lines.extend(parts::flow(&std::mem::take(spans), &[margin(0), margin(1)], self.width));
        margins.iter_mut().for_each(|[next, later]| next.clone_from(later));
    }

    fn end_code(&mut self) {
        let code: String = self.page.spans.drain(..).map(|span| span.content).collect();
        let language = std::mem::take(&mut self.page.language);
        let lines = if self.highlights { syntax::highlight(&code, &language) } else { syntax::plain(&code).into() };
        self.page.margins.push(["│ ".into(), "│ ".into()]);
        for runs in lines.iter() {
            self.write("", Style::new());
            runs.iter().for_each(|(role, run)| self.write(run, self.theme[*role]));
            self.end_block();
        }
        self.page.margins.pop();
        self.page.owes_gap = true;
    }

    /// A table that is too wide becomes a list, with each cell after its column's name.
    fn end_table(&mut self) {
        let table = std::mem::take(&mut self.page.table);
        let Some((names, rows)) = table.split_first() else { return };
        let width_of = |column| table.iter().filter_map(|row| row.get(column)).map(Line::width).max().unwrap_or(0) + 2;
        let widths: Vec<_> = (0..names.len()).map(width_of).collect();
        let fits = widths.iter().sum::<usize>() <= usize::from(self.width) + 2 || rows.is_empty();
        for row in if fits { &table[..] } else { rows } {
            for ((cell, name), width) in row.iter().zip(names).zip(&widths) {
                let label = (!fits).then(|| Span::styled(format!("{name}: "), self.theme[Role::Muted]));
                let filler = fits.then(|| Span::raw(" ".repeat(width - cell.width())));
                self.page.spans.extend(label.into_iter().chain(cell.spans.iter().cloned()).chain(filler));
                if !fits {
                    self.end_block();
                }
            }
            self.end_block();
            self.page.owes_gap = !fits;
        }
        self.page.owes_gap = true;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::tui::colour::Depth;

    fn laid_out(markdown: &str, width: u16) -> Vec<Line<'static>> {
        lay_out(markdown, width, &Theme::standard(Depth::True), true)
    }

    fn shown(markdown: &str, width: u16) -> String {
        laid_out(markdown, width).iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect()
    }

    #[test]
    fn blocks_keep_their_shape_as_they_wrap() {
        let markdown = "# Plan\n1. one **two** three four\n   - inner\n2. [a](b) <i>\n\n> said\n\n```\n  x\n\ny\n```";
        assert_eq!(
            shown(markdown, 16),
            "Plan\n\n1. one two three\n   four\n   • inner\n2. a (b) <i>\n\n▎ said\n\n│   x\n│\n│ y\n"
        );
    }

    #[test]
    fn a_table_that_does_not_fit_becomes_a_list() {
        let table = "| Name | Size |\n|---|---|\n| login.rs | 12 |";
        assert_eq!(shown(table, 20), "Name      Size\nlogin.rs  12\n");
        assert_eq!(shown(table, 13), "Name:\nlogin.rs\nSize: 12\n");
    }

    #[test]
    fn code_is_coloured_by_its_language() {
        let (theme, line) = (Theme::standard(Depth::True), laid_out("```rust\nlet x = 42; // why\n```", 40).remove(0));
        for (text, role) in [("let", Role::Keyword), ("42", Role::Literal), ("// why", Role::Muted)] {
            assert!(line.spans.contains(&Span::styled(text, theme[role])), "{text} in {line:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_breaks_it_or_reaches_the_terminal(
            markdown in "(```(rust|sh)?\n|&#27;|&#x9b;|\\|-\\||[-*>#`|\\[\\]()1. \n\t\x1b\"a日é👩\u{200d}]){0,80}",
            width in 0..30u16,
        ) {
            prop_assert!(!shown(&markdown, width).contains(|c: char| c != '\n' && c.is_control()));
        }
    }
}
