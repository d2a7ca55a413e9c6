//! The lines of a codex rollout as entries. Only its events tell what happened in plain terms.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::dialog::script_of;
use crate::harness::json::{self, items, text, text_of};
use crate::model::transcript::{Entry, Kind};
use crate::store::lines::Part;

/// A call that a hook blocked makes no event, and shows only in what the model is told.
const BLOCKED: &str = "Command blocked by PreToolUse hook: ";
/// Bounds the search through forks of forks, should a damaged file point to itself.
const MAX_FORKS: usize = 64;

#[derive(Deserialize)]
struct Outline<'a> {
    r#type: &'a str,
}

/// A fork's rollout only points to its history, which is the start of another rollout.
pub fn lineage(rollout: &Path) -> Vec<Part> {
    let own = (rollout.to_owned(), None);
    let mut parts: Vec<_> = std::iter::successors(Some(own), |(path, _)| history_of(path)).take(MAX_FORKS).collect();
    parts.reverse();
    parts
}

fn history_of(rollout: &Path) -> Option<Part> {
    let first: Value = serde_json::from_str(&BufReader::new(File::open(rollout).ok()?).lines().next()?.ok()?).ok()?;
    let base = &first["payload"]["history_base"];
    let ending = format!("-{}.jsonl", base["thread_id"].as_str()?);
    // Rollouts are filed by year, month and day, and a fork's source is usually recent.
    let newest_first = WalkDir::new(rollout.ancestors().nth(4)?).sort_by(|a, b| b.file_name().cmp(a.file_name()));
    let source =
        newest_first.into_iter().flatten().find(|entry| entry.file_name().to_string_lossy().ends_with(&ending))?;
    Some((source.into_path(), base["end_byte_offset"].as_u64()))
}

pub fn entries(line: &[u8]) -> Vec<Entry> {
    let is_event = || serde_json::from_slice(line).is_ok_and(|outline: Outline| outline.r#type == "event_msg");
    if memchr::memmem::find(line, BLOCKED.as_bytes()).is_none() && !is_event() {
        return Vec::new();
    }
    let record: Value = serde_json::from_slice(line).unwrap_or_default();
    let event = &record["payload"];
    match event["type"].as_str().unwrap_or_default() {
        "custom_tool_call_output" | "function_call_output" => {
            text(&event["output"]).strip_prefix(BLOCKED).map(|why| Entry::new(Kind::Error, why)).into_iter().collect()
        }
        "item_completed" => item(&event["item"]),
        // Older versions write these two in place of items.
        "user_message" => vec![json::prompt_entry(&text(&event["message"]))],
        "agent_message" => vec![Entry::new(Kind::Agent, &text(&event["message"]))],
        "turn_aborted" => vec![Entry::new(Kind::Notice, "Interrupted.")],
        "task_complete" => vec![Entry::new(Kind::Error, &text(&event["error"]["message"]))],
        _ => Vec::new(),
    }
}

fn item(item: &Value) -> Vec<Entry> {
    let outcome = if item["status"] == "completed" { Kind::Output } else { Kind::Error };
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => vec![json::prompt_entry(&text_of(&item["content"]))],
        "AgentMessage" => vec![Entry::new(Kind::Agent, &text_of(&item["content"]))],
        "Plan" => vec![Entry::new(Kind::Agent, &text(&item["text"]))],
        "CommandExecution" => {
            let script = script_of(&items(&item["command"]).map(text).collect::<Vec<_>>());
            let output = item["aggregated_output"].as_str().or(item["status"].as_str()).unwrap_or_default();
            vec![Entry::new(Kind::Tool, &format!("Shell {script}")), Entry::new(outcome, output)]
        }
        "FileChange" => {
            let edits = item["changes"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(path, _)| Entry::new(Kind::Tool, &format!("Edit {path}")));
            edits.chain([Entry::new(Kind::Error, &text(&item["stderr"]))]).collect()
        }
        "McpToolCall" => vec![Entry::new(Kind::Tool, &json::headline(&text(&item["tool"]), &item["arguments"]))],
        "WebSearch" => vec![Entry::new(Kind::Tool, &json::headline("Search", item))],
        "ContextCompaction" => vec![Entry::new(Kind::Notice, "The conversation was compacted.")],
        _ => Vec::new(),
    }
}
