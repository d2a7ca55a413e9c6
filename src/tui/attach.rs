//! Going to an agent's pane, and the one key that comes back.
//!
//! A dashboard notes, in a tmux option named after the client, how that client left it. The key
//! runs `pm back`, which retraces that step, or opens a dashboard in a popup if there is none.

use super::app::App;
use super::terminal::Screen;
use crate::model::agent::Pane;
use crate::model::{Failure, IoContext, Result};
use crate::ops::context::InScope;
use crate::ops::{self, Context, machine, session};
use crate::sys::{env, process};
use crate::tmux::{self, Binding, Tmux};

/// Names the client whose popup this dashboard is in.
const POPUP_VARIABLE: &str = "PM_POPUP_CLIENT";
const BY_DETACHING: &str = "detach";

pub struct Destination {
    pane: Pane,
    binding: Binding,
    /// The prefix and the key, as the person would press them.
    keys: String,
}

impl Destination {
    pub fn prepare(cx: &Context, place: &InScope, agent: Option<&str>, key: &str) -> Result<Self> {
        let (project, scope) = cx.scope(place)?;
        let pane = session::entrance(cx, &project, &scope.name, agent)?;
        let tmux = Tmux::of(&pane);
        let binding = ops::tmux::bind_dashboard(cx, &tmux, key)?;
        let key = match binding {
            Binding::Taken if is_inside(&pane) => "L",
            Binding::Taken => "d",
            Binding::New | Binding::Existing => key,
        };
        Ok(Self { keys: format!("{} {key}", tmux.option("prefix")?), pane, binding })
    }

    /// Returns when the person comes back.
    fn attach(&self) -> Result<()> {
        let tmux = Tmux::of(&self.pane);
        let mut client = tmux.attach(&self.pane.id, &self.way_back())?;
        let noted = note(&tmux, client.id(), BY_DETACHING);
        client.wait().cannot("wait for tmux")?;
        noted.and_then(|()| tmux.set_option(&note_of(client.id()), None))
    }

    fn way_back(&self) -> String {
        let nested = tmux::own_server().is_some() && !is_inside(&self.pane);
        let twice = if nested { " (nested: press the prefix twice)" } else { "" };
        match self.binding {
            Binding::New => format!("pm bound {}: it returns to the dashboard{twice}", self.keys),
            Binding::Existing => format!("{} returns to pm{twice}", self.keys),
            Binding::Taken => {
                format!("{} returns to pm (dashboard.tmux_key is taken)", self.keys)
            }
        }
    }
}

/// Returns at once inside tmux, and otherwise when the person comes back.
pub(super) fn visit(app: &mut App, screen: &mut Screen, destination: &Destination) -> Result<String> {
    let (tmux, pane, greeting) = (Tmux::of(&destination.pane), &destination.pane.id, destination.way_back());
    if let Some(client) = env::var(POPUP_VARIABLE).filter(|_| is_inside(&destination.pane)) {
        tmux.switch(&client, pane, None)?;
        app.is_leaving = true;
    } else if let Some(own) = tmux::own_pane().filter(|_| is_inside(&destination.pane))
        && let Some((client, pid)) = tmux.current_client()?
    {
        note(&tmux, pid, &own.id)?;
        tmux.switch(&client, pane, Some(&greeting))?;
    } else {
        screen.lend(|| destination.attach())?;
    }
    Ok(if destination.binding == Binding::New { format!("{greeting}.") } else { String::new() })
}

/// Takes the terminal to a pane on another machine, until the person comes back.
pub(super) fn visit_afar(
    cx: &Context,
    screen: &mut Screen,
    (project, scope): (&str, &str),
    agent: Option<&str>,
) -> Result<String> {
    let gone = || Failure::not_found("that machine has been removed", "see `pm machine list`");
    let (machine, project) = machine::locate(cx, project)?.ok_or_else(gone)?;
    let args = ["enter".into(), format!("--project={project}"), format!("--scope={scope}")];
    let mut ssh =
        machine::Invocation::of(args.into_iter().chain(agent.map(Into::into)).collect()).command(&machine, true);
    screen.lend(|| match ssh.status().cannot("run ssh")? {
        status if status.success() => Ok(()),
        _ => Err(Failure::system(format!("the visit to {} has ended early", machine.name), "see `pm machine list`")),
    })?;
    Ok(String::new())
}

/// The other end of [`visit_afar`].
pub fn receive(cx: &Context, place: &InScope, agent: Option<&str>) -> Result<()> {
    Destination::prepare(cx, place, agent, cx.config(None)?.global.dashboard.tmux_key())?.attach()
}

pub fn go_back(cx: &Context, client: &str, pid: u32) -> Result<()> {
    let tmux = tmux::own_server().map_or_else(|| cx.tmux.clone(), Tmux::Socket);
    let note = tmux.option(&note_of(pid))?;
    match note.split_once(' ').filter(|(_, dashboard)| dashboard.parse().is_ok_and(process::is_alive)) {
        Some((BY_DETACHING, _)) => tmux.detach(client),
        Some((pane, _)) => tmux.switch(client, pane, None),
        None => tmux.popup(client, &session::own_command(cx, &[format!("{POPUP_VARIABLE}={client}")], &["tui"])?),
    }
}

pub(super) fn is_in_popup() -> bool {
    env::var(POPUP_VARIABLE).is_some()
}

fn is_inside(pane: &Pane) -> bool {
    tmux::own_server().as_ref() == Some(&pane.server)
}

fn note(tmux: &Tmux, client: u32, step: &str) -> Result<()> {
    tmux.set_option(&note_of(client), Some(&format!("{step} {}", std::process::id())))
}

fn note_of(client: u32) -> String {
    format!("@pm_back_{client}")
}
