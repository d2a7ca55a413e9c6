//! The lines of a codex rollout as entries. Only its events tell what happened in plain terms.

use serde::Deserialize;
use serde_json::Value;

use super::dialog::script_of;
use crate::harness::json::{self, items, text, text_of};
use crate::model::transcript::{Entry, Kind};

#[derive(Deserialize)]
struct Outline<'a> {
    r#type: &'a str,
}

pub fn entries(line: &[u8]) -> Vec<Entry> {
    if !serde_json::from_slice(line).is_ok_and(|outline: Outline| outline.r#type == "event_msg") {
        return Vec::new();
    }
    let record: Value = serde_json::from_slice(line).unwrap_or_default();
    let event = &record["payload"];
    match event["type"].as_str().unwrap_or_default() {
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
