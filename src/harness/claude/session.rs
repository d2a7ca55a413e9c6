//! One running Claude Code. Hooks say what happened; the registry says when a turn is really over.

use std::time::Duration;

use serde_json::Value;

use super::hook::{Event, PID_VARIABLE, SOCKET_VARIABLE, ToolCall};
use super::registry::Registry;
use super::{dialog, pane, wake};
use crate::harness::{Input, Post, Session, Site, Woken, dialog_is_gone, json};
use crate::model::Result;
use crate::model::agent::{Conversation, Pane};
use crate::model::dialog::{Answer, Dialog};
use crate::model::evidence::{Activity, Observation, Outcome};
use crate::model::request::{HookCall, Printed};
use crate::sys::socket::Responder;
use crate::tmux::Tmux;

/// Just after it starts, it may have no box yet, or take a paste and drop the Enter. So this often, and this many
/// times, a first prompt is looked after.
const FIRST_PROMPT: (Duration, usize) = (Duration::from_millis(250), 40);

pub struct ClaudeSession {
    pane: Pane,
    post: Post,
    registry: Option<Registry>,
    activity: Activity,
    /// The person's words, held until no dialog can open under the Enter that sends them.
    unsent: Vec<String>,
    has_had_a_turn: bool,
    /// What was typed before any turn, until it starts one.
    first_prompt: Option<String>,
    /// Whether a first prompt is still being looked after.
    is_settling: bool,
    channels: wake::Channels,
    open: Vec<OpenDialog>,
}

/// A `PermissionRequest` hook that waits for its answer.
struct OpenDialog {
    id: String,
    hook: u64,
    call: ToolCall,
    responder: Responder,
}

impl ClaudeSession {
    pub fn new(site: &Site, takes_socket_messages: bool) -> Self {
        let mut channels = wake::Channels::default();
        channels.socket_is_deaf = !takes_socket_messages;
        Self {
            pane: site.pane.clone(),
            post: site.post.clone(),
            registry: None,
            activity: Activity::Idle,
            unsent: Vec::new(),
            has_had_a_turn: false,
            first_prompt: None,
            is_settling: false,
            channels,
            open: Vec::new(),
        }
    }

    fn on_hook(&mut self, hook: u64, call: HookCall, responder: Responder) -> Vec<Observation> {
        if call.tag.as_deref() == Some(wake::WAITER_TAG) {
            self.channels.arm(responder);
            return Vec::new();
        }
        let model = call.payload.get("agent_id").is_none().then(|| json::model(&call.payload["model"])).flatten();
        let Ok(event) = serde_json::from_value(call.payload) else { return Vec::new() };
        if let (None, Some(pid)) = (&self.registry, call.env.get(PID_VARIABLE)) {
            let post = self.post.clone();
            self.registry = Registry::watch(pid, move || post(Value::Null));
        }
        self.channels.socket = call.env.get(SOCKET_VARIABLE).map(Into::into);
        // What the registry said before this hook must not be taken for news after it.
        let mut seen = self.on_registry_change();
        seen.extend(model);
        seen.extend(match event {
            Event::SessionStart { session_id: id, transcript_path: transcript } => {
                vec![Observation::Conversation(Conversation::new(id, transcript)), Observation::CameUp]
            }
            Event::UserPromptSubmit { prompt } => {
                self.channels.turn_started(&prompt);
                (self.has_had_a_turn, self.first_prompt, self.is_settling) = (true, None, false);
                self.activity = Activity::Busy;
                vec![Observation::Prompted { by_person: wake::is_from_a_person(&prompt) }]
            }
            Event::PermissionRequest(call) => {
                let dialog = dialog::from_request(crate::sys::unique_name(), &call);
                self.open.push(OpenDialog { id: dialog.id.clone(), hook, call, responder });
                vec![Observation::DialogOpened(dialog)]
            }
            Event::PermissionDenied(call) => {
                vec![Observation::Denied(format!("auto mode refused {}", call.headline()))]
            }
            Event::PostToolUse(call) => self.close(|open| open.call.headline() == call.headline()),
            Event::PostToolBatch { agent_id } => {
                // The turn stands still until this hook ends, and goes to the model before any tool.
                if agent_id.is_none() {
                    self.enter_unsent();
                }
                Vec::new()
            }
            Event::Stop { last_assistant_message: said, background_tasks } => {
                let rest = if background_tasks.is_empty() { Activity::Idle } else { Activity::Background };
                self.end_turn(Outcome::Completed, said, rest)
            }
            Event::StopFailure { error, last_assistant_message: said } => {
                let outcome = if error == "rate_limit" { Outcome::Limited } else { Outcome::Failed };
                self.end_turn(outcome(said.clone().unwrap_or(error)), said, Activity::Idle)
            }
        });
        seen
    }

    fn end_turn(&mut self, outcome: Outcome, said: Option<String>, rest: Activity) -> Vec<Observation> {
        // Another Stop hook, or a queued prompt, may keep it busy; the registry knows.
        let activity = self.registry.as_mut().and_then(Registry::look).unwrap_or(rest);
        self.activity = activity.clone();
        vec![
            Observation::Said(said.unwrap_or_default()),
            Observation::TurnEnded(outcome),
            Observation::Activity(activity),
        ]
    }

    fn on_registry_change(&mut self) -> Vec<Observation> {
        let Some(activity) = self.registry.as_mut().and_then(Registry::news) else { return Vec::new() };
        let was_waiting = self.is_waiting();
        self.activity = activity.clone();
        // "Yes" in the pane leaves the dialog's hook running.
        let answered_in_pane = was_waiting && !self.is_waiting();
        let mut seen = self.close(|_| answered_in_pane);
        seen.push(Observation::Activity(activity));
        seen
    }

    fn is_waiting(&self) -> bool {
        matches!(self.activity, Activity::Waiting(_))
    }

    /// If they cannot be entered, the words stay for the next chance.
    fn enter_unsent(&mut self) {
        let is_clear = !self.unsent.is_empty() && self.open.is_empty() && !self.is_waiting();
        if is_clear && self.enter(&self.unsent.join("\n\n")) == Ok(true) {
            self.unsent.clear();
        }
    }

    fn enter(&mut self, text: &str) -> Result<bool> {
        let is_entered = pane::enter(&self.pane, text)?;
        if is_entered && !self.has_had_a_turn {
            self.first_prompt = Some(text.into());
        }
        Ok(is_entered)
    }

    fn close(&mut self, is_over: impl Fn(&OpenDialog) -> bool) -> Vec<Observation> {
        self.open.extract_if(.., |open| is_over(open)).map(|open| Observation::DialogClosed(open.id)).collect()
    }
}

impl Session for ClaudeSession {
    fn receive(&mut self, input: Input) -> Vec<Observation> {
        let mut seen = match input {
            Input::Hook { id, call, responder } => self.on_hook(id, call, responder),
            Input::HookGone(hook) => self.close(|open| open.hook == hook),
            Input::Own(Value::Bool(has_more)) => {
                self.is_settling &= has_more;
                let _ = self.first_prompt.as_ref().map(|text| pane::submit_if_stuck(&self.pane, text));
                Vec::new()
            }
            Input::Own(_) => self.on_registry_change(),
            _ => Vec::new(),
        };
        if self.activity != Activity::Busy {
            self.enter_unsent();
        }
        // Between turns no further chance may come.
        if matches!(self.activity, Activity::Idle | Activity::Background) && self.open.is_empty() && !self.is_settling {
            seen.extend(self.take_unheard().into_iter().map(Observation::Unheard));
        }
        seen
    }

    fn take_unheard(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unsent)
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        Ok(self.channels.wake(notice))
    }

    fn channel(&self) -> &'static str {
        self.channels.describe()
    }

    fn interrupt(&mut self) -> Result<()> {
        Tmux::of(&self.pane).press(&self.pane.id, "Escape")
    }

    fn mode(&mut self, wanted: Option<&str>) -> Result<String> {
        pane::mode(&self.pane, wanted)
    }

    fn fall_back(&mut self) -> bool {
        self.channels.fall_back()
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        if self.activity == Activity::Busy {
            self.unsent.push(text.into());
            return Ok(true);
        }
        let is_entered = self.enter(text)?;
        if self.has_had_a_turn {
            return Ok(is_entered);
        }
        self.unsent.extend((!is_entered).then(|| text.into()));
        self.is_settling = true;
        let post = self.post.clone();
        crate::sys::detach(move || {
            for left in (0..FIRST_PROMPT.1).rev() {
                std::thread::sleep(FIRST_PROMPT.0);
                post(Value::Bool(left > 0));
            }
        });
        Ok(true)
    }

    fn answer(&mut self, dialog: &Dialog, answers: &[Answer]) -> Result<()> {
        let open = self.open.extract_if(.., |open| open.id == dialog.id).next().ok_or_else(dialog_is_gone)?;
        let stdout = dialog::decision(&open.call, dialog, answers).to_string();
        open.responder.respond(&Printed { stdout, ..Printed::default() }).map_err(|_| dialog_is_gone())
    }
}
