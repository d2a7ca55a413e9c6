//! Panes: starting programs in them by argv, reading them, and typing into them.

use std::path::Path;

use tmux_interface::{
    CapturePane, CopyMode, KillPane, ListPanes, LoadBuffer, NewWindow, PasteBuffer, RenameWindow, RespawnPane,
    SendKeys, SetOption, TmuxCommand,
};

use super::session::SCOPE_OPTION;
use super::{Tag, Tmux, literal};
use crate::model::agent::Pane;
use crate::model::{Failure, Result, text};
use crate::sys::env;

const AGENT_OPTION: &str = "@pm_agent";

#[derive(Clone, Debug, PartialEq)]
pub struct PaneInfo {
    pub pane: Pane,
    pub session: String,
    pub session_name: String,
    pub scope: Tag,
    pub agent: Tag,
    pub shares_window: bool,
    /// Whether its window is on the screen of an attached client.
    pub is_watched: bool,
    /// Whether any client is attached to its session.
    pub is_attached: bool,
}

impl PaneInfo {
    pub(super) fn format() -> String {
        let fields = ["pane_id", "session_id", "session_name", SCOPE_OPTION, AGENT_OPTION, "window_panes"];
        let fields = fields.into_iter().chain(["window_active_clients", "session_attached", "socket_path"]);
        fields.map(|field| format!("#{{{field}}}")).collect::<Vec<_>>().join("\t")
    }

    pub(super) fn parse(line: &str) -> Result<Self> {
        let [id, session, name, scope, agent, panes, viewers, clients, server] =
            line.splitn(9, '\t').collect::<Vec<_>>()[..]
        else {
            return Err(Failure::system(format!("tmux described a pane as {line:?}"), "use tmux 3.2 or later"));
        };
        Ok(Self {
            pane: Pane { server: server.into(), id: id.into() },
            session: session.into(),
            session_name: name.into(),
            scope: Tag(scope.into()),
            agent: Tag(agent.into()),
            shares_window: panes != "1",
            is_watched: viewers != "0",
            is_attached: clients != "0",
        })
    }
}

/// The pane that this process runs in, on whichever server.
pub fn own_pane() -> Option<Pane> {
    Some(Pane { server: super::own_server()?, id: env::var("TMUX_PANE")? })
}

impl Tmux {
    pub fn panes(&self) -> Result<Vec<PaneInfo>> {
        self.query(ListPanes::new().all().format(PaneInfo::format()).build())?.lines().map(PaneInfo::parse).collect()
    }

    pub fn new_window(&self, session: &str, name: &str, dir: &Path, argv: &[String]) -> Result<()> {
        let window = NewWindow::new().detached().target_window(format!("{session}:")).window_name(literal(name));
        self.run([with_argv(window.start_directory(literal(&dir.to_string_lossy())).build(), argv)]).map(drop)
    }

    /// Replaces what a pane runs, leaving the rest of its window alone.
    pub fn respawn(&self, pane: &str, dir: &Path, argv: &[String]) -> Result<()> {
        let respawn = RespawnPane::new().kill().target_pane(pane).start_directory(literal(&dir.to_string_lossy()));
        self.run([with_argv(respawn.build(), argv)]).map(drop)
    }

    /// Tags a pane as an agent's, and keeps its last output on show after the agent ends.
    pub fn claim(&self, pane: &str, tag: &Tag) -> Result<()> {
        let set = |option, value| SetOption::new().pane().target_pane(pane).option(option).value(value).build();
        self.run([set(AGENT_OPTION, tag.0.as_str()), set("remain-on-exit", "on")]).map(drop)
    }

    /// Closes an agent's pane. A window that the person split stays, no longer named for the agent.
    pub fn close(&self, info: &PaneInfo) -> Result<()> {
        let pane = &info.pane.id;
        let rename = info.shares_window.then(|| RenameWindow::new().target_window(pane).new_name("shell").build());
        self.run(rename.into_iter().chain([KillPane::new().target_pane(pane).build()])).map(drop)
    }

    /// The text on a pane's screen, and up to `history` lines above it.
    pub fn capture(&self, pane: &str, history: usize) -> Result<String> {
        self.run([CapturePane::new().stdout().join().start_line(format!("-{history}")).target_pane(pane).build()])
    }

    pub fn press(&self, pane: &str, key: &str) -> Result<()> {
        self.run([leave_copy_mode(pane), press(pane, key)]).map(drop)
    }

    /// Pastes `prompt` and presses Enter. Nothing in it can act as a key or end the paste.
    pub fn submit(&self, pane: &str, prompt: &str) -> Result<()> {
        let buffer = format!("pm-{}", crate::sys::unique_name());
        let load = LoadBuffer::new().buffer_name(&buffer).path("-").build();
        let paste = PasteBuffer::new().delete().bracket_codes().buffer_name(&buffer).target_pane(pane).build();
        self.run_with_input([leave_copy_mode(pane), load, paste, press(pane, "Enter")], &text::printable(prompt))
            .map(drop)
    }
}

/// A pane that the person scrolled back in would take keys as commands to tmux.
fn leave_copy_mode(pane: &str) -> TmuxCommand<'_> {
    CopyMode::new().cancel().target_pane(pane).build()
}

fn press<'a>(pane: &'a str, key: &'a str) -> TmuxCommand<'a> {
    SendKeys::new().target_pane(pane).key(key).build()
}

/// With more than one argument tmux starts the program itself, and no shell is involved.
fn with_argv<'a>(mut command: TmuxCommand<'a>, argv: &'a [String]) -> TmuxCommand<'a> {
    for argument in argv {
        command.push_param(argument);
    }
    command
}
