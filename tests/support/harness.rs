//! The real harnesses, set up to talk to the scripted model and to nothing else.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Model, Sandbox};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harness {
    Claude,
}

impl Harness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude-code",
        }
    }

    /// A sandbox in which every agent runs on this harness, which trusts `app`.
    pub fn sandbox(self) -> (Sandbox, Model) {
        let (mut sandbox, model) = (Sandbox::new(), Model::start());
        self.set_up(&mut sandbox, &model);
        // Claude Code's default mode needs a check that only the real API offers.
        let mode = if self == Self::Claude { "manual" } else { "" };
        sandbox.write(
            ".config/pm/config.toml",
            &format!("[agents]\nharness.'*' = '{}'\npermissions.'*' = '{mode}'\n", self.name()),
        );
        (sandbox, model)
    }

    pub fn program(self) -> PathBuf {
        let name = match self {
            Self::Claude => "claude",
        };
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/harnesses/node_modules/.bin").join(name)
    }

    pub fn set_up(self, sandbox: &mut Sandbox, model: &Model) {
        let env = match self {
            Self::Claude => claude(sandbox, model),
        };
        let program = self.program();
        assert!(program.exists(), "{} is missing; tests/run installs it", program.display());
        sandbox.install(&program);
        sandbox.env.extend(env.into_iter().map(|(name, value)| (name.into(), value)));
    }
}

fn claude(sandbox: &Sandbox, model: &Model) -> Vec<(&'static str, String)> {
    let trusted = json!({ sandbox.path("app").display().to_string(): { "hasTrustDialogAccepted": true } });
    sandbox.write(".claude.json", &json!({ "hasCompletedOnboarding": true, "projects": trusted }).to_string());
    sandbox
        .write(".claude/settings.json", r#"{ "permissions": { "allow": ["Bash(git:*)", "Bash(cat:*)", "Write"] } }"#);
    let switches = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"];
    let api = [
        ("ANTHROPIC_BASE_URL", model.url()),
        ("ANTHROPIC_AUTH_TOKEN", "dummy".into()),
        ("CLAUDE_CODE_MAX_RETRIES", "0".into()),
    ];
    api.into_iter().chain(switches.map(|name| (name, "1".into()))).collect()
}
