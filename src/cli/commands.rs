//! The table of commands: one for each operation, and the few that are processes of their own.

use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches};

use super::present::Present;
use super::{JSON, demo, internal, stdio};
use crate::model::{IoContext, Result};
use crate::ops::{self, Context, Operation};

pub struct Entry {
    pub name: &'static str,
    pub define: fn(Command) -> Command,
    pub run: fn(&ArgMatches) -> Result<ExitCode>,
}

macro_rules! entries {
    ($($operation:ty,)*) => {
        &[
            internal::TUI,
            demo::DEMO,
            $(Entry::of::<$operation>(),)*
            internal::HOOK,
            internal::RUNNER,
            internal::DRIVER,
            internal::BACK,
        ]
    };
}

pub static ALL: &[Entry] = ops::catalog!(entries);

impl Entry {
    const fn of<O: Operation<Output: Present>>() -> Self {
        Self { name: O::NAME, define: O::augment_args, run: perform::<O> }
    }

    pub fn is_named_by(&self, words: &[String]) -> bool {
        self.name.split(' ').enumerate().all(|(place, word)| words.get(place).is_some_and(|given| given == word))
    }
}

pub fn parse<T: FromArgMatches>(matches: &ArgMatches) -> T {
    T::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

fn perform<O: Operation<Output: Present>>(matches: &ArgMatches) -> Result<ExitCode> {
    let mut operation: O = parse(matches);
    if let Some(text) = operation.piped_text().filter(|text| *text == "-") {
        *text = stdio::read_piped()?;
    }
    show(operation, matches)
}

pub fn show<O: Operation<Output: Present>>(operation: O, matches: &ArgMatches) -> Result<ExitCode> {
    let cx = Context::from_env()?;
    let output = operation.run(&cx);
    cx.take_warnings().iter().for_each(|warning| stdio::report("warning", warning));
    let output = output?;
    output.problems().iter().for_each(|problem| stdio::report("warning", problem));
    let text =
        if matches.get_flag(JSON) { serde_json::to_string(&output).cannot("write JSON")? } else { output.present() };
    stdio::print(&text).map(|()| ExitCode::SUCCESS)
}
