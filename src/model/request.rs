//! What other processes ask of a runner.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::agent::Report;
use super::dialog::Answer;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered with a [`HookReply`], perhaps much later.
    Hook(HookCall),
    /// A person's words, to enter as a prompt.
    Prompt(String),
    Answer {
        dialog: String,
        answers: Vec<Answer>,
    },
    Report(Report),
    /// A custom harness began or ended `pm msg wait`.
    WaitingForMail(bool),
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HookCall {
    /// Tells apart hooks that get the same payload.
    pub tag: Option<String>,
    pub env: BTreeMap<String, String>,
    pub payload: serde_json::Value,
}

/// What the hook's process prints, and its exit code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct HookReply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}
