//! The command line: parse, call an operation, present what it returns.

mod afar;
mod commands;
mod complete;
mod demo;
mod help;
mod internal;
mod manual;
mod onboard;
mod shell;
mod stdio;

use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};

use self::commands::Entry;
use crate::model::failure::Kind;
use crate::model::{Result, release};
use crate::sys;

const JSON: &str = "json";

/// The words that only lead to other commands.
const GROUPS: &[(&str, &str)] = &[
    ("auto", "Keep an agent moving towards a goal while you are away"),
    ("job", "Hand work to headless runs in worktrees of their own"),
    ("round", "Keep and judge the rounds of a review or planning loop"),
    ("rules", "Put the rules for filing work into AGENTS.md"),
    ("task", "Plan, claim and finish the tasks of the backlog"),
    ("comment", "Leave and read comments on tasks"),
    ("report", "File and read reports on the work done for tasks"),
    ("decision", "Read, change and remove one decision"),
    ("consolidate", "Make decisions and tasks of what reports and comments say"),
    ("feat comment", "Comment on a feature's change, and send that to its team"),
    ("queue", "Land features one at a time, each only if the merged result passes the checks"),
    ("machine", "Show and steer the projects of other machines, over SSH"),
    ("tmux", "Put what needs you into tmux itself"),
    ("feat pr", "Open and update a feature's GitHub pull request"),
    ("state", "Carry projects and settings to other machines through git remotes"),
    ("config", "Read and change settings"),
    ("harness", "See the harnesses, and customise what agents are given"),
    ("harness agents", "List the agent definitions, and copy bundled ones out to edit"),
    ("harness skills", "List the skills, and copy bundled ones out to edit"),
    ("feat", "Start, follow, merge and delete features"),
    ("feat summary", "Read and write a feature's hand-off to the orchestrator"),
    ("agent", "Start, stop, read and answer agents"),
    ("msg", "Send and read messages"),
    ("workflow", "See the workflows, and copy bundled ones out to edit"),
];

pub fn main() -> ExitCode {
    sys::env::note_start();
    sys::resolver::use_built_in_lookups();
    let words = words();
    // Hooks and agents call pm all day, so only the command that is named gets built.
    let with_those_below = |named: &Entry| tree(commands::ALL.iter().filter(|entry| entry.is_at_or_below(named)));
    let outcome = match (commands::named_by(&words), words.first().and_then(|first| help::redirection(first))) {
        (None, Some(redirection)) => Err(redirection),
        (None, None) if words.iter().all(|word| word == "--version") => run(&tree([]).get_matches()),
        (named, _) => run(&named.map_or_else(command, with_those_below).get_matches()),
    };
    outcome.unwrap_or_else(|failure| {
        stdio::report("error", &failure);
        ExitCode::from(if failure.kind == Kind::Invalid { 2 } else { 1 })
    })
}

/// The arguments, with the command's name first.
fn words() -> Vec<String> {
    let mut words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if words.first().is_some_and(|first| first == "--json") {
        let first_flag = words.iter().skip(1).position(|word| word.starts_with('-')).map_or(words.len(), |at| at + 1);
        words[..first_flag].rotate_left(1);
    }
    words
}

/// The definition of the whole command line.
pub fn command() -> Command {
    tree(commands::ALL).help_template(help::overview())
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let (mut words, mut leaf) = (Vec::new(), matches);
    while let Some((word, below)) = leaf.subcommand() {
        words.push(word.to_owned());
        leaf = below;
    }
    commands::named_by(&words).map_or_else(|| internal::dashboard(leaf), |entry| (entry.run)(leaf))
}

fn tree(entries: impl IntoIterator<Item = &'static Entry>) -> Command {
    let json = Arg::new(JSON).long(JSON).global(true).action(ArgAction::SetTrue).help("Print the result as JSON");
    let root = Command::new("pm")
        .version(release::VERSION)
        .about("Run many coding agents and look only at what needs you.\nWith no command, opens the dashboard.")
        .arg(json.display_order(usize::MAX >> 1));
    entries.into_iter().fold(root, |root, entry| graft(root, entry, 0))
}

/// Adds `entry` below `parent`, which stands for the first `at` bytes of its name.
fn graft(parent: Command, entry: &'static Entry, at: usize) -> Command {
    let Some((word, _)) = entry.name[at..].split_once(' ') else {
        let command = (entry.define)(Command::new(&entry.name[at..]));
        return parent.subcommand(help::examples(entry).into_iter().fold(command, Command::after_help));
    };
    let end = at + word.len();
    let about = GROUPS.iter().find(|(name, _)| *name == &entry.name[..end]).map_or("", |(_, about)| about);
    let group = || Command::new(word).about(about).subcommand_required(true).arg_required_else_help(true);
    let parent = if parent.find_subcommand(word).is_some() { parent } else { parent.subcommand(group()) };
    parent.mut_subcommand(word, |group| graft(group, entry, end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &Command) {
        assert!(
            command.is_hide_set() || command.get_about().is_some_and(|about| !about.to_string().is_empty()),
            "{}",
            command.get_name()
        );
        command.get_subcommands().for_each(check);
    }

    #[test]
    fn every_command_is_well_formed_and_described() {
        check(&command());
        command().debug_assert();
    }
}
