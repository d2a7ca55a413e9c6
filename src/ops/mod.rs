//! Operations: typed functions that return data. Each is declared once, in one file, and serves
//! every front end.

pub mod activity;
pub mod agent;
pub mod ask;
pub mod auto;
pub mod call;
mod catalog;
pub mod checks;
pub mod chores;
pub mod comment;
pub mod config;
pub mod consolidate;
pub mod context;
pub mod cost;
pub mod decision;
pub mod digest;
pub mod docs;
pub mod doctor;
pub mod doctrine;
pub mod errand;
pub mod feat;
pub mod forecast;
pub mod guide;
pub mod harness;
pub mod hold;
pub mod import;
pub mod job;
pub mod machine;
pub mod memory;
pub mod msg;
pub mod onboard;
pub mod pr;
pub mod project;
pub mod queue;
pub mod recap;
pub mod report;
pub mod review;
pub mod round;
pub mod rules;
pub mod schedule;
pub mod search;
pub mod serve;
pub mod session;
pub mod sideline;
pub mod snapshot;
pub mod state;
pub mod status;
pub mod task;
pub mod tmux;
pub mod toolset;
pub mod undo;
pub mod update;
pub mod workflow;

use serde::Serialize;

pub(crate) use self::catalog::catalog;
pub use self::catalog::unasked;
pub use self::context::Context;
use crate::model::Result;

/// The struct is the input, and its doc comments are the help.
pub trait Operation: clap::Args {
    /// The words after `pm`.
    const NAME: &'static str;
    const UNASKED: Unasked;
    type Output: Serialize;

    /// The text for which `-` means standard input.
    fn piped_text(&mut self) -> Option<&mut String> {
        None
    }

    /// What to ask the person before it runs. It may fix its target here, so that the answer is about that.
    fn question(&mut self, _cx: &Context, _has_terminal: bool) -> Result<Option<String>> {
        Ok(None)
    }

    /// The file that a person at a terminal is given to edit, in place of the result.
    fn file_to_edit(&self, _cx: &Context) -> Result<Option<std::path::PathBuf>> {
        Ok(None)
    }

    fn run(self, cx: &Context) -> Result<Self::Output>;
}

/// Who may run an operation without their harness asking the person first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unasked {
    AnyAgent,
    Orchestrator,
    NoAgent,
}
