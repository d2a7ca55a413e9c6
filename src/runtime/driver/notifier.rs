//! Tells the person of each new need once, unless they are looking at it.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::libc::{O_NOCTTY, O_NONBLOCK};

use crate::model::attention::Attention;
use crate::model::config;
use crate::model::snapshot::Snapshot;
use crate::model::{IoContext, Result};
use crate::ops::{Context, chores};
use crate::runtime::novelty::{Need, Novelty};
use crate::sys::{bell, desktop, process};
use crate::tmux::{Client, Tag};

/// A need that is over sooner, as between two turns, is not worth telling.
const SETTLES: Duration = Duration::from_millis(700);

pub struct Notifier(Novelty);

impl Notifier {
    pub fn new(cx: &Context) -> Self {
        Self(Novelty::new(cx.dirs.state.join("told").join(cx.tmux.label()), SETTLES))
    }

    /// Returns when it wants to be asked again, if a need has yet to settle.
    pub fn tend(
        &mut self,
        cx: &Context,
        snapshot: &Snapshot,
        config: &config::File,
        has_plugin: bool,
    ) -> Option<Instant> {
        let news = self.0.sift(cx, snapshot);
        if !news.is_empty() {
            cx.or_warn(tell(cx, &news, config, has_plugin));
        }
        self.0.due()
    }
}

fn tell(cx: &Context, news: &[Need], config: &config::File, has_plugin: bool) -> Result<()> {
    let (panes, clients) = (cx.tmux.panes()?, cx.tmux.clients()?);
    let mut is_any_unseen = false;
    for &(project, scope) in news {
        // A scope with no session here is closed, or is for another server's driver to tell of.
        if panes.iter().all(|info| info.scope != Tag::scope(&project.root, &scope.name)) {
            continue;
        }
        let agent = scope.lead().map(|lead| Tag::agent(&project.root, &scope.name, &lead.name));
        let window = panes.iter().find(|info| Some(&info.agent) == agent.as_ref()).map(|info| &info.window);
        let (looking, others): (Vec<_>, Vec<_>) = clients.iter().partition(|client| Some(&client.window) == window);
        let is_announced = matches!(scope.attention, Some(Attention::Asking | Attention::Blocked | Attention::Ready));
        for client in others.iter().filter(|_| has_plugin && config.tmux.announce && is_announced) {
            cx.or_warn(cx.tmux.announce(&client.name, &scope.headline(&project.name)));
        }
        if !looking.iter().any(|client| client.has_focus) {
            is_any_unseen = true;
            cx.or_warn(notify((project, scope), &config.notify));
        }
    }
    if is_any_unseen && config.notify.bell {
        clients.iter().for_each(ring);
        bell::ring(&chores::need_bells(cx));
    }
    Ok(())
}

fn notify((project, scope): Need, config: &config::Notify) -> Result<()> {
    let (kind, reason) =
        (scope.attention.map_or_default(|kind| kind.to_string()), scope.reason.as_deref().unwrap_or_default());
    if config.desktop {
        // Many machines have no desktop; the doctor says so.
        let _ =
            process::let_loose(&mut desktop::notification(&format!("{}/{}: {kind}", project.name, scope.name), reason));
    }
    let Some((program, args)) = config.command.split_first() else { return Ok(()) };
    let mut command = Command::new(program);
    command.args(args).current_dir(&project.root).envs([
        ("PM_NEED", &*kind),
        ("PM_NEED_PROJECT", &project.name),
        ("PM_NEED_SCOPE", &scope.name),
        ("PM_NEED_AGENT", scope.attention_agent.as_deref().unwrap_or_default()),
        ("PM_NEED_REASON", reason),
    ]);
    process::let_loose(&mut command).cannot("run notify.command")
}

/// A bell in a pane would reach only the clients of that pane's session.
fn ring(client: &Client) {
    let terminal = File::options().write(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(&client.terminal);
    let _ = terminal.and_then(|mut terminal| terminal.write_all(b"\x07"));
}
