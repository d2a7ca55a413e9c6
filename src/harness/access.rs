//! Whether a harness could start to work now, as its own commands and files tell.

use std::process::{Command, Output};
use std::time::Duration;

use serde::Serialize;

use crate::sys::process;

const ANSWERS_WITHIN: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Access {
    /// None if it does not say.
    pub logged_in: Option<bool>,
    /// The command that logs in.
    pub login: Option<&'static str>,
    /// Whether it starts in the directory without asking. None if it never asks.
    pub trusted: Option<bool>,
}

pub(super) fn ask(program: &str, args: &[&str]) -> Option<Output> {
    process::output_within(Command::new(program).args(args), "", ANSWERS_WITHIN).ok()
}
