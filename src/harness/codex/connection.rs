//! pm's commands in codex's own form, and what connects the person's sessions.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::overrides::{self, Hook};
use crate::harness::Connecting;
use crate::model::connection::Addition;
use crate::model::workflow::Prose;
use crate::store::{connection, dirs};

/// codex has skills in place of commands, run as `$name`. The model is told of these only then.
pub fn command_files(Prose { name, description, text, .. }: &Prose) -> [(PathBuf, String); 2] {
    let text = text.replace("$ARGUMENTS", "(what the person wrote beside this skill's name)");
    [
        (
            format!("{name}/SKILL.md").into(),
            format!("---\nname: {}\ndescription: {}\n---\n\n{text}\n", json!(name), json!(description)),
        ),
        (format!("{name}/agents/openai.yaml").into(), "policy:\n  allow_implicit_invocation: false\n".into()),
    ]
}

pub fn additions(connecting: &Connecting) -> Vec<Addition> {
    let own = connecting.checkout.map_or_else(overrides::users_dir, |checkout| checkout.join(".codex"));
    let mut additions = connecting.guide_command().map_or_default(|guide| guardrails(&own, &guide, connecting.allowed));
    let approved: serde_json::Map<_, _> =
        connecting.tools(true).map(|tool| (tool.into(), json!({ "approval_mode": "approve" }))).collect();
    let variables =
        [&dirs::VARIABLES[..], &["PM_TMUX_SERVER", "TMUX_TMPDIR", "PM_AGENT_NAME", "PM_AGENT_WORKTREE"]].concat();
    let server = json!({ "command": connecting.pm, "args": connecting.server(), "env_vars": variables, "default_tools_approval_mode": "prompt", "tools": approved });
    additions.push(Addition::key(own.join("config.toml"), &["mcp_servers", "pm"], server));
    let commands = connecting.commands.iter().flat_map(command_files);
    additions.extend(commands.map(|(place, text)| Addition::whole(own.join("skills").join(place), text)));
    additions
}

fn guardrails(own: &Path, guide: &str, allowed: &[String]) -> Vec<Addition> {
    let (hooks, mut additions) = (own.join("hooks.json"), Vec::new());
    for hook in Hook::guides(guide) {
        let groups = connection::items(&hooks, &["hooks", hook.event]);
        let place = groups.iter().position(|group| *group == hook.group()).unwrap_or(groups.len());
        let (key, trust) = hook.trust(&hooks.to_string_lossy(), place);
        additions.push(Addition::item(&hooks, &["hooks", hook.event], hook.group()));
        // A project cannot vouch for its own hooks.
        additions.push(Addition::key(overrides::users_config_path(), &["hooks", "state", &key], trust));
    }
    // The sandbox cannot write to pm's state, so what needs no asking runs outside it.
    let rule = |command: &String| {
        let words: Vec<_> = ["pm"].into_iter().chain(command.split(' ')).collect();
        format!("prefix_rule(pattern={}, decision=\"allow\")\n", json!(words))
    };
    additions.push(Addition::whole(own.join("rules/pm.rules"), allowed.iter().map(rule).collect::<String>()));
    additions
}
