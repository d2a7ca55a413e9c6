//! What a shell and `man` need to know of pm.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::commands::{Entry, parse};
use super::{complete, manual, stdio};
use crate::model::IoContext;

/// Print the script that has a shell complete pm's commands, features, agents and projects
///
/// For bash, put this in ~/.bashrc: eval "$(pm completions bash)"
///
/// For zsh, in ~/.zshrc after compinit: eval "$(pm completions zsh)"
///
/// For fish, in config.fish: pm completions fish | source
#[derive(Args)]
struct Completions {
    shell: Shell,
    /// From the script: the command line up to the cursor.
    #[arg(long, hide = true)]
    line: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub const COMPLETIONS: Entry = Entry {
    name: "completions",
    define: Completions::augment_args,
    run: |matches| {
        let Completions { shell, line } = parse(matches);
        let script = match shell {
            Shell::Bash => include_str!("../../assets/completions/pm.bash"),
            Shell::Zsh => include_str!("../../assets/completions/pm.zsh"),
            Shell::Fish => include_str!("../../assets/completions/pm.fish"),
        };
        stdio::print(&line.map_or_else(|| script.into(), |line| complete::candidates(&line)))
            .map(|()| ExitCode::SUCCESS)
    },
};

pub const MAN: Entry = Entry {
    name: "man",
    define: |command| command.about("Print the man page, as roff"),
    run: |_| stdio::print(&manual::page().cannot("write the man page")?).map(|()| ExitCode::SUCCESS),
};
