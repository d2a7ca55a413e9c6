//! What a runner does when asked.

use serde::Serialize;

use super::{Ending, Runner};
use crate::harness::{Input, Session};
use crate::model::agent::State;
use crate::model::dialog::Answer;
use crate::model::evidence::Observation;
use crate::model::message::Envelope;
use crate::model::request::Request;
use crate::model::{Failure, Result};
use crate::sys::socket::Responder;

impl Runner {
    pub(super) fn answer(&mut self, id: u64, request: Request, responder: Responder) -> Result<(), Ending> {
        match request {
            Request::Stop => return Err(Ending::Stopped),
            Request::Bridge => {}
            Request::Interrupt => self.respond(responder, Self::interrupt),
            Request::Mode(wanted) => self.respond(responder, |runner| runner.ready_for_keys()?.mode(wanted.as_deref())),
            Request::Hook(call) => drop(self.feed(Input::Hook { id, call, responder })),
            Request::Prompt(text) => self.respond(responder, |runner| runner.prompt(&text)),
            Request::Answer { dialog, answers } => {
                self.respond(responder, |runner| runner.answer_dialog(dialog, &answers))
            }
            Request::Report(report) => self.respond(responder, |runner| {
                runner.feed(Input::Report(report.clone()));
                runner.observe(Observation::Reported(report));
                Ok(())
            }),
            Request::WaitingForMail(is_waiting) => self.respond(responder, |runner| {
                runner.feed(Input::WaitingForMail(is_waiting));
                Ok(())
            }),
        }
        Ok(())
    }

    /// The record is written first, so that the asker's next look shows what it asked for.
    fn respond<T: Serialize>(&mut self, responder: Responder, act: impl FnOnce(&mut Self) -> Result<T>) {
        let result = act(self);
        self.publish();
        let _ = responder.respond(&result);
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        if matches!(self.record.evidence.state().0, State::Parked | State::Starting) {
            self.parking.prompts.push(text.into());
            return Ok(true);
        }
        self.ready_for_keys()?.prompt(text)
    }

    /// For the person's words that cannot be entered as a prompt, when nobody is there to be told.
    pub(super) fn mail_instead(&self, words: &str) {
        let from = self.cx.own_address().seen_from(&self.project.name);
        let _ = self.inbox().deliver(&Envelope { from, sent: self.cx.now(), reply_to: None, held_as: None }, words);
    }

    /// False if there was no turn to interrupt.
    fn interrupt(&mut self) -> Result<bool> {
        let is_in_turn = self.record.evidence.up && !self.record.evidence.is_at_prompt();
        if is_in_turn {
            self.session()?.interrupt()?;
        }
        Ok(is_in_turn)
    }

    fn ready_for_keys(&mut self) -> Result<&mut (dyn Session + 'static)> {
        let agent = &self.launch.agent;
        let way = if self.record.evidence.dialogs.is_empty() { "" } else { "with `pm agent answer` or " };
        match self.record.evidence.state() {
            // A key would answer whatever is on its screen.
            (State::Asking, reason) => Err(Failure::conflict(
                format!("{agent} is asking something: {}", reason.unwrap_or_default()),
                format!("answer that first, {way}in its pane"),
            )),
            (State::Starting, _) => {
                Err(Failure::conflict(format!("{agent} is still starting"), "try again in a moment"))
            }
            _ => self.session(),
        }
    }

    fn answer_dialog(&mut self, id: String, answers: &[Answer]) -> Result<()> {
        let dialog = self.record.evidence.dialogs.iter().find(|dialog| dialog.id == id).cloned();
        let dialog = dialog
            .ok_or_else(|| Failure::conflict("that dialog has been answered already", "look at the agent again"))?;
        dialog.check(answers)?;
        self.session()?.answer(&dialog, answers)?;
        self.observe(Observation::DialogClosed(id));
        Ok(())
    }
}
