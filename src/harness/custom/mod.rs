//! Any other command. It drives itself with `pm msg wait`, `pm msg read` and `pm agent report`,
//! and those calls are all that pm knows of its state and its conversation.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Harness, Input, Session, Site, Woken, lines};
use crate::model::agent::{Conversation, Pane, Progress};
use crate::model::config::CustomWake;
use crate::model::dialog::{Answer, Dialog};
use crate::model::evidence::{Activity, Observation};
use crate::model::launch::Launch;
use crate::model::transcript::{Entry, Kind, Page, Window};
use crate::model::{Failure, Result, text};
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
    fn name(&self) -> &'static str {
        "custom"
    }

    fn program<'a>(&self, launch: &'a Launch) -> &'a str {
        argv(launch).first().map_or("", String::as_str)
    }

    fn start(&self, site: Site) -> Result<(Command, Box<dyn Session>)> {
        let (instructions, transcript) = (site.dir.join("instructions.md"), site.dir.join("transcript.jsonl"));
        file::write(&instructions, &site.launch.instructions)?;
        let mut command = Command::new(self.program(site.launch));
        command.args(argv(site.launch).iter().skip(1));
        command.env("PM_INSTRUCTIONS", instructions).env(TRANSCRIPT_VARIABLE, &transcript);
        let pastes = site.launch.custom.as_ref().is_some_and(|custom| custom.wake == CustomWake::Paste);
        Ok((command, Box::new(CustomSession { transcript, typed_into: pastes.then(|| site.pane.clone()) })))
    }

    fn can_resume(&self, _: &Conversation) -> bool {
        true
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        let parse = |line: &[u8]| serde_json::from_slice(line).map(|Entry { kind, text }| Entry::new(kind, &text));
        lines::read(&conversation.transcript, window, |line| parse(line).into_iter().collect())
    }

    fn session_variables(&self) -> &'static [&'static str] {
        &["PM_INSTRUCTIONS", TRANSCRIPT_VARIABLE]
    }
}

fn argv(launch: &Launch) -> &[String] {
    launch.custom.as_ref().map_or(&[], |custom| &custom.command)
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
                let conversation = Conversation { id: "custom".into(), transcript: self.transcript.clone() };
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
            Input::Hook { .. } | Input::HookGone(_) | Input::Own(_) => Vec::new(),
        }
    }

    fn wake(&mut self, notice: &str) -> Result<Woken> {
        // The command may well be a shell, so it gets none of what a sender wrote.
        self.type_in(Kind::Notice, &text::summary(notice)).map(|_| Woken::Unobservably)
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        self.type_in(Kind::Person, text)
    }

    fn answer(&mut self, _: &Dialog, _: &[Answer]) -> Result<()> {
        Err(Failure::conflict("pm cannot answer a custom harness's dialogs", "attach and answer in its pane"))
    }
}
