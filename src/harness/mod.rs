//! Every harness behind one interface. An adapter turns what its harness does into
//! [`Observation`]s, and what pm wants into that harness's own channels.

mod access;
mod claude;
mod codex;
mod connecting;
mod custom;
pub mod guidance;
mod headless;
mod json;
mod lines;
mod opencode;
mod rpc;
mod site;

use std::path::Path;
use std::process::Command;

pub use access::Access;
pub use connecting::Connecting;
pub use custom::{TRANSCRIPT_VARIABLE, append_entry};
pub use headless::{Errand, Reach};
pub use site::{Post, RUNNER_VARIABLE, Site};

use crate::model::agent::{Conversation, Record, Report};
use crate::model::connection::Addition;
use crate::model::cost::{Cursors, Spend};
use crate::model::dialog::{Answer, Dialog};
use crate::model::evidence::Observation;
use crate::model::launch::Launch;
use crate::model::request::HookCall;
use crate::model::transcript::{Page, Window};
use crate::model::{Failure, Result};
use crate::sys::socket::{Connection, Responder};

pub static BUILT_IN: [&dyn Harness; 3] = [&claude::ClaudeCode, &codex::Codex, &opencode::Opencode];

pub fn built_in(name: &str) -> Option<&'static dyn Harness> {
    BUILT_IN.into_iter().find(|harness| harness.facts().name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.into_iter().map(|harness| harness.facts().name)
}

pub fn first_installed() -> Option<&'static str> {
    BUILT_IN.into_iter().map(Harness::facts).find(|facts| which::which(facts.program).is_ok()).map(|facts| facts.name)
}

/// The adapter for an agent that was launched on `name`.
pub fn adapter(name: &str) -> &'static dyn Harness {
    built_in(name).unwrap_or(&custom::Custom)
}

/// The harness from whose shell this process was started, and that session's own mark.
pub fn surrounding_session() -> Option<(&'static str, String)> {
    let mut facts = BUILT_IN.into_iter().map(Harness::facts);
    facts.find_map(|facts| {
        Some((facts.name, facts.identity_variables.iter().find_map(|name| crate::sys::env::var(name))?))
    })
}

/// The program that a launch needs on `PATH`.
pub fn program(launch: &Launch) -> &str {
    let custom = || launch.custom.as_ref()?.command.first().map(String::as_str);
    built_in(&launch.harness).map(|harness| harness.facts().program).or_else(custom).unwrap_or_default()
}

/// What is fixed about a harness.
#[derive(Default)]
pub struct Facts {
    pub name: &'static str,
    pub program: &'static str,
    pub tested_version: &'static str,
    /// What it sets for its own shell commands, which an agent launched from one must not inherit.
    pub session_variables: &'static [&'static str],
    /// Those of them that tell its sessions apart, the best first.
    pub identity_variables: &'static [&'static str],
    /// Words, in lower case, on each screen that can hold up its start, and what that screen wants.
    pub start_screens: &'static [(&'static str, &'static str)],
    /// The permission modes that `pm agent mode` can usually switch to.
    pub modes: Vec<&'static str>,
    /// Whether a turn keeps the mode that it began in.
    pub has_mode_for_each_turn: bool,
    /// What its prompt shows, for a harness that can be reached before it can take a key or an interrupt.
    pub prompt_sign: Option<char>,
    /// Whether its shell commands may be sandboxed, so that pm's must be relayed.
    pub is_sandboxed: bool,
}

pub trait Harness: Sync {
    fn facts(&self) -> Facts;

    /// How it stands for a start in `checkout`. It has to be installed.
    fn access(&self, _checkout: &Path) -> Access {
        Access::default()
    }

    /// Refuses a launch that the user's own settings rule out, or says what they take away from it.
    fn vet(&self, _launch: &Launch) -> Result<Option<String>> {
        Ok(None)
    }

    /// The command for the agent's pane, and the adapter's state for as long as that runs.
    fn start(&self, site: &Site) -> Result<(Command, Box<dyn Session>)>;

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page>;

    /// The model's replies after `cursors`, which it moves on.
    fn spends(&self, _conversation: &Conversation, _cursors: &mut Cursors) -> Result<Vec<Spend>> {
        Ok(Vec::new())
    }

    /// A conversation in which nothing was said may not exist as far as the harness knows.
    fn can_resume(&self, conversation: &Conversation) -> bool {
        self.read(conversation, Window::last(1)).is_ok_and(|page| !page.passages.is_empty())
    }

    /// Whether its screen, without faint text, certainly shows no draft.
    fn input_is_empty(&self, _screen: &str) -> bool {
        false
    }

    /// What gives the person's own sessions in a checkout pm's tools, commands and hooks.
    fn connection(&self, _connecting: &Connecting) -> Vec<Addition> {
        Vec::new()
    }

    /// The session from which an MCP call with this `_meta` comes, as its hooks and its shell name that.
    fn session_of_call(&self, _meta: &serde_json::Value) -> Option<String> {
        None
    }

    /// Runs one prompt with no terminal, and returns the last thing said.
    fn run_errand(&self, _errand: &mut Errand) -> Result<String> {
        Err(unsupported("run a prompt headlessly"))
    }
}

pub trait Session {
    fn receive(&mut self, input: Input) -> Vec<Observation>;

    /// The way that mail reaches it now, in a few words.
    fn channel(&self) -> &'static str;

    /// Starts a turn about `notice` without touching the person's draft.
    fn wake(&mut self, notice: &str) -> Result<Woken>;

    /// Gives up the channel that lost a wake. False if there is no other.
    fn fall_back(&mut self) -> bool {
        false
    }

    /// Enters a person's words as their prompt. False if it can take them only as mail.
    fn prompt(&mut self, text: &str) -> Result<bool>;

    /// Gives back those of the person's words that its model has yet to get.
    fn take_unheard(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// `answers` has been checked against `dialog`, which is open.
    fn answer(&mut self, _dialog: &Dialog, _answers: &[Answer]) -> Result<()> {
        Err(unsupported("answer a dialog"))
    }

    /// Ends the turn that is running.
    fn interrupt(&mut self) -> Result<()> {
        Err(unsupported("interrupt a turn"))
    }

    /// The permission mode, after switching to `wanted` if that is given.
    fn mode(&mut self, _wanted: Option<&str>) -> Result<String> {
        Err(unsupported("show or switch a permission mode"))
    }
}

/// The lines between the last two rules of a screen, which is where a person types.
fn ruled_box(screen: &str) -> Vec<&str> {
    let lines: Vec<_> = screen.lines().map(str::trim_end).collect();
    lines.rsplit(|line| line.starts_with('─')).nth(1).unwrap_or_default().into()
}

/// What an agent goes on with, and whether that has to be forked once more.
pub fn continuation(last: &Record) -> Option<(Conversation, bool)> {
    let choices = [(&last.forked_from, true), (&last.evidence.conversation, false)];
    let mut known =
        choices.into_iter().filter_map(|(conversation, is_source)| Some((conversation.clone()?, is_source)));
    known.find(|(conversation, _)| adapter(&last.harness).can_resume(conversation))
}

fn unsupported(action: &str) -> Failure {
    Failure::conflict(format!("pm cannot {action} on this harness"), "attach and do it in the agent's pane")
}

fn dialog_is_gone() -> Failure {
    Failure::conflict("that dialog has closed", "look at the agent again")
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
    /// The harness has opened its channel to the adapter.
    Bridge(Connection),
    /// What one of the adapter's own threads posted.
    Own(serde_json::Value),
    WaitingForMail(bool),
    Report(Report),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Woken {
    /// Unless the wake was lost, a [`Observation::Prompted`] follows within this time.
    TurnWithin(std::time::Duration),
    Unobservably,
}

impl Woken {
    /// For a channel that takes what it is given, and is at worst slow.
    const SURELY: Self = Self::TurnWithin(std::time::Duration::from_secs(30));
}
