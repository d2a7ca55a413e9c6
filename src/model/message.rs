//! Messages, and the counts that describe an inbox.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::{Failure, Result};

pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    /// The sender's address as the recipient's project sees it, which also names the queue.
    pub from: String,
    pub sent: Timestamp,
    /// Absent when nobody watches an inbox for the answer: a shell, or pm itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Address>,
    /// The id that it was held under, if it was sent with a delay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_as: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    #[serde(flatten)]
    pub envelope: Envelope,
    /// Its place in the sender's queue, from 1.
    pub index: u64,
    pub body: String,
}

/// How many messages arrived, and how many of them were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub sent: u64,
    pub read: u64,
}

impl Tally {
    pub fn unread(self) -> u64 {
        self.sent - self.read
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self { sent: a.sent + b.sent, read: a.read + b.read })
    }
}

pub fn check_body(body: &str) -> Result<()> {
    check_size(body.len())?;
    if body.trim().is_empty() {
        return Err(Failure::invalid("the text is empty", "give it as an argument or on standard input"));
    }
    Ok(())
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Failure::invalid("the text is over the limit of 1 MiB", "save it to a file and send the path"));
    }
    Ok(())
}
