//! What the help adds to the commands' own words: one screen that lists them all, and examples.

use clap::builder::{StyledStr, Styles};

use super::commands::{self, Entry};
use crate::model::Failure;

const EXAMPLES: &str = include_str!("../../assets/examples.txt");

/// Every first word of a command, but for second names.
const TOPICS: [(&str, &str); 11] = [
    ("Start", "tui demo onboard init register"),
    ("What needs you", "status asks answer digest activity search cost"),
    ("Features", "feat queue undo"),
    ("Agents", "agent msg ask auto job run"),
    ("Backlog", "task comment report import"),
    ("Knowledge", "decide why decision recap docs notes consolidate"),
    ("Guidance", "workflow doctrine rules round harness mcp"),
    ("Projects", "list open close delete"),
    ("From afar", "serve machine state restore"),
    ("Settings", "config tmux completions man"),
    ("Upkeep", "doctor update gc"),
];

/// The commands of the tools that pm imports from, each with pm's.
const ELSEWHERE: [(&str, &str); 7] = [
    ("story epic add-feature add-phase add-task add-issue", "task add"),
    ("next work", "task next"),
    ("done", "task done"),
    ("show", "task show"),
    ("log", "task log"),
    ("sweep cleanup", "task sweep"),
    ("adr", "decide"),
];

/// What to tell someone who has typed another tool's command.
pub fn redirection(word: &str) -> Option<Failure> {
    let (_, own) = ELSEWHERE.iter().find(|(words, _)| words.split(' ').any(|known| known == word))?;
    Some(Failure::invalid(format!("there is no command `{word}`"), format!("see `pm {own} --help`")))
}

/// clap's template for `pm --help`.
pub fn overview() -> StyledStr {
    let styles = Styles::default();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let row = |(topic, words): (&str, &str)| format!("  {topic:<16}{literal}{}{literal:#}\n", words.replace(' ', "  "));
    let rows: String = TOPICS.map(row).concat();
    format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{heading}Commands{heading:#} (`pm COMMAND --help` explains each):\n{rows}\n\
         {heading}Options:{heading:#}\n{{options}}"
    )
    .into()
}

pub fn examples(entry: &Entry) -> Option<StyledStr> {
    let heading = *Styles::default().get_header();
    let lines: String = examples_of(entry).map(|line| format!("\n  {line}")).collect();
    (!lines.is_empty()).then(|| format!("{heading}Example:{heading:#}{lines}").into())
}

fn examples_of(entry: &Entry) -> impl Iterator<Item = &'static str> {
    let is_its_own = |line: &&str| {
        let words = || line.split(' ').skip(1).map(Into::into).collect::<Vec<_>>();
        line["pm ".len()..].starts_with(entry.name)
            && commands::named_by(&words()).is_some_and(|named| named.name == entry.name)
    };
    EXAMPLES.lines().filter(is_its_own)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::cli::command;

    #[test]
    fn the_overview_fits_one_screen_and_lists_every_command() {
        let mut root = command().term_width(80);
        let help = root.try_get_matches_from_mut(["pm", "--help"]).unwrap_err().to_string();
        assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
        let listed: BTreeSet<_> =
            TOPICS.iter().flat_map(|(_, words)| words.split(' ')).chain(["help", "upgrade"]).collect();
        assert_eq!(listed, root.get_subcommands().filter(|one| !one.is_hide_set()).map(|one| one.get_name()).collect());
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        let mut root = command();
        for entry in commands::ALL.iter().filter(|entry| !(entry.define)(clap::Command::new("")).is_hide_set()) {
            assert!(examples(entry).is_some(), "{}", entry.name);
            for line in examples_of(entry) {
                let parsed = root.try_get_matches_from_mut(shell_words::split(line).unwrap());
                assert!(parsed.is_ok(), "{line}: {parsed:?}");
                assert!(line.len() <= 78, "a terminal of 80 columns would break {line}");
            }
        }
    }
}
