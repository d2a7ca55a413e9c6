//! Commands that cross to another machine, and what takes them in there.

use std::os::unix::process::CommandExt;
use std::process::{ExitCode, Stdio};

use clap::{ArgMatches, Args};

use super::commands::{Entry, parse};
use super::stdio;
use crate::model::machine::SEPARATOR;
use crate::model::{Failure, IoContext, Result};
use crate::ops::context::InScope;
use crate::ops::machine::{self, Invocation};
use crate::ops::{Context, Operation, Unasked, msg};
use crate::runtime::remote;
use crate::sys::ssh;
use crate::tui::attach;

const FLAG: &str = "--project";

/// Runs the person's command on the machine that its `--project` names. None if it is to run here.
pub fn forward<O: Operation>(matches: &ArgMatches, reads_input: bool) -> Result<Option<ExitCode>> {
    let project = matches.try_get_one::<String>("project").ok().flatten().filter(|project| project.contains(SEPARATOR));
    // A message takes a way of its own, on which it arrives once.
    let Some(project) = project.filter(|_| O::NAME != msg::Send::NAME) else { return Ok(None) };
    let cx = Context::from_env()?;
    let Some((machine, there)) = machine::locate(&cx, project)?.filter(|_| cx.caller.is_person()) else {
        return Ok(None);
    };

    let mut words = super::words();
    let flag = (0..words.len()).find_map(|at| match &words[at..] {
        [flag, value, ..] if flag == FLAG && value == project => Some(at..at + 2),
        [joined, ..] => (*joined == format!("{FLAG}={project}")).then_some(at..at + 1),
        [] => None,
    });
    words.splice(flag.unwrap_or_default(), [format!("{FLAG}={there}")]);
    let mut ssh = Invocation::of(words).command(&machine, stdio::has_terminal());
    ssh.stdin(if reads_input || stdio::has_terminal() { Stdio::inherit() } else { Stdio::null() });
    match ssh.status().cannot("run ssh")?.code().filter(|&code| code != ssh::OWN_FAILURE) {
        Some(code) => {
            // What pm says there knows nothing of this machine, where a plain `pm undo` would undo something else.
            if code != 0 || O::UNASKED == Unasked::NoAgent {
                stdio::note(&format!(
                    "this was on {}; give any command that it names {FLAG} {}",
                    machine.name,
                    shell_words::quote(project)
                ));
            }
            Ok(Some(u8::try_from(code).map_or(ExitCode::FAILURE, Into::into)))
        }
        None => Err(Failure::system(
            format!("{} was not reached, or was cut off", machine.name),
            "see `pm machine list`, and once it is back whether this was done",
        )),
    }
}

#[derive(Args)]
struct Remote {
    /// Be the command with these packed arguments.
    #[arg(long)]
    run: Option<String>,
}

pub const REMOTE: Entry = Entry {
    name: "remote",
    define: |command| Remote::augment_args(command).hide(true),
    run: |matches| match parse::<Remote>(matches).run {
        Some(packed) => Err(Invocation::unpack(&packed)?.command_here(&Context::from_env()?)?.exec()).cannot("run pm"),
        None => remote::run(&Context::from_env()?).map(|()| ExitCode::SUCCESS),
    },
};

#[derive(Args)]
struct Enter {
    agent: Option<String>,
    #[command(flatten)]
    place: InScope,
}

pub const ENTER: Entry = Entry {
    name: "enter",
    define: |command| Enter::augment_args(command).hide(true),
    run: |matches| {
        let Enter { agent, place } = parse(matches);
        attach::receive(&Context::from_env()?, &place, agent.as_deref()).map(|()| ExitCode::SUCCESS)
    },
};
