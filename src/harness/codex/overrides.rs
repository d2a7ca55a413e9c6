//! The `-c` flags that carry a launch. codex's own config is read, to add to it, and never written.

use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::git::Git;
use crate::harness::{Site, guidance, json};
use crate::model::{IoContext, Result};
use crate::store::file;
use crate::sys::env;

const GUIDED: [&str; 4] = [guidance::START, guidance::PROMPT, guidance::BEFORE_TOOL, guidance::AFTER_TOOL];
const OBSERVER_TIMEOUT_SECONDS: u32 = 3;

/// One of pm's hooks.
pub struct Hook {
    pub event: &'static str,
    command: String,
    timeout: u32,
}

impl Hook {
    pub fn guides(command: &str) -> [Self; 4] {
        GUIDED.map(|event| Self { event, command: command.into(), timeout: guidance::TIMEOUT_SECONDS })
    }

    /// As config has it.
    pub fn group(&self) -> serde_json::Value {
        json!({ "hooks": [{ "type": "command", "command": self.command, "timeout": self.timeout }] })
    }

    /// The key and the value that trust exactly this hook, as the group at `place` of its event in `source`.
    pub fn trust(&self, source: &str, place: usize) -> (String, serde_json::Value) {
        let words =
            self.event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        let event: String = words.skip(1).collect();
        // The keys must be sorted.
        let handler = json!({ "async": false, "command": self.command, "timeout": self.timeout, "type": "command" });
        let hash = Sha256::digest(json!({ "event_name": event, "hooks": [handler] }).to_string());
        (format!("{source}:{event}:{place}:0"), json!({ "trusted_hash": format!("sha256:{}", hex::encode(hash)) }))
    }
}

/// `observed` are the events that the runner has to hear of through hooks.
pub fn flags(site: &Site, observed: &[&'static str]) -> Result<Vec<String>> {
    let launch = site.launch;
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
    let checkout = launch.off_limits.as_ref().unwrap_or(&launch.worktree);
    if users_config().get("projects").and_then(|projects| projects.get(&*checkout.to_string_lossy())).is_none() {
        settings.push(trust(checkout, "trusted"));
    }

    let observer = |&event| Hook { event, command: site.hook_command(&[]), timeout: OBSERVER_TIMEOUT_SECONDS };
    let mut more = json!({ "hooks.state": {} });
    for hook in observed.iter().map(observer).chain(Hook::guides(&site.guide_command())) {
        let mut groups: Vec<_> = json::items(&more[format!("hooks.{}", hook.event)]).cloned().collect();
        let (key, trust) = hook.trust("/<session-flags>/config.toml", groups.len());
        groups.push(hook.group());
        more["hooks.state"][key] = trust;
        more[format!("hooks.{}", hook.event)] = groups.into();
    }
    if launch.has_tools {
        // A server gets only the variables that are named, and whatever pm starts should have the agent's.
        let variables: Vec<_> = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
        more["mcp_servers.pm"] = json!({ "command": launch.pm, "args": ["mcp"], "env_vars": variables, "default_tools_approval_mode": "approve" });
    }
    settings.extend(Table::try_from(more).map_err(std::io::Error::other).cannot("write codex's settings")?);
    Ok(settings.into_iter().flat_map(flag).collect())
}

pub fn flag((key, value): (String, Value)) -> [String; 2] {
    ["-c".into(), format!("{key}={value}")]
}

pub fn trust(dir: &std::path::Path, level: &str) -> (String, Value) {
    ("projects".into(), table(&dir.to_string_lossy(), table("trust_level", level.into())))
}

/// The user's own developer instructions, which the flag would replace, and then pm's.
pub fn instructions(site: &Site) -> String {
    let own = users_config();
    let own = own.get("developer_instructions").and_then(Value::as_str);
    own.into_iter().chain([&*site.launch.instructions]).collect::<Vec<_>>().join("\n\n")
}

/// Whether the user's own provider has the key that it needs. None if codex's login is what counts.
pub fn has_providers_key() -> Option<bool> {
    let config = users_config();
    let provider = config.get("model_providers")?.get(config.get("model_provider")?.as_str()?)?;
    let takes_login = provider.get("requires_openai_auth").and_then(Value::as_bool) == Some(true);
    (!takes_login).then(|| provider.get("env_key").and_then(Value::as_str).is_none_or(|name| env::var(name).is_some()))
}

pub fn is_distrusted(checkout: &std::path::Path) -> bool {
    let config = users_config();
    let project = config.get("projects").and_then(|projects| projects.get(&*checkout.to_string_lossy()));
    project.and_then(|project| project.get("trust_level")?.as_str()) == Some("untrusted")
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

/// If it does not parse, codex says so itself.
fn users_config() -> Table {
    file::read_toml(&users_config_path()).ok().flatten().unwrap_or_default()
}

pub fn users_config_path() -> PathBuf {
    users_dir().join("config.toml")
}

pub fn users_dir() -> PathBuf {
    env::var("CODEX_HOME").map_or_else(|| std::env::home_dir().unwrap_or_default().join(".codex"), Into::into)
}

fn table(key: &str, value: Value) -> Value {
    Table::from_iter([(key.into(), value)]).into()
}
