//! The `--settings` file, which Claude Code merges with the user's own.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::hook::{self, PID_VARIABLE, SOCKET_VARIABLE};
use super::wake;
use crate::harness::{Site, guidance};
use crate::model::launch::Launch;
use crate::model::{Failure, Result};
use crate::store::file;

const INBOUND: &str = "crossSessionInbound";
const NO_HOOKS: &str = "disableAllHooks";
pub const ACCEPT: &str = "accept";

/// Hooks that wait for a person or for mail get this instead of ten minutes.
const A_WEEK_IN_SECONDS: u32 = 7 * 24 * 60 * 60;

/// Without the last, Esc in a woken turn would leave no waiter.
const ARMING_EVENTS: [&str; 4] = ["SessionStart", "Stop", "StopFailure", "UserPromptSubmit"];

pub fn for_launch(site: &Site, accept_inbound: bool) -> Value {
    let (launch, command) = (site.launch, |args: &[&str]| site.hook_command(args));
    let observer = json!({
        "type": "command",
        "command": command(&["--env", PID_VARIABLE, "--env", SOCKET_VARIABLE, "--omit", "tool_response", "--omit", "tool_calls"]),
        "timeout": A_WEEK_IN_SECONDS,
    });
    let waiter = json!({
        "type": "command",
        "command": command(&["--tag", wake::WAITER_TAG]),
        "timeout": A_WEEK_IN_SECONDS,
        "asyncRewake": true,
        "rewakeMessage": "Mail from pm:",
        "rewakeSummary": "pm: new mail",
    });
    let mut hooks = Map::new();
    for event in hook::EVENTS {
        let handlers: Vec<_> =
            [&observer].into_iter().chain(ARMING_EVENTS.contains(&event).then_some(&waiter)).collect();
        hooks.insert(event.into(), json!([{ "matcher": "", "hooks": handlers }]));
    }
    for (event, group) in guide_hooks(&site.guide_command()) {
        hooks
            .entry(event)
            .or_insert(json!([]))
            .as_array_mut()
            .into_iter()
            .for_each(|groups| groups.push(group.clone()));
    }
    let allowed: Vec<_> = command_rules(&launch.allowed).chain(launch.has_tools.then(|| "mcp__pm".into())).collect();
    let mut settings = json!({
        "hooks": hooks,
        "permissions": { "allow": allowed, "additionalDirectories": launch.shared_dirs },
    });
    if accept_inbound {
        settings[INBOUND] = ACCEPT.into();
    }
    settings
}

/// Each event at which pm guides a conversation, with the group that runs `command` for it.
pub fn guide_hooks(command: &str) -> [(&'static str, Value); 4] {
    const EDITS: &str = "Edit|Write|MultiEdit|NotebookEdit";
    let group = |tools: &str| json!({ "matcher": tools, "hooks": [{ "type": "command", "command": command, "timeout": guidance::TIMEOUT_SECONDS }] });
    [
        (guidance::START, group("")),
        (guidance::PROMPT, group("")),
        (guidance::BEFORE_TOOL, group(EDITS)),
        (guidance::AFTER_TOOL, group(&format!("{EDITS}|Read|Grep|Bash"))),
    ]
}

pub fn command_rules(allowed: &[String]) -> impl Iterator<Item = String> {
    allowed.iter().map(|command| format!("Bash(pm {command}:*)"))
}

/// What the user chose to do with messages from other sessions. A launch must not override it.
pub fn chosen_inbound(launch: &Launch) -> Option<String> {
    chosen(launch, INBOUND)?.1.as_str().map(Into::into)
}

/// Without hooks pm would hear nothing of the agent, and turning them on would run the user's own too.
pub fn check_hooks_are_on(launch: &Launch) -> Result<()> {
    let Some((path, Value::Bool(true))) = chosen(launch, NO_HOOKS) else { return Ok(()) };
    Err(Failure::conflict(
        format!("{} sets {NO_HOOKS}, and pm follows Claude Code through hooks", path.display()),
        "remove that setting, or choose another harness under [agents.harness] in config.toml",
    ))
}

/// The user's value for a setting, and the file that has it.
fn chosen(launch: &Launch, key: &str) -> Option<(PathBuf, Value)> {
    let project = launch.worktree.join(".claude");
    let files =
        [project.join("settings.local.json"), project.join("settings.json"), super::config_dir().join("settings.json")];
    files.into_iter().find_map(|path| {
        let mut settings: Map<String, Value> = file::read_json(&path).ok()??;
        settings.remove(key).map(|value| (path, value))
    })
}
