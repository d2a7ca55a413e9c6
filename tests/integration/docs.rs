//! The manual and the prompts say only what the program does.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn markdown_in(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| markdown_in(entry.unwrap().path())).collect(),
        Err(_) => path.extension().is_some_and(|extension| extension == "md").then_some(path).into_iter().collect(),
    }
}

#[test]
fn every_command_that_a_prompt_or_a_page_names_exists_with_its_flags() {
    let mut root = pm::cli::command();
    root.build();
    let files = ["assets", "docs", "README.md"].into_iter().flat_map(|name| markdown_in(repository().join(name)));
    let mut checked = 0;
    for (path, text) in files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())) {
        let code = text.split('`').skip(1).step_by(2).flat_map(str::lines);
        for line in code.filter_map(|line| line.strip_prefix("pm ")) {
            let mut command = &root;
            for word in line.split(" #").next().unwrap().split(' ').map(|word| word.trim_matches(['[', ']'])) {
                if let Some(flag) = word.strip_prefix("--").filter(|flag| !flag.is_empty()) {
                    assert!(
                        command.get_arguments().any(|arg| arg.get_long() == Some(flag)),
                        "{}: pm {line}",
                        path.display()
                    );
                } else if command.has_subcommands() && word.starts_with(char::is_lowercase) {
                    command = command.find_subcommand(word).unwrap_or_else(|| panic!("{}: pm {line}", path.display()));
                }
            }
            checked += 1;
        }
    }
    assert!(checked > 50, "only {checked} commands were found");
}

fn describe(command: &Command, page: &mut String) {
    for command in command.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help") {
        if command.has_subcommands() {
            describe(command, page);
            continue;
        }
        let usage = command.clone().render_usage().to_string().replace("Usage: ", "").replace(" [OPTIONS]", "");
        let flags = command.get_arguments().filter(|arg| !arg.is_hide_set()).filter_map(|arg| arg.get_long());
        let flags: Vec<_> =
            flags.filter(|flag| !["help", "json"].contains(flag)).map(|flag| format!("`--{flag}`")).collect();
        writeln!(page, "| `{}` | {} | {} |", usage.replace('|', "\\|"), command.get_about().unwrap(), flags.join(" "))
            .unwrap();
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
