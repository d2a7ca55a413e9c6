//! Everything that a runner needs to start one agent, and how the start went.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::agent::Conversation;
use super::config::CustomHarness;
use super::evidence::Stoppage;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub agent: Address,
    pub root: PathBuf,
    /// Canonical, because harnesses key their trust and transcripts by the real path.
    pub worktree: PathBuf,
    /// The pm that hooks call.
    pub pm: PathBuf,
    pub harness: String,
    pub custom: Option<CustomHarness>,
    pub model: Option<String>,
    pub permissions: Option<String>,
    /// The role, the baseline and the notice boards.
    pub instructions: String,
    /// The pm commands that it may run unasked, such as `msg send`.
    pub allowed: Vec<String>,
    /// The directories outside its worktree that hold data for it to edit.
    pub shared_dirs: Vec<PathBuf>,
    pub resume: Option<Conversation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrival {
    Up,
    /// It runs, but a screen holds it up. Its mail waits.
    Held(Stoppage),
    Exited(Stoppage),
}
