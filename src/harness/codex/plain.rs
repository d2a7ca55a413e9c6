//! The fallback for a codex whose app-server pm cannot use: a plain TUI, observed through hooks and
//! woken through `codex queue`. That takes seconds, and dialogs are answered in the pane.

use std::process::Command;
use std::time::Duration;

use super::overrides;
use crate::harness::json::{self, text};
use crate::harness::{Input, Session, Site, Woken};
use crate::model::agent::{Conversation, Pane};
use crate::model::evidence::{Activity, Observation, Outcome};
use crate::model::waker::NOTICE_PREFIX;
use crate::model::{Failure, IoContext, Result};
use crate::sys::process;
use crate::tmux::Tmux;

const QUEUED_WITHIN: Duration = Duration::from_secs(20);

const HOOKS: [&str; 6] = ["PreToolUse", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "Interrupt"];

struct PlainSession {
    pane: Pane,
    thread: String,
}

pub fn start(site: &Site) -> Result<(Command, Box<dyn Session>)> {
    let mut tui = site.command();
    if let Some(earlier) = &site.launch.resume {
        tui.args([if site.launch.fork { "fork" } else { "resume" }, &earlier.id]);
    }
    // The shared daemon would run this agent's commands as whichever agent started it.
    tui.arg("--no-daemon").args(overrides::flags(site, &HOOKS)?);
    // No hook names the thread until it has had a turn.
    tui.arg(format!("{NOTICE_PREFIX}you have been started. End this turn at once; pm wakes you for your mail."));
    Ok((tui, Box::new(PlainSession { pane: site.pane.clone(), thread: String::new() })))
}

impl Session for PlainSession {
    fn receive(&mut self, input: Input) -> Vec<Observation> {
        let Input::Hook { call, .. } = input else { return Vec::new() };
        let payload = call.payload;
        match payload["hook_event_name"].as_str().unwrap_or_default() {
            "UserPromptSubmit" if payload["agent_id"].is_null() => {
                self.thread = text(&payload["session_id"]);
                let conversation = Conversation::new(&self.thread, text(&payload["transcript_path"]));
                let by_person = json::is_from_a_person(&text(&payload["prompt"]));
                let seen =
                    [Observation::Conversation(conversation), Observation::CameUp, Observation::Prompted { by_person }];
                json::model(&payload["model"]).into_iter().chain(seen).collect()
            }
            "PermissionRequest" => {
                vec![Observation::Activity(Activity::Waiting(json::headline("allow", &payload["tool_input"])))]
            }
            "PreToolUse" | "PostToolUse" => vec![Observation::Activity(Activity::Busy)],
            "Stop" => {
                let said = Observation::Said(text(&payload["last_assistant_message"]));
                vec![said, Observation::TurnEnded(Outcome::Completed), Observation::Activity(Activity::Idle)]
            }
            "Interrupt" => vec![Observation::Activity(Activity::Idle)],
            _ => Vec::new(),
        }
    }

    fn channel(&self) -> &'static str {
        "`codex queue` (the fallback)"
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        self.prompt(notice).map(|_| Woken::SURELY)
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        let mut queue = Command::new("codex");
        queue.args(["queue", "--thread", &self.thread]).arg(format!("--message={text}"));
        let output = process::output_within(&mut queue, "", QUEUED_WITHIN).cannot("run `codex queue`")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Failure::system(
                format!("`codex queue` failed: {}", said.trim()),
                "type in the agent's pane instead",
            ));
        }
        Ok(true)
    }

    fn interrupt(&mut self) -> Result<()> {
        Tmux::of(&self.pane).press(&self.pane.id, "Escape")
    }
}
