//! `pm onboard` at a terminal: its questions, and the way to the supervisor's pane.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ArgMatches, Args};

use super::commands::{self, Entry};
use super::{JSON, stdio};
use crate::model::agent::Pane;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::onboard::{self, Onboard, Onboarded, Survey};
use crate::ops::{Context, Operation, hold};
use crate::present::Present;
use crate::store::onboarding::TMUX_LINE;
use crate::tmux::{self, Tmux};

pub const ONBOARD: Entry = Entry { name: Onboard::NAME, define: Onboard::augment_args, run };

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let mut operation: Onboard = commands::parse(matches);
    if matches.get_flag(JSON) || !stdio::has_terminal() {
        return commands::show(operation, matches);
    }
    let cx = Context::from_env()?;
    hold::recover(&cx);
    if onboard::home(&cx)?.is_none() {
        interview(&mut operation, Survey::of(&cx)?)?;
    }
    let outcome = operation.run(&cx);
    cx.take_warnings().iter().for_each(|warning| stdio::report("warning", warning));
    let onboarded = Onboarded { survey: None, ..outcome? };
    stdio::print(&onboarded.present())?;
    enter(&onboarded.pane).map(|()| ExitCode::SUCCESS)
}

fn interview(operation: &mut Onboard, survey: Survey) -> Result<()> {
    stdio::print(&survey.present())?;
    while let (None, [usual, _, ..]) = (&operation.harness, &survey.choices[..]) {
        let answer =
            ask(&format!("Which harness shall the supervisor run on: {}? [{usual}]", survey.choices.join(", ")))?;
        let begun: Vec<_> = survey.choices.iter().filter(|name| name.starts_with(&answer)).collect();
        let is_meant = |name: &&String| answer.is_empty() || begun.len() == 1 || **name == answer;
        operation.harness = begun.iter().copied().find(is_meant).cloned();
    }
    let can_start = operation.harness.is_some() || !survey.choices.is_empty();
    if let Some(path) = survey.tmux_config.as_ref().filter(|_| can_start && !operation.tmux_line) {
        let offer = "pm's tmux plugin puts what needs you on the status line";
        let answer = ask(&format!("{offer}.\nAdd {TMUX_LINE} to {}, keeping a backup? [y/N]", path.display()))?;
        operation.tmux_line = ["y", "yes"].contains(&answer.to_lowercase().as_str());
    }
    operation.survey = Some(survey);
    Ok(())
}

fn ask(question: &str) -> Result<String> {
    let (_, mut answer) = (write!(io::stderr(), "{} ", text::printable(question)), String::new());
    match io::stdin().read_line(&mut answer).cannot("read the answer")? {
        0 => Err(Failure::conflict("nothing was changed", "run `pm onboard` again when you are ready")),
        _ => Ok(answer.trim().into()),
    }
}

/// Returns at once inside tmux, and otherwise when the person detaches.
fn enter(pane: &Pane) -> Result<()> {
    let tmux = Tmux::of(pane);
    let is_inside = tmux::own_server().as_ref() == Some(&pane.server);
    if let Some((client, _)) = is_inside.then(|| tmux.current_client()).transpose()?.flatten() {
        return tmux.switch(&client, &pane.id, None);
    }
    let greeting = format!("{} d leaves the supervisor running; `pm onboard` comes back", tmux.option("prefix")?);
    tmux.attach(&pane.id, &greeting)?.wait().map(drop).cannot("wait for tmux")
}
