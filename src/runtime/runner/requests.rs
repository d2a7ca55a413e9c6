//! What a runner does when asked.

use serde::Serialize;

use super::{Ending, Runner};
use crate::harness::Input;
use crate::model::agent::State;
use crate::model::dialog::Answer;
use crate::model::evidence::Observation;
use crate::model::request::Request;
use crate::model::{Failure, Result};
use crate::sys::socket::Responder;

impl Runner {
    pub(super) fn answer(&mut self, id: u64, request: Request, responder: Responder) -> Option<Ending> {
        match request {
            Request::Stop => return Some(Ending::Stopped),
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
        None
    }

    /// The record is written first, so that the asker's next look shows what it asked for.
    fn respond<T: Serialize>(&mut self, responder: Responder, act: impl FnOnce(&mut Self) -> Result<T>) {
        let result = act(self);
        self.publish();
        let _ = responder.respond(&result);
    }

    fn prompt(&mut self, text: &str) -> Result<bool> {
        let agent = &self.launch.agent;
        match self.record.evidence.state() {
            // Enter would answer whatever is on its screen.
            (State::Asking, reason) => Err(Failure::conflict(
                format!("{agent} is asking something: {}", reason.unwrap_or_default()),
                "answer that first, with `pm agent answer` or in its pane",
            )),
            (State::Starting, _) => {
                Err(Failure::conflict(format!("{agent} is still starting"), "try again in a moment"))
            }
            _ => self.session.prompt(text),
        }
    }

    fn answer_dialog(&mut self, id: String, answers: &[Answer]) -> Result<()> {
        let dialog = self.record.evidence.dialogs.iter().find(|dialog| dialog.id == id);
        let dialog = dialog
            .ok_or_else(|| Failure::conflict("that dialog has been answered already", "look at the agent again"))?;
        dialog.check(answers)?;
        let outcome = self.session.answer(dialog, answers);
        self.observe(Observation::DialogClosed(id));
        outcome
    }
}
