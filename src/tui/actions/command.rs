//! Any operation at all, typed as on the command line and run in the selected scope's worktree.

use std::time::Duration;

use clap::Args;

use super::Action;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::machine::{self, Invocation};
use crate::ops::{self, Context};
use crate::sys::process;
use crate::tui::app::App;
use crate::tui::overlay::form::{self, Complaint, Form, Part};
use crate::tui::overlay::picker::Item;
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] = &[COMMAND];

pub const COMMAND: Action =
    Action::new("command", "Run a pm command in the selected scope", &["!"], |app| ask(app, "", None));

const RUNS_AT_MOST: Duration = Duration::from_secs(15 * 60);
/// Only an agent has a use for these.
const NOT_OFFERED: [&str; 2] = ["msg wait", "agent report"];

type Definition = (&'static str, fn(clap::Command) -> clap::Command);

macro_rules! definitions {
    ($($operation:ty,)*) => { &[$((<$operation>::NAME, <$operation>::augment_args),)*] };
}

static OPERATIONS: &[Definition] = ops::catalog!(definitions);

pub(super) fn items() -> impl Iterator<Item = Item> {
    OPERATIONS.iter().filter(|(name, _)| !NOT_OFFERED.contains(name)).map(|&(name, define)| {
        let about = define(clap::Command::new(name)).get_about().map_or_default(ToString::to_string);
        Item::new(format!("pm {name}"), about, move |app| {
            let command = define(clap::Command::new(name)).bin_name(format!("pm {name}")).disable_help_flag(true);
            ask(app, name, Some(command.term_width(74).render_help().to_string().trim_end().into()));
        })
    })
}

fn ask(app: &mut App, name: &'static str, help: Option<String>) {
    let place = app.target().map(|target| (target.project.name.clone(), target.scope.name.clone()));
    let title = format!("pm {name}").trim_end().to_owned()
        + &app.target().map_or_default(|target| format!(" in {}", target.label()));
    let part = if name.is_empty() { Part::line("pm", "Such as: feat info") } else { Part::line("Arguments", "") };
    let submit = move |[typed]: [String; 1], _: &mut App| {
        let line = format!("{name} {}", typed.trim_prefix("pm ")).trim().to_owned();
        let args = shell_words::split(&line).map_err(|_| Complaint("", "A quote is not closed.".into()))?;
        form::required("", &line, "Type a command; the palette lists them all.")?;
        let invocation = Invocation { args, place: place.clone() };
        form::task(format!("Running pm {line}"), move |cx| Ok(format!("pm {line}\n{}", run(cx, invocation)?)))
    };
    Form::new(title, "run", [part], submit).introduced(Role::Muted, help).open(app);
}

/// In a process of its own, so that it is parsed and printed exactly as in a shell.
fn run(cx: &Context, mut invocation: Invocation) -> Result<String> {
    let place = invocation.place.clone().unwrap_or_default();
    let mut command = match machine::locate(cx, &place.0)? {
        Some((machine, project)) => {
            invocation.place = Some((project.into(), place.1));
            invocation.command(&machine, false)
        }
        None => invocation.command_here(cx)?,
    };
    let output = process::output_within(&mut command, "", RUNS_AT_MOST).cannot("run pm")?;
    let printed = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
    let printed = text::head(&printed, 256 << 10).trim_end();
    if output.status.success() {
        return Ok(printed.into());
    }
    let (cause, hint) =
        printed.rsplit_once("\n  hint: ").unwrap_or((printed, "open it again to change what you typed"));
    Err(Failure::invalid(cause.trim_start_matches("error: "), hint))
}
