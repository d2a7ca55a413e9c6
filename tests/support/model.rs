//! A scripted model behind each vendor's API.
//!
//! A script is a cue and the steps of one turn. The newest input that holds a cue picks the script,
//! and the number of replies since then picks the step, so the model keeps no state of its own.
//! Woken for mail, it reads the mail, whose text may hold the next cue.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

use super::{anthropic, chat, eventually, responses};

const WAKE: &str = "Run pm msg read";

#[derive(Clone, Debug)]
pub enum Step {
    Say(&'static str),
    Shell(String),
    /// A shell command that needs the person's permission.
    Risky(String),
    /// A call of one of the harness's own tools.
    Tool(&'static str, Value),
    /// A call of one of pm's MCP tools.
    Mcp(&'static str, Value),
    /// A shell command that is left running.
    Background(String),
    Write {
        path: String,
        content: &'static str,
    },
    Ask {
        question: &'static str,
        options: [&'static str; 2],
    },
    /// No reply, ever.
    Hang,
    Fail(u16),
    /// A rate limit that ends in ten minutes.
    Throttle,
}

impl Step {
    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell(command.into())
    }
}

/// One message of a request: the model's own, or an input with its text.
pub enum Turn {
    Reply,
    Input(String),
}

#[derive(Clone)]
pub struct Asked {
    pub at: Instant,
    /// The whole request.
    pub body: String,
    /// The inputs since the model's last reply.
    pub news: String,
}

#[derive(Default)]
struct State {
    scripts: Vec<(&'static str, Vec<Step>)>,
    asked: Vec<Asked>,
    hanging: Vec<Request>,
}

pub struct Model {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn start() -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), state: Arc::default() };
        let (server, state) = (model.server.clone(), model.state.clone());
        std::thread::spawn(move || server.incoming_requests().for_each(|request| serve(request, &state)));
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn on(&self, cue: &'static str, steps: impl Into<Vec<Step>>) {
        self.state.lock().unwrap().scripts.push((cue, steps.into()));
    }

    /// The requests of the agents' own turns, leaving out those for titles and the like.
    pub fn asked(&self) -> Vec<Asked> {
        self.state.lock().unwrap().asked.clone()
    }

    /// It answers nothing, and cannot be asked what it got, until the result is dropped.
    pub fn pause(&self) -> impl Drop {
        self.state.lock().unwrap()
    }

    /// For the message of a failure.
    pub fn last_news(&self) -> String {
        self.asked().pop().map_or_default(|asked| asked.news)
    }

    /// The first request that brought `text` to the model.
    #[track_caller]
    pub fn await_news(&self, text: &str) -> Asked {
        eventually(|| {
            let asked = self.asked();
            let tail = |asked: &Asked| {
                asked.news[asked.news.floor_char_boundary(asked.news.len().saturating_sub(400))..].to_owned()
            };
            let missing =
                || format!("the model never got `{text}`, only {:#?}", asked.iter().map(tail).collect::<Vec<_>>());
            asked.iter().find(|asked| asked.news.contains(text)).cloned().ok_or_else(missing)
        })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(mut request: Request, state: &Mutex<State>) {
    let (at, mut body) = (Instant::now(), String::new());
    let _ = request.as_reader().read_to_string(&mut body);
    let json: Value = serde_json::from_str(&body).unwrap_or_default();
    let (turns, reply): (_, fn(&Step, &Value) -> String) = match request.url().split('?').next() {
        Some("/v1/messages") => (anthropic::turns(&json), anthropic::reply),
        Some("/v1/responses") => (responses::turns(&json), responses::reply),
        Some("/v1/chat/completions") => (chat::turns(&json), chat::reply),
        _ => return drop(request.respond(Response::empty(404))),
    };
    let mut state = state.lock().unwrap();
    let mut step = Step::Say("ok");
    let has_tools = json["tools"].as_array().is_some_and(|tools| !tools.is_empty()) || json["input"].is_array();
    if has_tools && json["text"]["format"]["schema"]["required"] != serde_json::json!(["title"]) {
        let news =
            turns.iter().rev().map_while(|turn| if let Turn::Input(text) = turn { Some(text.as_str()) } else { None });
        state.asked.push(Asked { at, body, news: news.collect::<Vec<_>>().join("\n") });
        step = next_step(&turns, &state.scripts).unwrap_or(step);
    }
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    let failure = |status| {
        let kind = if status == 429 { "rate_limit_error" } else { "invalid_request_error" };
        let error = serde_json::json!({ "type": "error", "error": { "type": kind, "message": "scripted failure" } });
        Response::from_string(error.to_string())
            .with_status_code(status)
            .with_header(header("content-type", "application/json"))
    };
    let response = match step {
        Step::Hang => return state.hanging.push(request),
        Step::Fail(status) => failure(status).with_header(header("retry-after", "0")),
        Step::Throttle => failure(429).with_header(header("retry-after", "600")),
        step => Response::from_string(reply(&step, &json)).with_header(header("content-type", "text/event-stream")),
    };
    let _ = request.respond(response);
}

fn next_step(turns: &[Turn], scripts: &[(&str, Vec<Step>)]) -> Option<Step> {
    let mut replies = 0;
    for turn in turns.iter().rev() {
        let Turn::Input(text) = turn else {
            replies += 1;
            continue;
        };
        let cued = scripts.iter().filter_map(|(cue, steps)| Some((text.rfind(cue)?, steps))).max_by_key(|(at, _)| *at);
        // A wake quotes the message, and a cue in that quote is not yet meant.
        let wake = text.rfind(WAKE).filter(|&at| text[at..].contains("It begins:"));
        let is_quoted = |wake: usize, cue: usize| cue < wake || text[wake..cue].matches('\n').count() <= 1;
        match (wake, cued) {
            (Some(wake), cued) if cued.is_none_or(|(cue, _)| is_quoted(wake, cue)) => {
                return (replies == 0).then(|| Step::shell("pm msg read"));
            }
            (_, Some((_, steps))) => return steps.get(replies).cloned(),
            _ => {}
        }
    }
    None
}

/// Every string in `value`, one to a line.
pub fn texts(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(texts).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(texts).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

/// Server-sent events, each named after its `type`.
pub fn stream(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}

pub fn new_id(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple())
}
