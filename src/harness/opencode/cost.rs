//! What opencode's replies used and cost, with those of its subagents.

use jiff::Timestamp;
use serde_json::Value;

use crate::harness::json::text;
use crate::model::Result;
use crate::model::agent::Conversation;
use crate::model::cost::{Cursors, Spend, Usage};

const REPLIES: &str = "WITH RECURSIVE own(id) AS (SELECT ?1 UNION SELECT session.id FROM session JOIN own ON parent_id = own.id)
    SELECT time_updated, data FROM message WHERE session_id IN own AND time_updated >= ?2 AND data ->> 'role' = 'assistant'";

pub fn spends(conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
    let cursor = cursors.entry(conversation.id.clone()).or_default();
    let replies: Vec<(i64, String)> = super::transcript::query(&conversation.transcript, |database| {
        database.prepare(REPLIES)?.query_map((&conversation.id, cursor.cast_signed()), |row| row.try_into())?.collect()
    })?;
    *cursor = replies.iter().map(|(updated, _)| updated.unsigned_abs()).fold(*cursor, u64::max);
    Ok(replies.iter().filter_map(|(_, data)| spend(&serde_json::from_str(data).ok()?)).collect())
}

fn spend(message: &Value) -> Option<Spend> {
    let (began, ended, model) =
        (&message["time"]["created"], message["time"]["completed"].as_i64()?, text(&message["modelID"]));
    // A fork gives its copies new ids, and keeps their times.
    let id = format!("{began} {ended} {model}");
    Some(Spend { id, at: Timestamp::from_millisecond(ended).ok()?, model, usage: usage(message) })
        .filter(|spend| spend.usage.tokens() > 0)
}

/// A model whose price it does not know costs 0.
pub fn usage(record: &Value) -> Usage {
    let places = ["/input", "/output", "/reasoning", "/cache/read", "/cache/write"];
    let [input, output, reasoning, cache_read, cache_write] =
        places.map(|place| record["tokens"].pointer(place).and_then(Value::as_u64).unwrap_or_default());
    let money = record["cost"].as_f64().filter(|cost| *cost > 0.0);
    Usage { input, output: output + reasoning, cache_read, cache_write, money, unpriced: 0 }
}
