//! Starting, resuming or forking the thread that an agent's TUI will show.

use serde_json::{Value, json};

use super::client::Client;
use super::{connection, overrides};
use crate::harness::{Site, json};
use crate::model::agent::Conversation;
use crate::model::{Result, text};
use crate::store::file;

/// Returns the server's description of the thread and its settings.
pub fn open(site: &Site, client: &mut Client) -> Result<Value> {
    let (launch, instructions) = (site.launch, overrides::instructions(site));
    let commands = site.lay_out("commands", launch.commands.iter().flat_map(connection::command_files))?;
    client.call(
        "skills/extraRoots/set",
        json!({ "extraRoots": [site.lay_out_skills(&site.dir.join("skills"))?, &commands] }),
    )?;
    let mut params = json!({ "cwd": launch.worktree, "developerInstructions": instructions });
    let method = match &launch.resume {
        None => "thread/start",
        Some(earlier) => {
            // A saved thread would keep the model and the sandbox that it had.
            let config = client.call("config/read", json!({ "cwd": launch.worktree }))?["config"].take();
            params["model"] = config["model"].clone();
            params["sandbox"] = config["sandbox_mode"].as_str().unwrap_or("workspace-write").into();
            params["approvalPolicy"] = config["approval_policy"].clone();
            (params["threadId"], params["excludeTurns"]) = (earlier.id.as_str().into(), true.into());
            if launch.fork { "thread/fork" } else { "thread/resume" }
        }
    };
    let opened = client.call(method, params)?;
    let id = &opened["thread"]["id"];
    // Until it has a name or a turn, the TUI cannot resume it.
    client.call("thread/name/set", json!({ "threadId": id, "name": launch.agent.to_string() }))?;

    // New instructions reach an old thread only at its next compaction, so they are also said in it.
    let (given, digest) = (site.dir.join("instructions.digest"), text::digest(&instructions));
    if launch.resume.is_some() && file::read(&given)?.as_ref() != Some(&digest) {
        let text = format!("These instructions replace your earlier ones from pm.\n\n{instructions}");
        let item =
            json!({ "type": "message", "role": "developer", "content": [{ "type": "input_text", "text": text }] });
        client.call("thread/inject_items", json!({ "threadId": id, "items": [item] }))?;
    }
    file::write(&given, &digest).map(|()| opened)
}

pub fn conversation(thread: &Value) -> Conversation {
    Conversation::new(json::text(&thread["id"]), json::text(&thread["path"]))
}

/// Whether a new thread is one that the person began, and not a subagent's or a side request's.
pub fn is_the_persons(thread: &Value) -> bool {
    thread["ephemeral"] != true && thread["parentThreadId"].is_null() && thread["source"].get("subAgent").is_none()
}

/// Each sandbox mode, as config names it and as the protocol does.
pub const MODES: [(&str, &str); 3] =
    [("read-only", "readOnly"), ("workspace-write", "workspaceWrite"), ("danger-full-access", "dangerFullAccess")];
