//! codex. Each agent has a private app-server, with the TUI in its pane as one client and pm as
//! another. Where that fails, pm falls back to a plain TUI, hooks and `codex queue`.

mod client;
mod connection;
mod cost;
mod dialog;
mod overrides;
mod plain;
mod session;
mod thread;
mod transcript;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::{Access, Connecting, Errand, Facts, Harness, Reach, Session, Site, access, json, lines};
use crate::model::agent::Conversation;
use crate::model::connection::Addition;
use crate::model::cost::{Cursors, Spend};
use crate::model::launch::Launch;
use crate::model::transcript::{Page, Window};
use crate::model::{IoContext, Result};

pub struct Codex;

impl Harness for Codex {
    fn facts(&self) -> Facts {
        Facts {
            name: "codex",
            program: "codex",
            tested_version: "0.183.0",
            session_variables: &[
                "CODEX_CI",
                "CODEX_SANDBOX",
                "CODEX_SANDBOX_NETWORK_DISABLED",
                "CODEX_SESSION_ID",
                "CODEX_THREAD_ID",
            ],
            identity_variables: &["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
            start_screens: &[
                ("sign in with", "asks you to log in"),
                ("trust this", "asks whether you trust this folder"),
                ("hooks need review", "asks whether you trust its hooks"),
            ],
            modes: thread::MODES.map(|(name, _)| name).into(),
            has_mode_for_each_turn: true,
            prompt_sign: None,
            is_sandboxed: true,
        }
    }

    fn access(&self, checkout: &Path) -> Access {
        let has_account = || Some(access::ask(self.facts().program, &["login", "status"])?.status.success());
        let own_key = overrides::has_providers_key();
        Access {
            logged_in: own_key.or_else(has_account),
            login: own_key.is_none().then_some("codex login"),
            // pm trusts it and its own hooks for one launch, unless the user has said otherwise.
            trusted: Some(!overrides::is_distrusted(checkout)),
        }
    }

    fn vet(&self, _launch: &Launch) -> Result<Option<String>> {
        let note = "codex's config turns hooks off, so it has no guardrails, and only its sandbox keeps it out of main";
        Ok(overrides::hooks_are_off().then(|| note.into()))
    }

    fn start(&self, site: &Site) -> Result<(Command, Box<dyn Session>)> {
        let Some(client) = client::Client::start(site)? else { return plain::start(site) };
        let session = session::CodexSession::open(site, client)?;
        let mut tui = site.command();
        tui.args(["resume", "--remote", &session.address(), session.thread_id()]);
        Ok((tui, Box::new(session)))
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        lines::read_parts(&transcript::lineage(&conversation.transcript), window, transcript::entries)
    }

    /// A thread with a name can be resumed before its first turn.
    fn can_resume(&self, conversation: &Conversation) -> bool {
        conversation.transcript.is_file()
    }

    fn input_is_empty(&self, screen: &str) -> bool {
        super::ruled_box(screen) == ["›"]
    }

    fn connection(&self, connecting: &Connecting) -> Vec<Addition> {
        connection::additions(connecting)
    }

    fn session_of_call(&self, meta: &serde_json::Value) -> Option<String> {
        meta["x-codex-turn-metadata"]["session_id"].as_str().or(meta["threadId"].as_str()).map(Into::into)
    }

    fn spends(&self, conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
        cost::spends(conversation, cursors)
    }

    fn run_errand(&self, errand: &mut Errand) -> Result<String> {
        let mut command = errand.command(self);
        let sandbox = match &errand.reach {
            Reach::Reads => "read-only",
            Reach::Edits(mode) => mode.as_deref().unwrap_or("workspace-write"),
        };
        command.args(["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", sandbox]);
        if matches!(errand.reach, Reach::Edits(_)) {
            // An agent made that commit, and a trusted project's config can run commands outside the sandbox.
            command.args(overrides::flag(overrides::trust(&errand.dir, "untrusted")));
        }
        command.args(["-c", "approval_policy=\"never\""]);
        let mut schema_file = tempfile::NamedTempFile::new().cannot("write the schema")?;
        if let Some(schema) = &errand.schema {
            write!(schema_file, "{schema}").cannot("write the schema")?;
            command.arg("--output-schema").arg(schema_file.path());
        }
        let events = errand.run(&mut command)?;
        errand.spent = events.iter().map(cost::usage).sum();
        match events.last() {
            Some(last) if last["type"] == "turn.completed" => {
                let said = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
                Ok(said.map_or_default(|event| json::text(&event["item"]["text"])))
            }
            last => Err(errand
                .failed(last.and_then(|last| last["error"]["message"].as_str()).unwrap_or("its turn did not end"))),
        }
    }
}
