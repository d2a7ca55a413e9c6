//! What can be asked of a project from afar. A call holds names and text, never a path or a way to force.

mod action;
mod reading;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::action::Action;
pub use self::reading::Reading;
use super::Context;
use crate::model::{IoContext, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Call {
    Read(Reading),
    Act(Action),
}

impl Call {
    pub fn make(self, cx: &Context, project: &str) -> Result<Value> {
        match self {
            Self::Read(reading) => reading.read(cx, project),
            Self::Act(action) => {
                super::hold::recover(cx);
                action.perform(cx, project)
            }
        }
    }
}

fn json(outcome: Result<impl Serialize>) -> Result<Value> {
    serde_json::to_value(outcome?).cannot("write JSON")
}
