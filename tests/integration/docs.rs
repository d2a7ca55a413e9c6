//! The manual and the prompts say only what the program does.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;
use clap::error::ContextKind::{InvalidSubcommand, InvalidValue};
use clap::error::ErrorKind::{
    DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand, DisplayVersion, MissingRequiredArgument,
};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn markdown_in(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| markdown_in(entry.unwrap().path())).collect(),
        Err(_) => path.extension().is_some_and(|extension| extension == "md").then_some(path).into_iter().collect(),
    }
}

/// Whether `line` is a command line, allowing for capitals in place of values, and for what a mention leaves out.
fn parse(root: &Command, line: &str) -> Result<(), String> {
    let command = [" #", " <", " >", " | ", r" \| ", " && ", " …", "; "].iter().fold(line, |line, end| {
        let is_unquoted = |(at, _): &(usize, &str)| shell_words::split(&line[..*at]).is_ok();
        line.match_indices(end).find(is_unquoted).map_or(line, |(at, _)| &line[..at])
    });
    let words = shell_words::split(&command.replace(['[', ']'], "")).map_err(|error| error.to_string())?;
    // A command that takes free text would take a wrong flag for that.
    let command = words.iter().fold(root, |command, word| command.find_subcommand(word).unwrap_or(command));
    let mut flags = words.iter().take_while(|word| *word != "--").filter_map(|word| word.strip_prefix("--"));
    if let Some(flag) = flags.find(|flag| command.get_arguments().all(|arg| arg.get_long() != Some(flag))) {
        return Err(format!("there is no --{flag}"));
    }
    let Err(error) = root.clone().try_get_matches_from(words) else { return Ok(()) };
    let culprit = [InvalidValue, InvalidSubcommand].into_iter().find_map(|kind| error.get(kind));
    let is_placeholder = culprit.is_some_and(|word| !word.to_string().contains(char::is_lowercase));
    let is_mention = matches!(
        error.kind(),
        MissingRequiredArgument | DisplayHelp | DisplayVersion | DisplayHelpOnMissingArgumentOrSubcommand
    );
    if is_placeholder || is_mention { Ok(()) } else { Err(error.to_string().lines().take(1).collect()) }
}

#[test]
fn every_command_line_in_an_asset_or_a_page_parses() {
    let mut root = pm::cli::command();
    root.build();
    assert!(["pm task ad", "pm why --fulll x", "pm task add x --kind y"].iter().all(|bad| parse(&root, bad).is_err()));
    let files = ["assets", "docs", "README.md"].into_iter().flat_map(|name| markdown_in(repository().join(name)));
    let (mut checked, mut faults) = (0, Vec::new());
    for (path, text) in files.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace("\\\n", ""))) {
        let code = text.split('`').skip(1).step_by(2).flat_map(str::lines).map(str::trim_start);
        for line in code.filter(|line| line.starts_with("pm ")) {
            faults.extend(parse(&root, line).err().map(|why| format!("{}: {line}: {why}", path.display())));
            checked += 1;
        }
    }
    assert!(faults.is_empty() && checked > 300, "{} of {checked} lines", faults.join("\n"));
}

fn describe(command: &Command, page: &mut String) {
    for command in command.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help") {
        if command.is_subcommand_required_set() {
            describe(command, page);
            continue;
        }
        let usage = command.clone().render_usage().to_string().replace("Usage: ", "").replace(" [OPTIONS]", "");
        let usage = usage.trim_end_matches(" [COMMAND]");
        let flags = command.get_arguments().filter(|arg| !arg.is_hide_set()).filter_map(|arg| arg.get_long());
        let flags: Vec<_> =
            flags.filter(|flag| !["help", "json"].contains(flag)).map(|flag| format!("`--{flag}`")).collect();
        writeln!(page, "| `{}` | {} | {} |", usage.replace('|', "\\|"), command.get_about().unwrap(), flags.join(" "))
            .unwrap();
        describe(command, page);
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut root = pm::cli::command();
    root.build();
    let mut table = "| Command | What it does | Flags |\n|---|---|---|\n".to_owned();
    describe(&root, &mut table);
    check_table("docs/commands.md", &table);
}

#[test]
fn the_key_reference_is_current() {
    let mut table = "| Keys | Action | What it does |\n|---|---|---|\n".to_owned();
    for (group, actions) in pm::tui::action_groups() {
        writeln!(table, "| **{group}** | | |").unwrap();
        for action in actions {
            let keys: Vec<_> = action.keys.iter().map(|key| format!("`{key}`")).collect();
            writeln!(table, "| {} | `{}` | {} |", keys.join(" "), action.name, action.about).unwrap();
        }
    }
    check_table("docs/dashboard.md", &table);
}

/// `UPDATE_DOCS=1 cargo test docs` rewrites the table that starts with the same heading.
fn check_table(page: &str, table: &str) {
    let path = repository().join(page);
    let page = fs::read_to_string(&path).unwrap();
    let start = page.find(table.lines().next().unwrap()).unwrap();
    let end = page[start..].find("\n\n").map_or(page.len(), |length| start + length + 1);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, [&page[..start], table, &page[end..]].concat()).unwrap();
    }
    assert_eq!(&page[start..end], table);
}
