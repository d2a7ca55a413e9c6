//! What codex's replies used. It names no money.

use serde_json::Value;

use crate::harness::json::text;
use crate::harness::lines;
use crate::model::Result;
use crate::model::agent::Conversation;
use crate::model::cost::{Cursors, Spend, Usage};

pub fn spends(conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
    lines::spends(&conversation.transcript, cursors, r#""token_usage_record""#, |line| {
        let (record, at) = (&line["payload"], line["timestamp"].as_str()?.parse().ok()?);
        Some(Spend {
            id: record["response_id"].as_str()?.into(),
            at,
            model: text(&record["model"]),
            usage: usage(record),
        })
    })
}

/// Its input includes what a cache took or gave.
pub fn usage(record: &Value) -> Usage {
    let names = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
    let [input, output, cache_read, cache_write] = names.map(|name| record["usage"][name].as_u64().unwrap_or_default());
    Usage { input: input.saturating_sub(cache_read + cache_write), output, cache_read, cache_write, ..Usage::default() }
}
