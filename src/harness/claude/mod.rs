//! Claude Code. Everything is injected by flags for one launch; its own config is only read.

mod connection;
mod cost;
mod dialog;
mod hook;
mod pane;
mod registry;
mod session;
mod settings;
mod transcript;
mod wake;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub(super) use self::wake::is_from_a_person;
use super::{Access, Connecting, Errand, Facts, Harness, Reach, Session, Site, access, lines};
use crate::model::Result;
use crate::model::agent::Conversation;
use crate::model::config::DEFAULT_HARNESS;
use crate::model::connection::Addition;
use crate::model::cost::{Cursors, Spend};
use crate::model::launch::Launch;
use crate::model::transcript::{Page, Window};
use crate::store::file;
use crate::sys::env;

const SNAPSHOT_FLAG: &str = "--system-prompt-snapshot";

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn facts(&self) -> Facts {
        Facts {
            name: DEFAULT_HARNESS,
            program: "claude",
            tested_version: "2.1.361",
            session_variables: &[
                "AI_AGENT",
                "CLAUDECODE",
                "CLAUDE_CODE_CHILD_NOTES_DIR",
                "CLAUDE_CODE_CHILD_SESSION",
                "CLAUDE_CODE_ENTRYPOINT",
                "CLAUDE_CODE_EXECPATH",
                "CLAUDE_CODE_MESSAGING_TOKEN",
                "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
                "CLAUDE_CODE_SESSION_ATTENDED",
                "CLAUDE_CODE_SESSION_ID",
                "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
                "CLAUDE_EFFORT",
                "CLAUDE_ENV_FILE",
                "CLAUDE_PROJECT_DIR",
                hook::PID_VARIABLE,
                hook::SOCKET_VARIABLE,
            ],
            identity_variables: &["CLAUDE_CODE_SESSION_ID"],
            start_screens: &[
                ("i trust this", "asks whether you trust this folder"),
                ("login method", "asks you to log in"),
                ("api key", "asks whether to use your API key"),
                ("text style", "is on its first-run screens"),
                ("enter to confirm", "asks something before it starts"),
                ("enter to continue", "asks something before it starts"),
            ],
            modes: vec!["manual", "acceptEdits", "plan", "auto"],
            ..Facts::default()
        }
    }

    fn access(&self, checkout: &Path) -> Access {
        let status = access::ask(self.facts().program, &["auth", "status"]);
        let status = status.and_then(|output| serde_json::from_slice::<Value>(&output.stdout).ok());
        let state: Value = file::read_json(&state_file()).ok().flatten().unwrap_or_default();
        Access {
            logged_in: status.and_then(|status| status["loggedIn"].as_bool()),
            login: Some("claude auth login"),
            trusted: Some(state["projects"][&*checkout.to_string_lossy()]["hasTrustDialogAccepted"] == true),
        }
    }

    fn vet(&self, launch: &Launch) -> Result<Option<String>> {
        settings::check_hooks_are_on(launch).map(|()| None)
    }

    fn start(&self, site: &Site) -> Result<(Command, Box<dyn Session>)> {
        let launch = site.launch;
        let inbound = settings::chosen_inbound(launch);
        let (settings, plugin) = (site.dir.join("settings.json"), site.dir.join("plugin"));
        file::write_json(&settings, &settings::for_launch(site, inbound.is_none()))?;
        file::write_json(&plugin.join(".claude-plugin/plugin.json"), &json!({ "name": "pm" }))?;
        site.lay_out_skills(&plugin.join("skills"))?;
        site.lay_out("plugin/commands", launch.commands.iter().map(connection::plugin_command_file))?;

        let mut command = site.command();
        let servers = json!({ "mcpServers": { "pm": { "command": launch.pm, "args": ["mcp"] } } });
        command.args(launch.has_tools.then(|| format!("--mcp-config={servers}")));
        command.arg("--settings").arg(settings).arg("--plugin-dir").arg(plugin);
        command.arg("--append-system-prompt-file").arg(site.write_instructions()?);
        // A resumed conversation would otherwise keep the instructions that it began with.
        if launch.resume.is_some() && has_flag(site, SNAPSHOT_FLAG) {
            command.args([SNAPSHOT_FLAG, "off"]);
        }
        command.args(launch.fork.then_some("--fork-session"));
        let resumed = launch.resume.as_ref().map(|conversation| &conversation.id);
        for (flag, value) in
            [("resume", resumed), ("model", launch.model.as_ref()), ("permission-mode", launch.permissions.as_ref())]
        {
            command.args(value.map(|value| format!("--{flag}={value}")));
        }
        let takes_socket_messages = inbound.is_none_or(|choice| choice == settings::ACCEPT);
        Ok((command, Box::new(session::ClaudeSession::new(site, takes_socket_messages))))
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        lines::read(conversation, window, transcript::entries)
    }

    fn input_is_empty(&self, screen: &str) -> bool {
        pane::input_is_empty(screen)
    }

    fn connection(&self, connecting: &Connecting) -> Vec<Addition> {
        connection::additions(connecting)
    }

    fn session_of_call(&self, _meta: &Value) -> Option<String> {
        connection::session_of_parent()
    }

    fn spends(&self, conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
        cost::spends(conversation, cursors)
    }

    fn run_errand(&self, errand: &mut Errand) -> Result<String> {
        let mut command = errand.command(self);
        command.args(["--print", "--output-format=json", "--no-session-persistence", "--strict-mcp-config"]);
        match &errand.reach {
            Reach::Reads => command.args(["--tools=Read,Glob,Grep", "--permission-mode=dontAsk"]),
            Reach::Edits(mode) => {
                // In these, each edit would wait for someone.
                let mode = mode.as_deref().filter(|mode| !["manual", "default"].contains(mode));
                command.arg(format!("--permission-mode={}", mode.unwrap_or("acceptEdits")))
            }
        };
        command.args(errand.schema.as_ref().map(|schema| format!("--json-schema={schema}")));
        let result: Value = errand.run(&mut command)?.pop().unwrap_or_default();
        errand.spent = cost::usage(&result);
        match (&result["structured_output"], result["result"].as_str()) {
            (_, said) if result["is_error"] != false => Err(errand.failed(said.unwrap_or("it gave no result"))),
            (Value::Null, said) => Ok(said.unwrap_or_default().into()),
            (structured, _) => Ok(structured.to_string()),
        }
    }
}

/// An older version exits on a flag that it does not know.
fn has_flag(site: &Site, flag: &str) -> bool {
    let help = site.command().arg("--help").stdin(Stdio::null()).output();
    help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains(flag))
}

fn config_dir() -> PathBuf {
    env::var("CLAUDE_CONFIG_DIR").map_or_else(|| std::env::home_dir().unwrap_or_default().join(".claude"), Into::into)
}

/// Where it keeps what is trusted, and the servers of every project.
fn state_file() -> PathBuf {
    env::var("CLAUDE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(std::env::home_dir)
        .unwrap_or_default()
        .join(".claude.json")
}
