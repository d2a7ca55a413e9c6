//! What other processes ask of a runner.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::agent::Report;
use super::dialog::Answer;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered with a [`Printed`], perhaps much later.
    Hook(HookCall),
    /// Keeps the connection open, as a channel between the adapter and its harness.
    Bridge,
    /// A person's words, to enter as a prompt.
    Prompt(String),
    Answer {
        dialog: String,
        answers: Vec<Answer>,
    },
    Report(Report),
    /// A custom harness began or ended `pm msg wait`.
    WaitingForMail(bool),
    Interrupt,
    /// Switches to a permission mode, if one is given. Answered with the mode that it is then in.
    Mode(Option<String>),
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HookCall {
    /// Tells apart hooks that get the same payload.
    pub tag: Option<String>,
    pub env: BTreeMap<String, String>,
    pub payload: serde_json::Value,
}

/// A pm command from inside a sandbox, for the runner to run outside it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Relayed {
    /// The words after `pm`.
    pub args: Vec<String>,
    pub stdin: String,
    /// Where it was run, which its paths are relative to.
    #[serde(default)]
    pub dir: Option<std::path::PathBuf>,
}

/// What a hook or a relayed command prints, and its exit code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}
