//! The table of commands: one for each operation, and the few that are processes of their own.

use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches};

use super::{JSON, afar, demo, internal, stdio};
use crate::harness::Site;
use crate::model::request::Relayed;
use crate::model::scope::MAIN;
use crate::model::{IoContext, Result};
use crate::ops::{self, Context, Operation, Unasked, hold};
use crate::present::Present;
use crate::sys::{env, hatch, interactive};

pub struct Entry {
    pub name: &'static str,
    pub define: fn(Command) -> Command,
    pub run: fn(&ArgMatches) -> Result<ExitCode>,
}

macro_rules! entries {
    ($($operation:ty,)*) => {
        &[
            internal::TUI,
            internal::SERVE,
            demo::DEMO,
            super::shell::COMPLETIONS,
            super::shell::MAN,
            super::onboard::ONBOARD,
            $(Entry::of::<$operation>(),)*
            internal::MCP,
            internal::HOOK,
            internal::GUIDE,
            internal::BRIDGE,
            afar::REMOTE,
            afar::ENTER,
            internal::RUNNER,
            internal::DRIVER,
            internal::WORKER,
            internal::SIDELINE,
            internal::CHECKPOINT,
            internal::SPARE,
            internal::BACK,
            internal::JUMP,
            internal::TAP,
        ]
    };
}

pub static ALL: &[Entry] = ops::catalog!(entries);

impl Entry {
    const fn of<O: Operation<Output: Present>>() -> Self {
        Self { name: O::NAME, define: O::augment_args, run: perform::<O> }
    }

    pub fn is_at_or_below(&self, other: &Self) -> bool {
        self.name.strip_prefix(other.name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    }
}

/// The command whose name takes up the most of `words`.
pub fn named_by(words: &[String]) -> Option<&'static Entry> {
    let is_named = |entry: &&Entry| {
        entry.name.split(' ').enumerate().all(|(place, word)| words.get(place).is_some_and(|given| given == word))
    };
    ALL.iter().filter(is_named).max_by_key(|entry| entry.name.len())
}

pub fn parse<T: FromArgMatches>(matches: &ArgMatches) -> T {
    T::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

fn perform<O: Operation<Output: Present>>(matches: &ArgMatches) -> Result<ExitCode> {
    let mut operation: O = parse(matches);
    if let Some(exit) = afar::forward::<O>(matches, operation.piped_text().is_some_and(|text| text == "-"))? {
        return Ok(exit);
    }
    let mut piped = String::new();
    if let Some(text) = operation.piped_text().filter(|text| *text == "-") {
        piped = stdio::read_piped()?;
        text.clone_from(&piped);
    }
    match env::var(Site::HATCH_VARIABLE).filter(|_| is_relayed::<O>()) {
        Some(dir) => {
            let relayed = hatch::ask(
                dir.as_ref(),
                &Relayed { args: super::words(), stdin: piped, dir: std::env::current_dir().ok() },
            );
            Ok(stdio::replay(&relayed.cannot("reach this agent's runner")?))
        }
        None => show(operation, matches),
    }
}

/// What an agent may do unasked, its runner does for it. All else runs where it is, and so takes
/// the harness's leave to get out of a sandbox.
fn is_relayed<O: Operation>() -> bool {
    let is_in_main = || env::var("PM_SCOPE").as_deref() == Some(MAIN);
    O::UNASKED == Unasked::AnyAgent || (O::UNASKED == Unasked::Orchestrator && is_in_main())
}

pub fn show<O: Operation<Output: Present>>(mut operation: O, matches: &ArgMatches) -> Result<ExitCode> {
    let cx = Context::from_env()?;
    hold::recover(&cx);
    ops::memory::note_sign_of_life(&cx);
    if stdio::has_terminal()
        && !matches.get_flag(JSON)
        && let Some(path) = operation.file_to_edit(&cx)?
    {
        return interactive::edit(&path).cannot_at("edit", &path).map(|()| ExitCode::SUCCESS);
    }
    let question = operation.question(&cx, stdio::has_terminal());
    let output = question
        .and_then(|question| question.map_or(Ok(()), |question| stdio::confirm(&question)))
        .and_then(|()| operation.run(&cx));
    cx.take_warnings().iter().for_each(|warning| stdio::report("warning", warning));
    let output = output?;
    output.problems().iter().for_each(|problem| stdio::report("warning", problem));
    let text =
        if matches.get_flag(JSON) { serde_json::to_string(&output).cannot("write JSON")? } else { output.present() };
    stdio::print(&text).map(|()| if output.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
