//! The `-c` flags that carry a launch. codex's own config is read, to add to it, and never written.

use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::git::Git;
use crate::harness::Site;
use crate::model::Result;
use crate::store::file;
use crate::sys::env;

const HOOK_TIMEOUT_SECONDS: i64 = 3;

/// A hook event, as config spells it and as its trust is keyed.
pub type HookEvent = (&'static str, &'static str);
pub const BEFORE_TOOL: HookEvent = ("PreToolUse", "pre_tool_use");

pub fn flags(site: &Site, hooks: &[HookEvent]) -> Result<Vec<String>> {
    let (launch, own) = (site.launch, users_config());
    let mut settings = vec![
        ("developer_instructions".to_owned(), instructions(site).into()),
        ("sandbox_workspace_write.writable_roots".into(), writable_roots(site)?.into()),
        // A login shell would otherwise put the system's path in front of this pm.
        ("shell_environment_policy.set.PATH".into(), env::var("PATH").unwrap_or_default().into()),
        ("features.omit_skill_descriptions".into(), false.into()),
    ];
    settings.extend(launch.model.clone().map(|model| ("model".into(), model.into())));
    settings.extend(launch.permissions.clone().map(|mode| ("sandbox_mode".into(), mode.into())));

    // Left unsaid, codex would write the same into the user's config when the thread starts.
    let checkout = launch.off_limits.as_ref().unwrap_or(&launch.worktree).to_string_lossy();
    if own.get("projects").and_then(|projects| projects.get(&*checkout)).is_none() {
        settings.push(("projects".into(), table(&checkout, table("trust_level", "trusted".into()))));
    }

    let (command, mut trusted) = (site.hook_command(&[]), Table::new());
    for (event, key) in hooks {
        let handler = toml::toml! { type = "command" command = (command.as_str()) timeout = (HOOK_TIMEOUT_SECONDS) };
        settings.push((format!("hooks.{event}"), vec![table("hooks", vec![handler].into())].into()));
        trusted.insert(
            format!("/<session-flags>/config.toml:{key}:0:0"),
            table("trusted_hash", hook_hash(key, &command).into()),
        );
    }
    settings.push(("hooks.state".into(), trusted.into()));
    Ok(settings.into_iter().flat_map(|(key, value): (_, Value)| ["-c".into(), format!("{key}={value}")]).collect())
}

/// The user's own developer instructions, which the flag would replace, and then pm's.
pub fn instructions(site: &Site) -> String {
    let own = users_config();
    let own = own.get("developer_instructions").and_then(Value::as_str);
    own.into_iter().chain([&*site.launch.instructions]).collect::<Vec<_>>().join("\n\n")
}

pub fn hooks_are_off() -> bool {
    users_config().get("features").and_then(|features| features.get("hooks")?.as_bool()) == Some(false)
}

/// What a sandboxed command may write besides the worktree.
pub fn writable_roots(site: &Site) -> Result<Vec<String>> {
    let config = users_config();
    let own = config.get("sandbox_workspace_write").and_then(|sandbox| sandbox.get("writable_roots")?.as_array());
    let own = own.into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from);
    let needed = [Git::at(&site.launch.worktree).commit_dirs()?, site.launch.shared_dirs.clone()].concat();
    Ok(own.chain(needed).chain(site.hatch.map(Into::into)).map(|dir| dir.to_string_lossy().into()).collect())
}

/// Trusts exactly pm's own hook, for this launch. The keys must be sorted.
fn hook_hash(event: &str, command: &str) -> String {
    let handler = json!({ "async": false, "command": command, "timeout": HOOK_TIMEOUT_SECONDS, "type": "command" });
    format!("sha256:{}", hex::encode(Sha256::digest(json!({ "event_name": event, "hooks": [handler] }).to_string())))
}

/// If it does not parse, codex says so itself.
fn users_config() -> Table {
    let home =
        env::var("CODEX_HOME").map_or_else(|| std::env::home_dir().unwrap_or_default().join(".codex"), Into::into);
    file::read_toml(&home.join("config.toml")).ok().flatten().unwrap_or_default()
}

fn table(key: &str, value: Value) -> Value {
    Table::from_iter([(key.into(), value)]).into()
}
