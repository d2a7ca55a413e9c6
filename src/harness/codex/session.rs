//! One running codex, as its app-server tells of it.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::client::Client;
use super::{dialog, overrides, thread};
use crate::harness::json::{self, items, text};
use crate::harness::{Input, Session, Site, Woken, dialog_is_gone, rpc};
use crate::model::agent::{Conversation, Pane};
use crate::model::dialog::{Answer, Dialog, Kind, Verdict};
use crate::model::evidence::{Activity, Observation, Outcome};
use crate::model::{Failure, Result};
use crate::sys::unique_name;
use crate::tmux::Tmux;

pub struct CodexSession {
    client: Client,
    pane: Pane,
    conversation: Conversation,
    /// The thread's model and sandbox, as last told.
    settings: Value,
    /// The sandbox that `workspace-write` means for this agent.
    writable_sandbox: Value,
    status: Value,
    turn: Option<Value>,
    /// The person's words that were given to the running turn. It drops them if it ends before its next request.
    steering: Vec<String>,
    /// Commands that have started and not ended, which may outlast their turn.
    commands: HashSet<String>,
    /// The latest change to files, which a request for approval names but does not repeat.
    edit: Value,
    /// The plan that this turn has proposed.
    plan: Option<String>,
    /// Each open dialog with the server's request, or null for one that a prompt answers.
    open: HashMap<String, Value>,
}

impl CodexSession {
    pub fn open(site: &Site, mut client: Client) -> Result<Self> {
        let opened = thread::open(site, &mut client)?;
        let usual =
            || overrides::writable_roots(site).map(|roots| json!({ "type": "workspaceWrite", "writableRoots": roots }));
        Ok(Self {
            client,
            pane: site.pane.clone(),
            conversation: thread::conversation(&opened["thread"]),
            settings: json!({ "model": opened["model"], "sandboxPolicy": opened["sandbox"] }),
            writable_sandbox: if opened["sandbox"]["type"] == "workspaceWrite" {
                opened["sandbox"].clone()
            } else {
                usual()?
            },
            status: Value::Null,
            turn: None,
            steering: Vec::new(),
            commands: HashSet::new(),
            edit: Value::Null,
            plan: None,
            open: HashMap::new(),
        })
    }

    pub fn address(&self) -> String {
        format!("unix://{}", self.client.path.display())
    }

    pub fn thread_id(&self) -> &str {
        &self.conversation.id
    }

    fn on_message(&mut self, mut message: Value) -> Vec<Observation> {
        // A subagent's request holds up this agent too, so requests count from any thread.
        if message.get("id").is_some() {
            let dialog = dialog::from_request(unique_name(), &message, &self.edit);
            return dialog.map(|dialog| self.opened(dialog, message)).into_iter().collect();
        }
        let mut params = message["params"].take();
        match message["method"].as_str().unwrap_or_default() {
            rpc::CLOSED => vec![Observation::Broken("codex's app-server has ended".into())],
            "serverRequest/resolved" => self.close(|request| request["id"] == params["requestId"]),
            "thread/started" if thread::is_the_persons(&params["thread"]) => self.follow(&params["thread"]),
            "item/started" if params["item"]["type"] == "fileChange" => {
                self.edit = params["item"].take();
                Vec::new()
            }
            "thread/status/changed" if params["threadId"] != self.conversation.id => self.follow_if_prompted(&params),
            _ if params["threadId"] != self.conversation.id => Vec::new(),
            "thread/status/changed" => {
                self.status = params["status"].take();
                self.activity()
            }
            "thread/settings/updated" => {
                self.settings = params["threadSettings"].take();
                Vec::new()
            }
            "turn/started" => {
                (self.turn, self.plan) = (Some(params["turn"]["id"].take()), None);
                json::model(&self.settings["model"]).into_iter().chain(self.activity()).collect()
            }
            "turn/completed" => self.on_turn_end(&params["turn"]),
            "item/started" if params["item"]["type"] == "commandExecution" => {
                self.commands.insert(text(&params["item"]["id"]));
                Vec::new()
            }
            "item/completed" => self.on_item(&params["item"]),
            "item/autoApprovalReview/completed" if params["review"]["status"] == "denied" => {
                vec![Observation::Denied(format!(
                    "automatic review refused {}",
                    json::headline("", &params["action"]).trim()
                ))]
            }
            _ => Vec::new(),
        }
    }

    fn on_item(&mut self, item: &Value) -> Vec<Observation> {
        match item["type"].as_str().unwrap_or_default() {
            "userMessage" => {
                let said = json::text_of(&item["content"]);
                self.steering.retain(|words| !said.contains(words.trim()));
                let by_person = json::is_from_a_person(&said);
                [self.close(Value::is_null), vec![Observation::Prompted { by_person }]].concat()
            }
            "agentMessage" if items(&item["questions"]).next().is_some() => {
                vec![self.opened(Dialog::questions(unique_name(), json::questions(&item["questions"])), Value::Null)]
            }
            "agentMessage" => vec![Observation::Said(text(&item["text"]))],
            "plan" => {
                self.plan = Some(text(&item["text"]));
                Vec::new()
            }
            _ if self.commands.remove(&text(&item["id"])) => self.activity(),
            _ => Vec::new(),
        }
    }

    fn on_turn_end(&mut self, turn: &Value) -> Vec<Observation> {
        let (error, message) = (turn["error"]["codexErrorInfo"].to_string(), text(&turn["error"]["message"]));
        let outcome = match turn["status"].as_str() {
            Some("completed") => Some(Outcome::Completed),
            Some("failed") if error.contains("LimitExceeded") || error.contains(":429") => {
                Some(Outcome::Limited(message))
            }
            Some("failed") => Some(Outcome::Failed(message)),
            _ => None,
        };
        self.turn = None;
        let plan = self.plan.take().map(|plan| self.opened(Dialog::plan(unique_name(), plan), Value::Null));
        let dropped = Some(self.take_unheard().join("\n\n")).filter(|words| !words.is_empty());
        let unheard = dropped.filter(|words| self.say(words).is_err()).map(Observation::Unheard);
        outcome.map(Observation::TurnEnded).into_iter().chain(plan).chain(unheard).chain(self.activity()).collect()
    }

    /// The status turns idle a moment before the turn's outcome is told, so the turn decides.
    fn activity(&self) -> Vec<Observation> {
        vec![Observation::Activity(match items(&self.status["activeFlags"]).next() {
            Some(_) => Activity::Waiting("it shows a dialog".into()),
            None if self.turn.is_some() || self.status["type"] == "active" => Activity::Busy,
            None if self.commands.is_empty() => Activity::Idle,
            None => Activity::Background,
        })]
    }

    /// Moves on to the thread that `/new` or `/fork` began.
    fn follow(&mut self, thread: &Value) -> Vec<Observation> {
        if thread["id"] == self.conversation.id {
            return Vec::new();
        }
        (self.conversation, self.turn, self.status) = (thread::conversation(thread), None, thread["status"].clone());
        self.commands.clear();
        // Resuming is how a client subscribes, and needs a thread with a name or a turn.
        let _ = self.call("thread/name/set", json!({ "name": thread["name"].as_str().unwrap_or("pm") }));
        let subscribed = self.call("thread/resume", json!({ "excludeTurns": true }));
        let broken = subscribed.err().map(|failure| Observation::Broken(failure.cause));
        let moved = [Observation::Conversation(self.conversation.clone())].into_iter().chain(broken).collect();
        [self.close(|_| true), moved, self.activity()].concat()
    }

    /// `/resume` of an old thread announces nothing, but its first turn shows.
    fn follow_if_prompted(&mut self, change: &Value) -> Vec<Observation> {
        let is_rival = change["status"]["type"] == "active" && self.turn.is_none();
        let read =
            is_rival.then(|| self.client.call("thread/read", json!({ "threadId": change["threadId"] })).ok()).flatten();
        read.filter(|read| thread::is_the_persons(&read["thread"])).map_or_default(|read| self.follow(&read["thread"]))
    }

    fn opened(&mut self, dialog: Dialog, request: Value) -> Observation {
        self.open.insert(dialog.id.clone(), request);
        Observation::DialogOpened(dialog)
    }

    fn close(&mut self, is_over: impl Fn(&Value) -> bool) -> Vec<Observation> {
        self.open.extract_if(|_, request| is_over(request)).map(|(id, _)| Observation::DialogClosed(id)).collect()
    }

    fn call(&mut self, method: &str, mut params: Value) -> Result<()> {
        params["threadId"] = self.conversation.id.as_str().into();
        self.client.call(method, params).map(drop)
    }

    /// Starts a turn, or steers the one that is running.
    fn say(&mut self, text: &str) -> Result<()> {
        self.call("turn/start", json!({ "input": [{ "type": "text", "text": text }] }))
    }

    /// The TUI asks about a plan by itself, so its question is dismissed and the turn started here.
    fn answer_plan(&mut self, verdict: &Verdict) -> Result<()> {
        let tmux = Tmux::of(&self.pane);
        if tmux.capture(&self.pane.id, 0)?.contains("Implement this plan?") {
            tmux.press(&self.pane.id, "Escape")?;
        }
        if let Some(refusal) = verdict.refusal() {
            return self.say(&refusal);
        }
        let settings = json!({ "model": self.settings["model"], "reasoning_effort": self.settings["effort"] });
        self.call(
            "thread/settings/update",
            json!({ "collaborationMode": { "mode": "default", "settings": settings } }),
        )?;
        self.say("Implement the plan.")
    }
}

impl Session for CodexSession {
    fn receive(&mut self, input: Input) -> Vec<Observation> {
        match input {
            Input::Started => vec![Observation::Conversation(self.conversation.clone()), Observation::CameUp],
            Input::Own(message) => self.on_message(message),
            _ => Vec::new(),
        }
    }

    fn channel(&self) -> &'static str {
        "its app-server"
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        self.say(notice).map(|()| Woken::SURELY)
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        self.say(text)?;
        self.steering.extend(self.turn.is_some().then(|| text.into()));
        Ok(true)
    }

    fn take_unheard(&mut self) -> Vec<String> {
        std::mem::take(&mut self.steering)
    }

    fn answer(&mut self, dialog: &Dialog, answers: &[Answer]) -> Result<()> {
        let (request, verdict) = (self.open.remove(&dialog.id).ok_or_else(dialog_is_gone)?, dialog.verdict(answers));
        match (dialog.kind, &verdict) {
            (Kind::Plan, _) => return self.answer_plan(&verdict),
            (Kind::Question, _) if request.is_null() => {
                let lines: Vec<_> = dialog
                    .pair(answers)
                    .map(|(asked, words)| format!("{} {}", asked.title, words.join(", ")))
                    .collect();
                return self.say(&lines.join("\n"));
            }
            // A decline carries no reason, so that goes first and is there when the turn goes on.
            (Kind::Permission, Verdict::No { why: Some(_) }) => self.say(&verdict.refusal().unwrap_or_default())?,
            _ => {}
        }
        let result = json!({ "id": request["id"], "result": dialog::result(&request, dialog, answers) });
        self.client.send(result).ok_or_else(dialog_is_gone)
    }

    fn interrupt(&mut self) -> Result<()> {
        self.turn.clone().map_or(Ok(()), |turn| self.call("turn/interrupt", json!({ "turnId": turn })))
    }

    fn mode(&mut self, wanted: Option<&str>) -> Result<String> {
        if let Some(wanted) = wanted {
            let (_, kind) = thread::MODES.iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
                Failure::invalid(
                    format!("codex has no mode `{wanted}`"),
                    format!("use {}", thread::MODES.map(|(name, _)| name).join(", ")),
                )
            })?;
            let policy =
                if *kind == "workspaceWrite" { self.writable_sandbox.clone() } else { json!({ "type": kind }) };
            self.call("thread/settings/update", json!({ "sandboxPolicy": policy }))?;
            self.settings["sandboxPolicy"] = policy;
        }
        let kind = text(&self.settings["sandboxPolicy"]["type"]);
        Ok(thread::MODES.iter().find(|(_, known)| *known == kind).map_or(kind, |(name, _)| (*name).into()))
    }
}
