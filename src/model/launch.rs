//! Everything that a runner needs to start one agent, and how the start went.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::agent::Conversation;
use super::config::CustomHarness;
use super::evidence::Stoppage;
use super::workflow::Prose;
use super::{release, text};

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
    /// The main checkout, which a feature's agents may not edit.
    pub off_limits: Option<PathBuf>,
    pub skills: Vec<Skill>,
    /// The slash commands.
    pub commands: Vec<Prose>,
    /// Whether it gets pm's MCP server, which then offers only what it may run unasked.
    pub has_tools: bool,
    /// How long it may sit idle before it gives back its memory.
    pub park_after: Option<Duration>,
    /// The first pause after a rate limit. None if it is not to be woken then.
    pub retry_after: Option<Duration>,
    pub resume: Option<Conversation>,
    /// Whether to go on from a copy of `resume`, leaving that as it is.
    pub fork: bool,
    /// Whether `resume` was had in another directory, as after a rename.
    pub has_moved: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub name: String,
    /// Its folder, or none for a bundled one.
    pub dir: Option<PathBuf>,
}

impl Launch {
    /// Differs between two launches exactly if a restart would change anything for the agent.
    pub fn fingerprint(&self) -> String {
        let program = (release::VERSION, &self.harness, &self.custom, &self.model, &self.permissions);
        let guidance = (&self.instructions, &self.allowed, &self.skills, &self.commands, self.has_tools);
        let settings = (program, guidance, self.park_after, self.retry_after);
        text::digest(&serde_json::json!(settings).to_string())
    }

    /// Whether a command line, given as its words after `pm`, is one that the agent may run unasked.
    pub fn allows(&self, words: &[impl AsRef<str>]) -> bool {
        self.allowed
            .iter()
            .any(|name| name.split(' ').enumerate().all(|(at, word)| words.get(at).is_some_and(|w| w.as_ref() == word)))
    }
}

/// A lifecycle hook or the project's own program, to be run in a tmux window.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sideline {
    pub project: String,
    pub root: PathBuf,
    pub scope: String,
    /// The hook's name, under which a failure is shown on the scope's row.
    pub hook: Option<String>,
    /// What its pane is known by.
    pub window: String,
    /// For `sh -c`.
    pub script: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrival {
    Up,
    /// It runs, but a screen holds it up. Its mail waits.
    Held(Stoppage),
    Exited(Stoppage),
}
