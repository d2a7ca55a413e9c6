//! The moments in a conversation at which pm has a say, in terms that every harness shares.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    Start(Start),
    /// The person's. A wake for mail is none: what it brings comes with the message.
    Prompt(String),
    /// Of these files, before it is made.
    Edit(Vec<PathBuf>),
    Edited(Vec<PathBuf>),
    /// A read counts one, and a search two.
    Explored(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// What pm said before is not in it.
    Fresh,
    Resumed,
    Compacted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Occasion {
    pub moment: Moment,
    pub conversation: String,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// For the model to read.
    Context(String),
    /// Why the edit is not made.
    Refusal(String),
}
