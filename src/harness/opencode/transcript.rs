//! A conversation, read from the SQLite file that all of opencode's sessions share.

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use crate::harness::json::{self, text};
use crate::model::agent::Conversation;
use crate::model::transcript::{Entry, Kind, Page, Window};
use crate::model::{Failure, Result};

const PARTS: &str = "SELECT part.rowid, message.data ->> 'role', part.data FROM part
    JOIN message ON message.id = part.message_id WHERE part.session_id = ?1";

pub fn read(conversation: &Conversation, window: Window) -> Result<Page> {
    query(&conversation.transcript, |database| {
        let middle = window.around.and_then(|position| position.try_into().ok()).unwrap_or(i64::MAX);
        let side = |condition: &str| {
            let mut query = database.prepare(&format!("{PARTS} AND {condition}"))?;
            let rows = query.query_map((&conversation.id, middle), |row| {
                let (position, role, part): (i64, Option<String>, String) = row.try_into()?;
                let parse = |part: &[u8]| entries(role.as_deref(), &serde_json::from_slice(part).unwrap_or_default());
                Ok(window.passage(position.unsigned_abs(), part.as_bytes(), parse))
            })?;
            let mut passages = rows.filter_map(Result::transpose);
            let taken: rusqlite::Result<Vec<_>> = passages.by_ref().take(window.reach).collect();
            taken.map(|taken| (taken, passages.next().is_some()))
        };
        let (before, more_before) = side("part.rowid < ?2 ORDER BY part.rowid DESC")?;
        let (after, more_after) = side("part.rowid >= ?2 ORDER BY part.rowid")?;
        Ok(Page { passages: before.into_iter().rev().chain(after).collect(), more_before, more_after })
    })
}

/// The agent, such as `plan`, that its latest prompt was for.
pub fn last_agent(conversation: &Conversation) -> Option<String> {
    const LAST: &str = "SELECT data ->> 'agent' FROM message WHERE session_id = ?1 AND data ->> 'role' = 'user'
        ORDER BY time_created DESC LIMIT 1";
    query(&conversation.transcript, |database| database.query_row(LAST, [&conversation.id], |row| row.get(0))).ok()?
}

pub fn count_parts(conversation: &Conversation) -> Result<i64> {
    const COUNT: &str = "SELECT count(*) FROM part WHERE session_id = ?1";
    query(&conversation.transcript, |database| database.query_row(COUNT, [&conversation.id], |row| row.get(0)))
}

pub fn query<T>(path: &std::path::Path, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(|database| read(&database)).map_err(
        |error| {
            Failure::system(
                format!("cannot read {}: {error}", path.display()),
                "attach to see the conversation in its pane",
            )
        },
    )
}

fn entries(role: Option<&str>, part: &Value) -> Vec<Entry> {
    let state = &part["state"];
    match part["type"].as_str().unwrap_or_default() {
        "text" if part["synthetic"] == true => Vec::new(),
        "text" if role == Some("user") => vec![json::prompt_entry(&text(&part["text"]))],
        "text" => vec![Entry::new(Kind::Agent, &text(&part["text"]))],
        "tool" => vec![
            Entry::new(Kind::Tool, &json::headline(&text(&part["tool"]), &state["input"])),
            Entry::new(Kind::Output, &text(&state["output"])),
            Entry::new(Kind::Error, &text(&state["error"])),
        ],
        "compaction" => vec![Entry::new(Kind::Notice, "The conversation was compacted.")],
        _ => Vec::new(),
    }
}
