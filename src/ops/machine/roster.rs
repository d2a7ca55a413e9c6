//! Adding, listing and removing machines.

use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use super::{Connection, sights};
use crate::model::machine::{Machine, Sight};
use crate::model::{Failure, Result, text};
use crate::ops::{Context, Operation, Unasked};
use crate::sys;

/// Show another machine's projects beside this one's, as NAME:PROJECT
///
/// pm has to be installed there, and `ssh TARGET` has to work without a prompt. It connects once to check.
#[derive(Args)]
pub struct Add {
    /// What to call it here
    pub name: String,
    /// As you would give it to ssh, such as a Host of your ~/.ssh/config
    #[arg(value_name = "SSH-TARGET")]
    pub target: String,
    /// Where pm is there, if a login shell does not find it
    #[arg(long = "pm", value_name = "PATH", default_value = "pm", hide_default_value = true)]
    pub program: String,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub target: String,
    /// Of its pm. None if it does not answer.
    pub version: Option<String>,
    pub fault: Option<Failure>,
    pub heard: Timestamp,
    pub projects: Vec<String>,
    /// How many messages it has yet to confirm, or has refused.
    pub outbox: usize,
}

impl Listed {
    fn of(
        cx: &Context,
        machine: Machine,
        Sight { snapshot, heard, fault, .. }: Sight,
        version: Option<String>,
    ) -> Self {
        let projects = snapshot.projects.iter().map(|view| machine.qualify(&view.name)).collect();
        let outbox = cx.or_warn(cx.dirs.machines().outbox(&machine.name).ids()).unwrap_or_default().len();
        Self { name: machine.name, target: machine.target, version, fault, heard, projects, outbox }
    }
}

impl Operation for Add {
    const NAME: &'static str = "machine add";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Listed;

    fn run(self, cx: &Context) -> Result<Listed> {
        let (Self { name, target, program }, machines) = (self, cx.dirs.machines());
        let machine = Machine { name, target, program, id: String::new() }.checked()?;
        let connection = Connection::open(&machine, Connection::OPENS_WITHIN, drop)?;
        let machine = Machine { id: connection.id.clone(), ..machine };
        if machine.id == cx.dirs.machine()? {
            return Err(Failure::conflict(
                format!("{} is this machine", machine.target),
                format!(
                    "if it is only a copy of this one, delete {} there",
                    cx.dirs.abbreviate(&cx.dirs.machine_file()).display()
                ),
            ));
        }
        // The same machine under the same name may have a new address.
        let clashes = |other: &Machine| (other.name == machine.name) != (other.id == machine.id);
        if let Some(Machine { name, target, .. }) = machines.all()?.into_iter().flatten().find(clashes) {
            let cause = format!("there is a machine `{name}` already, at {target}");
            return Err(Failure::conflict(cause, format!("run `pm machine remove {name}` first")));
        }
        let sight = sights::ask(cx, &machine, &connection)?;
        machines.add(&machine)?;
        Ok(Listed::of(cx, machine, sight, Some(connection.version.clone())))
    }
}

/// List the other machines, and whether each answers
#[derive(Args)]
pub struct List {}

impl Operation for List {
    const NAME: &'static str = "machine list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        Ok(sys::in_parallel(cx.readable(cx.dirs.machines().all()?), |machine| {
            let (sight, version) = sights::look(cx, &machine, Connection::OPENS_WITHIN);
            Listed::of(cx, machine, sight, version)
        }))
    }
}

/// Stop showing another machine. Nothing changes there
#[derive(Args)]
pub struct Remove {
    pub name: String,
}

#[derive(Debug, Serialize)]
pub struct Removed {
    pub name: String,
}

impl Operation for Remove {
    const NAME: &'static str = "machine remove";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Removed;

    fn run(self, cx: &Context) -> Result<Removed> {
        let (machines, name) = (cx.dirs.machines(), self.name);
        if !machines.exists(&name) {
            return Err(Failure::not_found(
                format!("there is no machine `{}`", text::summary(&name)),
                "see `pm machine list`",
            ));
        }
        let outbox = machines.outbox(&name);
        if let Some(id) = outbox.ids()?.first() {
            return Err(Failure::conflict(
                format!("{name} has refused a message, or has yet to confirm it"),
                format!("see `pm status --all`, or give the message up by deleting {}", outbox.path(id).display()),
            ));
        }
        machines.remove(&name).map(|()| Removed { name })
    }
}
