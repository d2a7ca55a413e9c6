//! What Claude Code's replies used. It names money only for a headless run.

use serde_json::Value;

use crate::harness::json::text;
use crate::harness::lines;
use crate::model::Result;
use crate::model::agent::Conversation;
use crate::model::cost::{Cursors, Spend, Usage};
use crate::store::file;

pub fn spends(conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
    let (own, mut spends) = (&conversation.transcript, Vec::new());
    let subagents = own.with_extension("").join("subagents");
    let of_subagents = file::names(&subagents, ".jsonl")?.into_iter().map(|name| subagents.join(name + ".jsonl"));
    for path in [own.clone()].into_iter().chain(of_subagents) {
        spends.extend(lines::spends(&path, cursors, r#""usage":"#, spend)?);
    }
    Ok(spends)
}

fn spend(line: &Value) -> Option<Spend> {
    let (message, at) = (&line["message"], line["timestamp"].as_str()?.parse().ok()?);
    let spend = Spend { id: message["id"].as_str()?.into(), at, model: text(&message["model"]), usage: usage(message) };
    (spend.usage.tokens() > 0).then_some(spend)
}

/// Of a message, or of a headless run's result.
pub fn usage(record: &Value) -> Usage {
    let names = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let [input, output, cache_read, cache_write] = names.map(|name| record["usage"][name].as_u64().unwrap_or_default());
    Usage { input, output, cache_read, cache_write, money: record["total_cost_usd"].as_f64(), unpriced: 0 }
}
