//! One running opencode, as its plugin tells of it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{dialog, transcript};
use crate::harness::json::{self, text};
use crate::harness::rpc::{self, Calls};
use crate::harness::{Input, Post, Session, Site, Woken};
use crate::model::agent::Conversation;
use crate::model::dialog::{Answer, Dialog, Kind};
use crate::model::evidence::{Activity, Observation, Outcome};
use crate::model::launch::Launch;
use crate::model::{Failure, Result};
use crate::sys::socket::{Connection, Responder};

/// What the adapter tells itself once a fork is whole.
const COPIED: &str = "pm.copied";
/// The source may have grown since the fork began.
const COPY_STALLS_AFTER: Duration = Duration::from_secs(3);

pub struct OpencodeSession {
    launch: Launch,
    post: Post,
    bridge: Option<(Responder, Calls)>,
    /// The session on screen, once there is one.
    id: Option<String>,
    /// Whether pm made that session through the API.
    is_from_api: bool,
    /// Subagents' sessions, and those of them that are at work.
    children: HashSet<String>,
    busy_children: HashSet<String>,
    is_busy: bool,
    /// Set while its turn waits to ask the model again.
    retry: Option<Activity>,
    /// How the running turn will count as having ended. None once it is aborted.
    outcome: Option<Outcome>,
    /// The agent and the model of the latest prompt, for pm's to be like it.
    manner: Value,
    open: HashMap<String, Kind>,
}

impl OpencodeSession {
    pub fn new(site: &Site, id: Option<String>) -> Self {
        let mut manner = json!({});
        if let Some((provider, model)) = site.launch.model.as_ref().and_then(|model| model.split_once('/')) {
            manner["model"] = json!({ "providerID": provider, "modelID": model });
        }
        // A prompt that names no agent would take it out of its plan mode.
        if let Some(agent) = site.launch.resume.as_ref().and_then(transcript::last_agent) {
            manner["agent"] = agent.into();
        }
        Self {
            launch: site.launch.clone(),
            post: site.post.clone(),
            bridge: None,
            id,
            is_from_api: false,
            children: HashSet::new(),
            busy_children: HashSet::new(),
            is_busy: false,
            retry: None,
            outcome: None,
            manner,
            open: HashMap::new(),
        }
    }

    fn connect(&mut self, mut connection: Connection) -> Vec<Observation> {
        let Ok(writer) = connection.responder() else { return Vec::new() };
        self.bridge =
            Some((writer, Calls::start("opencode", self.post.clone(), move || connection.receive(None).ok())));
        match self.id.clone() {
            Some(id) => self.follow(id),
            // The fork is announced once the TUI has made it.
            None if self.launch.fork => Vec::new(),
            None => vec![Observation::CameUp],
        }
    }

    fn follow(&mut self, id: String) -> Vec<Observation> {
        self.id = Some(id.clone());
        vec![Observation::Conversation(Conversation::new(id, super::database())), Observation::CameUp]
    }

    /// opencode announces a fork first, then copies its messages, and says nothing when it is through.
    fn await_copy(&self, id: String) {
        let whole =
            self.launch.resume.as_ref().and_then(|source| transcript::count_parts(source).ok()).unwrap_or_default();
        let (copy, post) = (Conversation::new(id, super::database()), self.post.clone());
        crate::sys::detach(move || {
            let (mut copied, mut grew) = (0, Instant::now());
            while copied < whole && grew.elapsed() < COPY_STALLS_AFTER {
                std::thread::sleep(Duration::from_millis(20));
                let now = transcript::count_parts(&copy).unwrap_or(copied);
                grew = if std::mem::replace(&mut copied, now) < now { Instant::now() } else { grew };
            }
            post(json!({ "method": COPIED, "params": { "sessionID": copy.id } }));
        });
    }

    fn on_message(&mut self, message: &Value) -> Vec<Observation> {
        let params = &message["params"];
        let session = text(&params["sessionID"]);
        let is_own = self.id.as_ref() == Some(&session);
        match message["method"].as_str().unwrap_or_default() {
            rpc::CLOSED => self.bridge.take().map(drop).into_iter().flat_map(|()| self.activity()).collect(),
            "session.created" if params["info"]["parentID"].is_string() => {
                self.children.insert(session);
                Vec::new()
            }
            "session.created" if self.id.is_none() && self.launch.fork => {
                self.await_copy(session);
                Vec::new()
            }
            "session.created" | COPIED => self.follow(session),
            "prompt" if !self.children.contains(&session) && params["isChild"] != true => {
                (self.manner, self.outcome, self.is_busy) = (params["manner"].clone(), Some(Outcome::Completed), true);
                let by_person = json::is_from_a_person(&text(&params["text"]));
                let model = json::model(&self.manner["model"]["modelID"]);
                self.follow(session).into_iter().chain(model).chain([Observation::Prompted { by_person }]).collect()
            }
            "session.status" if is_own => self.on_status(&params["status"]),
            "session.status" if self.children.contains(&session) => {
                if params["status"]["type"] == "idle" {
                    _ = self.busy_children.remove(&session)
                } else {
                    _ = self.busy_children.insert(session)
                }
                self.activity()
            }
            "session.error" if is_own => self.on_error(&params["error"]),
            "said" if is_own => vec![Observation::Said(text(&params["text"]))],
            "denied" if is_own => vec![Observation::Denied(format!(
                "a permission rule refused {}",
                json::headline(&text(&params["tool"]), &params["input"])
            ))],
            "permission.asked"
                if dialog::is_granted(params, &self.launch)
                    && self.answer(&dialog::from_permission(params), &Dialog::yes()).is_ok() =>
            {
                Vec::new()
            }
            "permission.asked" => self.opened(dialog::from_permission(params)),
            "question.asked" => {
                self.opened(Dialog::questions(text(&params["id"]), json::questions(&params["questions"])))
            }
            "permission.replied" | "question.replied" | "question.rejected" => {
                let id = text(&params["requestID"]);
                self.open.remove(&id);
                vec![Observation::DialogClosed(id)]
            }
            _ => Vec::new(),
        }
    }

    /// `busy` repeats, and `idle` comes twice after an error.
    fn on_status(&mut self, status: &Value) -> Vec<Observation> {
        let was_busy = std::mem::replace(&mut self.is_busy, status["type"] != "idle");
        let ended = self.outcome.clone().filter(|_| was_busy && !self.is_busy).map(Observation::TurnEnded);
        let at = status["next"].as_i64().and_then(|next| Timestamp::from_millisecond(next).ok());
        self.retry = at.map(|at| Activity::Retrying { at, reason: text(&status["message"]) });
        ended.into_iter().chain(self.activity()).collect()
    }

    fn on_error(&mut self, error: &Value) -> Vec<Observation> {
        let message = text(&error["data"]["message"]);
        self.outcome = match error["name"].as_str() {
            Some("MessageAbortedError") => None,
            _ if error["data"]["statusCode"] == 429 => Some(Outcome::Limited(message)),
            _ => Some(Outcome::Failed(message)),
        };
        self.outcome.clone().map(Observation::TurnEnded).into_iter().collect()
    }

    fn activity(&self) -> Vec<Observation> {
        vec![Observation::Activity(match (self.is_busy, self.busy_children.is_empty()) {
            (true, _) => self.retry.clone().unwrap_or(Activity::Busy),
            (false, true) => Activity::Idle,
            (false, false) => Activity::Background,
        })]
    }

    fn opened(&mut self, dialog: Dialog) -> Vec<Observation> {
        self.open.insert(dialog.id.clone(), dialog.kind);
        vec![Observation::DialogOpened(dialog)]
    }

    fn post_to(&mut self, route: &str, body: Value) -> Result<Value> {
        let (writer, calls) = self.bridge.as_mut().ok_or_else(|| {
            Failure::conflict("pm's plugin is not loaded in opencode", "type in its pane, or restart it")
        })?;
        calls.make(route, |id| writer.send(&json!({ "id": id, "route": route, "body": body })).is_ok())
    }

    fn say(&mut self, words: &str) -> Result<()> {
        let id = match self.id.clone() {
            Some(id) => id,
            None => {
                let made = self.post_to("/session", json!({ "title": self.launch.agent.to_string() }))?;
                self.is_from_api = true;
                self.id.insert(text(&made["id"])).clone()
            }
        };
        let mut body = self.manner.clone();
        body["parts"] = json!([{ "type": "text", "text": words }]);
        self.post_to(&format!("/session/{id}/prompt_async"), body)?;
        // The TUI may be on another screen, as after `/new`, and tells nobody. The prompt counts either way.
        let _ = self.post_to("/tui/select-session", json!({ "sessionID": id }));
        Ok(())
    }
}

impl Session for OpencodeSession {
    fn receive(&mut self, input: Input) -> Vec<Observation> {
        match input {
            Input::Bridge(connection) => self.connect(connection),
            Input::Own(message) => self.on_message(&message),
            _ => Vec::new(),
        }
    }

    fn channel(&self) -> &'static str {
        match (&self.bridge, self.is_from_api || (self.id.is_none() && !self.launch.fork)) {
            (None, _) => "nothing: pm's plugin is not loaded",
            (_, true) => "pm's plugin, in a session made through its API (the fallback)",
            (_, false) => "pm's plugin",
        }
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        self.say(notice).map(|()| Woken::SURELY)
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        self.say(text).map(|()| true)
    }

    fn answer(&mut self, dialog: &Dialog, answers: &[Answer]) -> Result<()> {
        let (route, body) = dialog::reply(dialog, answers);
        self.post_to(&route, body).map(drop)
    }

    fn interrupt(&mut self) -> Result<()> {
        // An abort leaves a dialog on screen.
        for (route, body) in self.open.iter().map(|(id, &kind)| dialog::dismissal(id, kind)).collect::<Vec<_>>() {
            let _ = self.post_to(&route, body);
        }
        self.id.clone().map_or(Ok(()), |id| self.post_to(&format!("/session/{id}/abort"), json!({})).map(drop))
    }
}
