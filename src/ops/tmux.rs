//! The tmux plugin: setting it up, and what its keys do.

use clap::Args;
use serde::Serialize;

use super::{Context, Operation, Unasked, chores, session, snapshot};
use crate::model::{Failure, Result};
use crate::store::Project;
use crate::tmux::{Binding, Tmux};

/// Put what needs you on tmux's status line, windows and tree, and bind the keys. Safe to run again
///
/// Add `run-shell 'pm tmux init'` at the end of your tmux config. Your own bindings and formats stay.
#[derive(Args)]
pub struct Init {}

#[derive(Debug, Serialize)]
pub struct Installed {
    /// What of the user's own kept a part of the plugin out.
    pub left_alone: Vec<String>,
}

impl Operation for Init {
    const NAME: &'static str = "tmux init";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Installed;

    fn run(self, cx: &Context) -> Result<Installed> {
        if !cx.tmux.is_running() {
            return Err(Failure::not_found(
                "no tmux server is running",
                "put run-shell 'pm tmux init' in your tmux config",
            ));
        }
        let config = cx.config(None)?.global;
        let mut left_alone = cx.tmux.install_plugin(&config.tmux)?;
        let (back, next) = (config.dashboard.tmux_key(), &*config.tmux.next_key);
        let jump = session::own_command(cx, &[], &["jump"])?;
        for (key, setting, binding) in [
            (back, "dashboard.tmux_key", bind_dashboard(cx, &cx.tmux, back)?),
            (next, "tmux.next_key", cx.tmux.bind_program(next, "Go to pm's most urgent agent", &jump)?),
        ] {
            left_alone.extend(
                (binding == Binding::Taken).then(|| format!("your binding of {key}; set {setting} to a free key")),
            );
        }
        chores::summon_driver(cx).map(|()| Installed { left_alone })
    }
}

pub fn bind_dashboard(cx: &Context, tmux: &Tmux, key: &str) -> Result<Binding> {
    tmux.bind_program(key, "Open the pm dashboard", &session::own_command(cx, &[], &["back"])?)
}

/// Takes a client to the most urgent agent, or from one that needs the person on to the next.
pub fn jump(cx: &Context, client: &str) -> Result<()> {
    let (snapshot, clients) = (snapshot::of_all(cx), cx.tmux.clients()?);
    let (needs, here) = (snapshot.needs(), clients.iter().find(|known| known.name == client).map(|known| &known.pane));
    let visited = needs.iter().position(|(_, scope)| scope.lead().is_some_and(|lead| lead.pane.as_ref() == here));
    let Some((view, scope)) = visited.and_then(|place| needs.get(place + 1)).or(needs.first()) else {
        return cx.tmux.announce(client, "pm: nothing needs you");
    };
    let pane = session::entrance(cx, &Project::of(view), &scope.name, scope.lead().map(|lead| &*lead.name))?;
    cx.tmux.switch(client, &pane.id, Some(&scope.headline(&view.name)))
}
