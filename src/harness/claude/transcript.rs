//! Claude Code's transcript lines as entries. Most kinds of line are bookkeeping and give none.

use serde::Deserialize;
use serde_json::Value;

use super::hook::ToolCall;
use super::wake;
use crate::harness::json::{items, text_of};
use crate::model::transcript::{Entry, Kind};

/// Only what tells a line's kind, so that the large ones are skipped without being built.
#[derive(Deserialize)]
struct Outline<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    attachment: Option<Box<Outline<'a>>>,
}

pub fn entries(line: &[u8]) -> Vec<Entry> {
    let Ok(outline) = serde_json::from_slice::<Outline>(line) else { return Vec::new() };
    let read = match outline.attachment.map_or(outline.r#type, |attachment| attachment.r#type) {
        "assistant" => assistant,
        "user" => user,
        "queued_command" => queued,
        "system" => system,
        _ => return Vec::new(),
    };
    serde_json::from_slice(line).map_or_default(|record| read(&record))
}

fn assistant(record: &Value) -> Vec<Entry> {
    let speaker = if record["isApiErrorMessage"] == true { Kind::Error } else { Kind::Agent };
    let entry = |block: &Value| match block["type"].as_str()? {
        "text" => Some(Entry::new(speaker, block["text"].as_str()?)),
        "tool_use" => Some(Entry::new(Kind::Tool, &ToolCall::deserialize(block).ok()?.headline())),
        _ => None,
    };
    items(&record["message"]["content"]).filter_map(entry).collect()
}

fn user(record: &Value) -> Vec<Entry> {
    if let Some(notice) = record["origin"]["body"].as_str() {
        return vec![Entry::new(Kind::Notice, notice.rsplit_once("\n(wake ").map_or(notice, |(notice, _)| notice))];
    }
    if record["isMeta"] == true || record["isCompactSummary"] == true {
        return Vec::new();
    }
    let content = &record["message"]["content"];
    let output = |block: &Value| {
        let kind = if block["is_error"] == true { Kind::Error } else { Kind::Output };
        (block["type"] == "tool_result").then(|| Entry::new(kind, &text_of(&block["content"])))
    };
    items(content).filter_map(output).chain([prompt(&text_of(content))]).collect()
}

fn queued(record: &Value) -> Vec<Entry> {
    vec![prompt(&text_of(&record["attachment"]["prompt"]))]
}

fn system(record: &Value) -> Vec<Entry> {
    let compacted = record["subtype"] == "compact_boundary";
    compacted.then(|| Entry::new(Kind::Notice, "The conversation was compacted.")).into_iter().collect()
}

fn prompt(text: &str) -> Entry {
    let between = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    if text.starts_with("[Request interrupted") {
        Entry::new(Kind::Notice, "Interrupted.")
    } else if !wake::is_from_a_person(text) {
        Entry::new(Kind::Notice, between("summary").unwrap_or(text))
    } else if let Some(command) = between("command-name") {
        Entry::new(Kind::Person, command)
    } else if let Some(output) = between("local-command-stdout") {
        Entry::new(Kind::Output, output)
    } else {
        let is_wrapper = |line: &&str| line.starts_with("<pasted_content") || line.starts_with("</pasted_content");
        Entry::new(Kind::Person, &text.lines().filter(|line| !is_wrapper(line)).collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::transcript::Passage;

    fn said_in(line: &str) -> Vec<Entry> {
        Passage::new(0, entries(line.as_bytes())).map_or_default(|passage| passage.entries)
    }

    #[test]
    fn a_captured_transcript_reads_as_its_conversation() {
        let captured = include_str!("../../../tests/fixtures/claude-code-transcript.jsonl");
        let read: Vec<_> = captured.lines().flat_map(said_in).collect();
        let expected = [
            (Kind::Person, "do-ls"),
            (Kind::Agent, "Listing the files."),
            (Kind::Tool, "Bash ls"),
            (Kind::Output, "README.md"),
            (Kind::Agent, "There is one file, README.md."),
            (Kind::Notice, "1 unread from reviewer@login. Run pm msg read."),
            (Kind::Agent, "ok"),
        ];
        assert_eq!(read, expected.map(|(kind, text)| Entry::new(kind, text)));
    }

    #[test]
    fn damaged_and_unknown_lines_give_nothing() {
        for line in ["", "{", r#"{"type":"novel"}"#, r#"{"type":"user"}"#, r#"{"type":"assistant","message":7}"#] {
            assert_eq!(said_in(line), []);
        }
    }
}
