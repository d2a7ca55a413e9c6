//! Calls that wait for their answer while another thread reads the connection.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Post;
use crate::model::{Failure, Result};

const ANSWERED_WITHIN: Duration = Duration::from_secs(30);

/// Posted when the connection has ended.
pub const CLOSED: &str = "closed";

pub struct Calls {
    peer: &'static str,
    made: u64,
    answers: Receiver<Value>,
}

impl Calls {
    /// Reads with `next` until it gives none. A message with an `id` and no `method` is an answer,
    /// and all others are posted.
    pub fn start(peer: &'static str, post: Post, mut next: impl FnMut() -> Option<Value> + Send + 'static) -> Self {
        let (answered, answers): (Sender<Value>, _) = mpsc::channel();
        crate::sys::detach(move || {
            while let Some(message) = next() {
                if message.get("method").is_some() { post(message) } else { _ = answered.send(message) }
            }
            post(serde_json::json!({ "method": CLOSED }));
        });
        Self { peer, made: 0, answers }
    }

    /// Has `send` send a call under a new id, and returns the answer's `result`.
    pub fn make(&mut self, what: &str, send: impl FnOnce(u64) -> bool) -> Result<Value> {
        self.made += 1;
        let failed = |why: &str| {
            Failure::system(format!("{} failed at {what}: {why}", self.peer), "restart the agent if this goes on")
        };
        if !send(self.made) {
            return Err(failed("the connection has closed"));
        }
        let deadline = Instant::now() + ANSWERED_WITHIN;
        let mut answers =
            std::iter::from_fn(|| self.answers.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok());
        let mut answer = answers.find(|answer| answer["id"] == self.made).ok_or_else(|| failed("it gave no answer"))?;
        match answer["error"].take() {
            Value::Null => Ok(answer["result"].take()),
            error => Err(failed(&error["message"].as_str().map_or_else(|| error.to_string(), Into::into))),
        }
    }
}
