//! A list of things to do, such as a `todo.md`.

use std::path::Path;

use jiff::Timestamp;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::entry::{Entry, just_after, paragraphs};
use super::{Haul, MAX_MIB};
use crate::model::memory::Stamp;
use crate::model::memory::task::{Kind, Status, Task};
use crate::model::{Result, text};
use crate::store::file;

/// Each outermost item is a task. Its first line is the title, and the rest the description.
pub fn read(path: &Path) -> Result<Haul> {
    let (text, now) = (file::read_named(path, MAX_MIB)?, Timestamp::now());
    let is_of_bugs =
        path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("issues") || stem.eq_ignore_ascii_case("bugs"));
    let (mut haul, mut depth) = (Haul { tool: "a Markdown list", ..Haul::default() }, 0);
    for (event, range) in Parser::new_ext(&text, Options::empty()).into_offset_iter() {
        match event {
            Event::Start(Tag::Item) if depth == 0 => {
                let item = text[range].trim().split_once(char::is_whitespace).map_or("", |(_, item)| item.trim());
                let ticked = item.strip_prefix("[x]").or(item.strip_prefix("[X]"));
                let item = ticked.or(item.strip_prefix("[ ]")).unwrap_or(item).trim();
                let (first, rest) = item.split_once('\n').unwrap_or((item, ""));
                let (title, whole) = Entry::of(first.into(), "title", "an empty item").title(&["title"], &mut haul);
                let description = paragraphs([whole, textwrap::dedent(rest).trim().into()]);
                // A title such as "Write tests" does not tell an item from every other.
                let identity =
                    paragraphs([title.clone(), description.clone(), if is_of_bugs { "bug" } else { "" }.into()]);
                let task = Task {
                    id: haul.id_for(&identity),
                    title,
                    kind: if is_of_bugs { Kind::Bug } else { Kind::Story },
                    status: if ticked.is_some() { Status::Done } else { Status::Todo },
                    description,
                    created: Stamp::new("", just_after(now, haul.tasks.len())),
                    ..Task::default()
                };
                haul.tasks.push(task);
                depth += 1;
            }
            Event::Start(Tag::Item) => depth += 1,
            Event::End(TagEnd::Item) => depth -= 1,
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_)) if depth == 0 => {
                haul.leave("this text is in no list", text::fit(&text::summary(&text[range]), 60));
            }
            _ => {}
        }
    }
    Ok(haul)
}
