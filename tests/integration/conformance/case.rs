//! One agent on a real harness, and the ways in which a test acts on it.

use serde_json::Value;

use super::AGENT;
use crate::support::Step::{Hang, Say, Tool};
use crate::support::{Harness, Model, Sandbox, Step};

pub struct Case {
    pub harness: Harness,
    pub sandbox: Sandbox,
    pub model: Model,
}

impl Case {
    /// The feature `login`, with no agent yet.
    pub fn new(harness: Harness) -> Self {
        let (sandbox, model) = harness.sandbox();
        sandbox.sh("app", "pm register --no-main && pm feat new login").ok();
        model.on("say hello", [Say("Hello there.")]);
        model.on("think for ever", [Hang]);
        Self { harness, sandbox, model }
    }

    pub fn spawn(&self) -> &Self {
        self.sandbox.pm(&format!("agent spawn {AGENT}")).ok();
        self.sandbox.await_state(AGENT, "idle");
        self
    }

    /// The step by which a headless run gives its result.
    pub fn result(&self, json: &'static str) -> Step {
        if self.harness == Harness::Claude {
            Tool("StructuredOutput", serde_json::from_str(json).unwrap())
        } else {
            Say(json)
        }
    }

    pub fn send(&self, text: &str) {
        self.sandbox.pm(&format!("msg send {AGENT} '{text}'")).ok();
    }

    pub fn reply(&self, text: &str) {
        self.sandbox.pm(&format!("agent reply {AGENT} '{text}'")).ok();
    }

    pub fn press(&self, keys: &[&str]) {
        self.sandbox.tmux(&[&["send-keys", "-t", &self.sandbox.pane(AGENT)], keys].concat()).ok();
    }

    /// What its screen shows once it takes input.
    pub fn ready_sign(&self) -> &'static str {
        ["for agents", "for agents", "ctrl+p"][self.harness as usize]
    }

    pub fn type_text(&self, text: &str) {
        // pm can reach codex before its screen is up.
        self.sandbox.await_screen(AGENT, self.ready_sign());
        self.press(&["-l", text]);
        self.sandbox.await_screen(AGENT, text);
    }

    #[track_caller]
    pub fn await_said(&self, line: &str) -> Value {
        self.sandbox
            .await_agent(AGENT, |agent| agent["state"] == "idle" && agent["last_line"] == line && agent["unread"] == 0)
    }

    #[track_caller]
    pub fn await_dialog(&self) -> Value {
        self.sandbox.await_agent(AGENT, |agent| agent["state"] == "asking" && agent["dialog"].is_object())["dialog"]
            .take()
    }

    /// The TCP ports that the agent's processes listen on.
    pub fn listening_ports(&self) -> String {
        let runner = self.sandbox.tmux(&["display-message", "-p", "-t", &self.sandbox.pane(AGENT), "#{pane_pid}"]).ok();
        let script =
            format!("for pid in $(pgrep -s {runner}); do ss -Hltnp | grep \"pid=$pid,\" || true; done; ss -V >&2");
        self.sandbox.sh("", &script).ok()
    }

    /// Puts it in its planning mode, as the person would.
    pub fn plan_if(&self, wanted: bool) -> &Self {
        match self.harness {
            _ if !wanted => {}
            Harness::Claude => assert_eq!(self.sandbox.pm(&format!("agent mode {AGENT} plan")).ok(), "plan"),
            Harness::Codex => {
                self.enter("/plan");
                self.sandbox.await_screen(AGENT, "Plan mode");
            }
            Harness::Opencode => {
                self.sandbox.await_screen(AGENT, "Build");
                self.press(&["Tab"]);
                self.sandbox.await_screen(AGENT, "Plan");
            }
        }
        self
    }

    pub fn interrupt_in_pane(&self) {
        self.press(&["Escape"]);
        if self.harness == Harness::Opencode {
            self.sandbox.await_screen(AGENT, "esc again");
            self.press(&["Escape"]);
        }
    }

    /// Types a line and sends it, as the person would.
    pub fn enter(&self, line: &str) {
        self.type_text(line);
        // codex takes an Enter that follows other keys at once for part of a paste; any other key ends that.
        self.press(&["End", "Enter"]);
    }

    #[track_caller]
    pub fn await_asking_for(&self, agent: &str, text: &str) -> Value {
        let asks = |now: &Value| now["dialog"]["questions"][0].to_string().contains(text);
        self.sandbox.await_agent(agent, asks)["dialog"].take()
    }
}
