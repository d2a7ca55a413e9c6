//! What can be asked of a project from afar. A call holds names and text, never a path or a way to force.

mod action;
mod reading;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::action::Action;
pub use self::reading::{Excerpt, Offer, Reading};
use super::Context;
use super::machine::wire::Order;
use super::machine::{self, Connection};
use crate::model::{IoContext, Result};

const READS_WITHIN: Duration = Duration::from_secs(30);
const ACTS_WITHIN: Duration = Duration::from_mins(15);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    Read(Reading),
    Act(Action),
}

impl Call {
    /// On whichever machine the project is.
    pub fn make(self, cx: &Context, project: &str) -> Result<Value> {
        let Some((machine, project)) = machine::locate(cx, project)? else { return self.make_here(cx, project) };
        let patience = if matches!(self, Self::Read(_)) { READS_WITHIN } else { ACTS_WITHIN };
        Connection::to(cx, &machine)?.order(cx, &Order::Call { project: project.into(), call: self }, patience)?
    }

    pub fn make_here(self, cx: &Context, project: &str) -> Result<Value> {
        match self {
            Self::Read(reading) => reading.read(cx, project),
            Self::Act(action) => {
                super::hold::recover(cx);
                action.perform(cx, project)
            }
        }
    }
}

impl Reading {
    pub fn of<T: DeserializeOwned>(self, cx: &Context, project: &str) -> Result<T> {
        typed(Call::Read(self).make(cx, project)?)
    }
}

impl Action {
    pub fn on<T: DeserializeOwned>(self, cx: &Context, project: &str) -> Result<T> {
        typed(Call::Act(self).make(cx, project)?)
    }
}

fn typed<T: DeserializeOwned>(result: Value) -> Result<T> {
    serde_json::from_value(result)
        .cannot("read the answer")
        .map_err(|failure| failure.hint("update pm on both machines"))
}

fn json(outcome: Result<impl Serialize>) -> Result<Value> {
    serde_json::to_value(outcome?).cannot("write JSON")
}
