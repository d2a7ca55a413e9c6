//! Claude Code. Everything is injected by flags for one launch; its own config is only read.

mod dialog;
mod hook;
mod registry;
mod session;
mod settings;
mod transcript;
mod wake;

use std::path::PathBuf;
use std::process::Command;

use super::{Harness, Session, Site, lines};
use crate::model::Result;
use crate::model::agent::Conversation;
use crate::model::config::DEFAULT_HARNESS;
use crate::model::launch::Launch;
use crate::model::transcript::{Page, Window};
use crate::store::file;
use crate::sys::env;

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn name(&self) -> &'static str {
        DEFAULT_HARNESS
    }

    fn program<'a>(&self, _: &'a Launch) -> &'a str {
        "claude"
    }

    fn start(&self, site: Site) -> Result<(Command, Box<dyn Session>)> {
        let launch = site.launch;
        let inbound = settings::chosen_inbound(launch);
        let (settings, instructions) = (site.dir.join("settings.json"), site.dir.join("instructions.md"));
        file::write_json(&settings, &settings::for_launch(launch, inbound.is_none()))?;
        file::write(&instructions, &launch.instructions)?;

        let mut command = Command::new(self.program(launch));
        command.arg("--settings").arg(settings).arg("--append-system-prompt-file").arg(instructions);
        // A resumed conversation would otherwise keep the instructions that it began with.
        command.args(["--system-prompt-snapshot", "off"]);
        let resumed = launch.resume.as_ref().map(|conversation| &conversation.id);
        let optional = [
            ("--resume", resumed),
            ("--model", launch.model.as_ref()),
            ("--permission-mode", launch.permissions.as_ref()),
        ];
        for (flag, value) in optional {
            command.args(value.map(|value| format!("{flag}={value}")));
        }
        let takes_socket_messages = inbound.is_none_or(|choice| choice == settings::ACCEPT);
        Ok((command, Box::new(session::ClaudeSession::new(&site, takes_socket_messages))))
    }

    fn can_resume(&self, conversation: &Conversation) -> bool {
        // The file appears with the first turn.
        self.read(conversation, Window { around: None, reach: 1 }).is_ok_and(|page| !page.passages.is_empty())
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        lines::read(&conversation.transcript, window, transcript::entries)
    }

    fn asks_at_start(&self, screen: &str) -> Option<&'static str> {
        const SCREENS: [(&str, &str); 6] = [
            ("i trust this", "Claude Code asks whether you trust this folder"),
            ("login method", "Claude Code asks you to log in"),
            ("api key", "Claude Code asks whether to use your API key"),
            ("text style", "Claude Code is on its first-run screens"),
            ("enter to confirm", "Claude Code shows a question before it starts"),
            ("enter to continue", "Claude Code shows a question before it starts"),
        ];
        let screen = screen.to_lowercase();
        SCREENS.into_iter().find(|(sign, _)| screen.contains(sign)).map(|(_, asks)| asks)
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &[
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
        ]
    }
}

fn config_dir() -> PathBuf {
    env::var("CLAUDE_CONFIG_DIR").map_or_else(|| std::env::home_dir().unwrap_or_default().join(".claude"), Into::into)
}
