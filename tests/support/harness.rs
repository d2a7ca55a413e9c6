//! The real harnesses, set up to talk to the scripted model and to nothing else.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Model, Sandbox};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harness {
    Claude,
    Codex,
    Opencode,
}

impl Harness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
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
        let name = self.name().trim_end_matches("-code");
        Path::new(env!("CARGO_MANIFEST_DIR")).join("target/harnesses/node_modules/.bin").join(name)
    }

    /// The file in which the user configures it.
    pub fn config_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/config.toml",
            Self::Opencode => ".config/opencode/opencode.json",
        }
    }

    pub fn set_up(self, sandbox: &mut Sandbox, model: &Model) {
        let env = match self {
            Self::Claude => claude(sandbox, model),
            Self::Codex => codex(sandbox, model),
            Self::Opencode => opencode(sandbox, model),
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

fn codex(sandbox: &Sandbox, model: &Model) -> Vec<(&'static str, String)> {
    let config = format!(
        "model = 'gpt-6.2-sol'
model_provider = 'mock'
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.daemon_updates = false
features.in_app_updates = false
# On a first run the TUI writes this itself, which would look like a change by pm.
tui.screen_reader_detection_done = true
# Everything here is in the temporary directory, which a sandbox may otherwise write to.
sandbox_workspace_write = {{ exclude_slash_tmp = true, exclude_tmpdir_env_var = true }}

[model_providers.mock]
name = 'mock'
base_url = '{}/v1'
wire_api = 'responses'
env_key = 'MOCK_KEY'
request_max_retries = 0
stream_max_retries = 0
",
        model.url()
    );
    sandbox.write(Harness::Codex.config_file(), &config);
    sandbox.install(&which::which("node").expect("codex starts through node"));
    vec![("MOCK_KEY", "dummy".into())]
}

fn opencode(sandbox: &Sandbox, model: &Model) -> Vec<(&'static str, String)> {
    let options = json!({ "baseURL": format!("{}/v1", model.url()), "apiKey": "dummy" });
    let config = json!({
        "$schema": "https://opencode.ai/config.json",
        "share": "disabled",
        "enabled_providers": ["mock"],
        "model": "mock/m1",
        "provider": { "mock": { "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "m1": {}, "m2": {} } } },
        "permission": { "bash": { "*": "ask", "git *": "allow", "cat *": "allow", "rm *": "deny" } },
    });
    sandbox.write(Harness::Opencode.config_file(), &config.to_string());
    let switches = [
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
        "OPENCODE_EXPERIMENTAL_PLAN_MODE",
        "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS",
        "npm_config_offline",
    ];
    // It lives for seconds here, in which its engine's optimiser and collector threads cost a fifth of its time.
    let engine = [
        ("BUN_JSC_useFTLJIT", "0"),
        ("BUN_JSC_useConcurrentGC", "0"),
        ("BUN_JSC_numberOfGCMarkers", "1"),
        ("BUN_JSC_thresholdForJITAfterWarmUp", "3000"),
        ("BUN_JSC_thresholdForOptimizeAfterWarmUp", "20000"),
    ];
    // Going through its built-in list of every vendor's models takes over half of its start.
    sandbox.write("../models.json", "{}");
    let models = ("OPENCODE_MODELS_PATH", sandbox.path("../models.json").display().to_string());
    let fixed = switches.map(|name| (name, "true")).into_iter().chain(engine);
    fixed.map(|(name, value)| (name, value.into())).chain([models]).collect()
}
