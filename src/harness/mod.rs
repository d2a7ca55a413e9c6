//! Every harness behind one interface. An adapter turns what its harness does into
//! [`Observation`]s, and what pm wants into that harness's own channels.

mod claude;
mod custom;
mod lines;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

pub use custom::{TRANSCRIPT_VARIABLE, append_entry};

use crate::model::Result;
use crate::model::agent::{Conversation, Pane, Report};
use crate::model::dialog::{Answer, Dialog};
use crate::model::evidence::Observation;
use crate::model::launch::Launch;
use crate::model::request::HookCall;
use crate::model::transcript::{Page, Window};
use crate::sys::socket::Responder;

pub static BUILT_IN: [&dyn Harness; 1] = [&claude::ClaudeCode];

pub fn built_in(name: &str) -> Option<&'static dyn Harness> {
    BUILT_IN.into_iter().find(|harness| harness.name() == name)
}

/// The adapter for an agent that was launched on `name`.
pub fn adapter(name: &str) -> &'static dyn Harness {
    built_in(name).unwrap_or(&custom::Custom)
}

pub trait Harness: Sync {
    fn name(&self) -> &'static str;

    /// The program that must be on `PATH`.
    fn program<'a>(&self, launch: &'a Launch) -> &'a str;

    /// The command for the agent's pane, and the adapter's state for as long as that runs.
    fn start(&self, site: Site) -> Result<(Command, Box<dyn Session>)>;

    fn can_resume(&self, conversation: &Conversation) -> bool;

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page>;

    /// What a harness that has not come up is asking for, judging by its screen.
    fn asks_at_start(&self, _screen: &str) -> Option<&'static str> {
        None
    }

    /// What it sets for its own shell commands, which an agent launched from one must not inherit.
    fn session_variables(&self) -> &'static [&'static str] {
        &[]
    }
}

/// Where an agent is being started.
pub struct Site<'a> {
    pub launch: &'a Launch,
    pub pane: &'a Pane,
    /// The adapter's own directory for this agent.
    pub dir: PathBuf,
    /// Lets the adapter's threads send it an [`Input::Own`].
    pub post: Arc<dyn Fn(serde_json::Value) + Send + Sync>,
}

pub trait Session {
    fn receive(&mut self, input: Input) -> Vec<Observation>;

    /// Starts a turn about `notice` without touching the person's draft.
    fn wake(&mut self, notice: &str) -> Result<Woken>;

    /// Gives up the channel that lost a wake. False if there is no other.
    fn fall_back(&mut self) -> bool {
        false
    }

    /// Enters a person's words as their prompt. False if this harness takes them only as mail.
    fn prompt(&mut self, text: &str) -> Result<bool>;

    /// `answers` has been checked against `dialog`, which is open.
    fn answer(&mut self, dialog: &Dialog, answers: &[Answer]) -> Result<()>;
}

pub enum Input {
    /// The command is running.
    Started,
    Hook {
        id: u64,
        call: HookCall,
        responder: Responder,
    },
    /// The process of an earlier hook has ended.
    HookGone(u64),
    Own(serde_json::Value),
    WaitingForMail(bool),
    Report(Report),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Woken {
    /// A [`Observation::Prompted`] follows, unless the wake was lost.
    TurnFollows,
    Unobservably,
}
