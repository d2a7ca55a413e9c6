//! What two pms say to each other, as one line of JSON each. They may be of different versions, so only add to it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Parcel;
use crate::model::address::Address;
use crate::model::snapshot::Snapshot;
use crate::model::{Failure, Result};
use crate::ops::call::Call;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Asks for news from now on, also of these agents' conversations. Whoever wants them has to repeat it.
    Follow(Vec<Address>),
    /// The order is a plain value here, so that one which this pm does not know can be refused by its id.
    Order { id: u64, order: Value },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Snapshot,
    Call { project: String, call: Call },
    Mail(Parcel),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// The first line. A login shell may print anything before it.
    Hello {
        pm: String,
        machine: String,
    },
    News(News),
    Outcome {
        id: u64,
        outcome: Outcome,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub result: Result<Value>,
    pub warnings: Vec<Failure>,
}

/// Every [`Request::Follow`] is answered with news, if only of nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct News {
    pub snapshot: Option<std::sync::Arc<Snapshot>>,
    /// The kinds of file that have changed.
    pub changes: Vec<String>,
}
