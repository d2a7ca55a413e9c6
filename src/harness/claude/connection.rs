//! pm's commands and tools in Claude Code's own form, and what connects the person's sessions.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::settings;
use crate::harness::Connecting;
use crate::model::connection::Addition;
use crate::model::workflow::Prose;
use crate::store::file;

/// Only the person runs them, so the model is not told of them.
fn command_file(Prose { name, description, argument_hint, text, .. }: &Prose) -> (PathBuf, String) {
    let hint = argument_hint.as_ref().map_or_default(|hint| format!("argument-hint: {}\n", json!(hint)));
    let front_matter = format!("description: {}\n{hint}disable-model-invocation: true", json!(description));
    (format!("{name}.md").into(), format!("---\n{front_matter}\n---\n\n{text}\n"))
}

/// A plugin's commands get its name in front, so `pm-status` is `/pm:status` there.
pub fn plugin_command_file(command: &Prose) -> (PathBuf, String) {
    command_file(&Prose { name: command.name.trim_start_matches("pm-").into(), ..command.clone() })
}

pub fn additions(connecting: &Connecting) -> Vec<Addition> {
    let (own, settings, servers) = match connecting.checkout {
        Some(checkout) => (checkout.join(".claude"), "settings.local.json", checkout.join(".mcp.json")),
        None => (super::config_dir(), "settings.json", super::state_file()),
    };
    let (settings, mut additions) = (own.join(settings), Vec::new());
    let allow = |rule: String| Addition::item(&settings, &["permissions", "allow"], rule.into());
    if let Some(guide) = connecting.guide_command() {
        let hooks = settings::guide_hooks(&guide);
        additions.extend(hooks.map(|(event, group)| Addition::item(&settings, &["hooks", event], group)));
        additions.push(Addition::item(&settings, &["enabledMcpjsonServers"], "pm".into()));
        additions.extend(settings::command_rules(connecting.allowed).map(allow));
    }
    let server = json!({ "command": connecting.pm, "args": connecting.server() });
    additions.push(Addition::key(servers, &["mcpServers", "pm"], server));
    additions.extend(connecting.tools(true).map(|tool| allow(format!("mcp__pm__{tool}"))));
    let commands = connecting.commands.iter().map(command_file);
    additions.extend(commands.map(|(name, text)| Addition::whole(own.join("commands").join(name), text)));
    additions
}

/// A server outlives `/clear`, so its session is looked up in its parent's record at each call.
pub fn session_of_parent() -> Option<String> {
    let record = super::config_dir().join(format!("sessions/{}.json", std::os::unix::process::parent_id()));
    file::read_json::<Value>(&record).ok()??["sessionId"].as_str().map(Into::into)
}
