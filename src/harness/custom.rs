//! Any other command. It drives itself with `pm msg wait`, `pm msg read` and `pm agent report`,
//! and those calls are all that pm knows of its state and its conversation.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Facts, Harness, Input, Session, Site, Woken, lines};
use crate::model::agent::{Conversation, Pane, Progress};
use crate::model::config::CustomWake;
use crate::model::evidence::{Activity, Observation};
use crate::model::transcript::{Entry, Kind, Page, Window};
use crate::model::{Result, text};
use crate::store::file;
use crate::tmux::Tmux;

/// Names the file that holds a custom agent's conversation. Only custom agents have it.
pub const TRANSCRIPT_VARIABLE: &str = "PM_TRANSCRIPT";

/// The conversation is a courtesy, so failing to extend it fails nothing else.
pub fn append_entry(transcript: &Path, kind: Kind, text: &str) {
    let _ = file::append_json(transcript, &Entry::new(kind, text));
}

pub struct Custom;

impl Harness for Custom {
    fn facts(&self) -> Facts {
        Facts { session_variables: &["PM_INSTRUCTIONS", TRANSCRIPT_VARIABLE], ..Facts::default() }
    }

    fn start(&self, site: &Site) -> Result<(Command, Box<dyn Session>)> {
        let transcript = site.dir.join("transcript.jsonl");
        let mut command = site.command();
        command.args(site.launch.custom.iter().flat_map(|custom| custom.command.iter().skip(1)));
        command.env("PM_INSTRUCTIONS", site.write_instructions()?).env(TRANSCRIPT_VARIABLE, &transcript);
        let pastes = site.launch.custom.as_ref().is_some_and(|custom| custom.wake == CustomWake::Paste);
        Ok((command, Box::new(CustomSession { transcript, typed_into: pastes.then(|| site.pane.clone()) })))
    }

    fn can_resume(&self, _: &Conversation) -> bool {
        true
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        let parse = |line: &[u8]| serde_json::from_slice(line).map(|Entry { kind, text }| Entry::new(kind, &text));
        lines::read(conversation, window, |line| parse(line).into_iter().collect())
    }
}

struct CustomSession {
    transcript: PathBuf,
    /// Its pane, if the config lets pm type there.
    typed_into: Option<Pane>,
}

impl CustomSession {
    fn type_in(&self, kind: Kind, text: &str) -> Result<bool> {
        let Some(pane) = &self.typed_into else { return Ok(false) };
        Tmux::of(pane).submit(&pane.id, text)?;
        append_entry(&self.transcript, kind, text);
        Ok(true)
    }
}

impl Session for CustomSession {
    fn receive(&mut self, input: Input) -> Vec<Observation> {
        match input {
            Input::Started => {
                let conversation = Conversation::new("custom", &self.transcript);
                vec![Observation::Conversation(conversation), Observation::CameUp]
            }
            Input::WaitingForMail(true) => vec![Observation::Activity(Activity::Idle)],
            Input::WaitingForMail(false) => vec![Observation::Activity(Activity::Busy)],
            Input::Report(report) => {
                append_entry(&self.transcript, Kind::Agent, &report.text);
                vec![Observation::Activity(match report.progress {
                    Progress::Working => Activity::Busy,
                    Progress::Monitoring => Activity::Background,
                    Progress::Blocked | Progress::Done => Activity::Idle,
                })]
            }
            _ => Vec::new(),
        }
    }

    fn channel(&self) -> &'static str {
        if self.typed_into.is_some() { "a paste into its pane" } else { "its own `pm msg wait`" }
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        // The command may well be a shell, so it gets none of what a sender wrote.
        self.type_in(Kind::Notice, &text::summary(notice)).map(|_| Woken::Unobservably)
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        self.type_in(Kind::Person, text)
    }
}
