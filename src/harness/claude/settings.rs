//! The `--settings` file, which Claude Code merges with the user's own.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::hook::{self, PID_VARIABLE, SOCKET_VARIABLE};
use super::wake;
use crate::harness::Site;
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
    let handlers = |event: &str| {
        let handlers: Vec<_> =
            [&observer].into_iter().chain(ARMING_EVENTS.contains(&event).then_some(&waiter)).collect();
        let tools = if event == "PreToolUse" { "Edit|Write|MultiEdit|NotebookEdit" } else { "" };
        (event.to_owned(), json!([{ "matcher": tools, "hooks": handlers }]))
    };
    let allowed: Vec<_> = launch.allowed.iter().map(|command| format!("Bash(pm {command}:*)")).collect();
    let mut settings = json!({
        "hooks": hook::EVENTS.into_iter().map(handlers).collect::<Map<_, _>>(),
        "permissions": { "allow": allowed, "additionalDirectories": launch.shared_dirs },
    });
    if accept_inbound {
        settings[INBOUND] = ACCEPT.into();
    }
    settings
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
