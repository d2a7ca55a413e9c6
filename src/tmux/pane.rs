//! Panes: starting programs in them by argv, and reading them.

use std::path::Path;

use tmux_interface::{CapturePane, KillPane, ListPanes, NewWindow, RenameWindow, RespawnPane, SetOption, TmuxCommand};

use super::session::SCOPE_OPTION;
use super::{Tag, Tmux, literal};
use crate::model::agent::Pane;
use crate::model::{Failure, Result, text};
use crate::sys::env;

const AGENT_OPTION: &str = "@pm_agent";
const KNOCK_OPTION: &str = "@pm_parked";

#[derive(Clone, Debug, PartialEq)]
pub struct PaneInfo {
    pub pane: Pane,
    pub window: String,
    pub session: String,
    pub session_name: String,
    pub scope: Tag,
    pub agent: Tag,
    pub is_dead: bool,
    pub shares_window: bool,
    /// Whether its window is on the screen of an attached client.
    pub is_watched: bool,
    /// Whether any client is attached to its session.
    pub is_attached: bool,
}

impl PaneInfo {
    pub(super) fn format() -> String {
        let fields = ["pane_id", "window_id", "session_id", "session_name", SCOPE_OPTION, AGENT_OPTION, "window_panes"];
        let fields =
            fields.into_iter().chain(["pane_dead", "window_active_clients", "session_attached", "socket_path"]);
        fields.map(|field| format!("#{{{field}}}")).collect::<Vec<_>>().join("\t")
    }

    pub(super) fn parse(line: &str) -> Result<Self> {
        let [id, window, session, name, scope, agent, panes, dead, viewers, clients, server] =
            line.splitn(11, '\t').collect::<Vec<_>>()[..]
        else {
            return Err(Failure::system(format!("tmux described a pane as {line:?}"), "use tmux 3.2 or later"));
        };
        Ok(Self {
            pane: Pane { server: server.into(), id: id.into() },
            window: window.into(),
            session: session.into(),
            session_name: name.into(),
            scope: Tag(scope.into()),
            agent: Tag(agent.into()),
            is_dead: dead == "1",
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
        self.list(all_panes())
    }

    /// The panes of those scopes and agents. On a full server, that takes half as long as listing all.
    pub fn panes_of(&self, tags: &[&Tag]) -> Result<Vec<PaneInfo>> {
        let or_has = |rest, tag| format!("#{{||:#{{m:*{tag}*,#{{{SCOPE_OPTION}}} #{{{AGENT_OPTION}}}}},{rest}}}");
        let mut list = all_panes();
        list.push_option("-f", tags.iter().fold("0".to_owned(), or_has));
        self.list(list)
    }

    fn list(&self, panes: TmuxCommand) -> Result<Vec<PaneInfo>> {
        self.query(panes)?.lines().map(PaneInfo::parse).collect()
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
        self.run([set(AGENT_OPTION, tag.0.as_str()), set(KNOCK_OPTION, "0"), set("remain-on-exit", "on")]).map(drop)
    }

    /// Lets a pane close when its program ends.
    pub fn release(&self, pane: &str) -> Result<()> {
        self.run([SetOption::new().pane().target_pane(pane).option("remain-on-exit").value("off").build()]).map(drop)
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

    /// The screen without its faint text, such as the hints that an empty input box shows.
    pub fn capture_without_hints(&self, pane: &str) -> Result<String> {
        self.run([CapturePane::new().stdout().escape_sequences().target_pane(pane).build()])
            .map(|screen| without_faint(&screen))
    }

    /// Has tmux press a key in `pane` when someone comes to look at it, or stops that.
    pub fn knock_on_visit(&self, pane: &str, wanted: bool) -> Result<()> {
        let mark = SetOption::new().pane().target_pane(pane).option(KNOCK_OPTION).value(if wanted { "1" } else { "0" });
        // Hooks are arrays, and a high index of pm's own leaves the user's in place.
        let hook = |event| {
            let knock = format!("if-shell -F '#{{&&:#{{{KNOCK_OPTION}}},#{{session_attached}}}}' 'send-keys Space'");
            SetOption::new().global().option(format!("{event}[7764]")).value(knock).build()
        };
        let events = ["client-session-changed", "session-window-changed", "window-pane-changed"];
        self.run(events.map(hook).into_iter().chain([mark.build()])).map(drop)
    }
}

fn all_panes<'a>() -> TmuxCommand<'a> {
    ListPanes::new().all().format(PaneInfo::format()).build()
}

/// With more than one argument tmux starts the program itself, and no shell is involved.
fn with_argv<'a>(mut command: TmuxCommand<'a>, argv: &'a [String]) -> TmuxCommand<'a> {
    for argument in argv {
        command.push_param(argument);
    }
    command
}

fn without_faint(screen: &str) -> String {
    let mut runs = screen.split("\x1b[");
    let (mut kept, mut is_faint) = (runs.next().unwrap_or_default().to_owned(), false);
    for (codes, run) in runs.filter_map(|run| run.split_once('m')) {
        // The numbers after 38 or 48 are a colour's, and tmux gives a colour a sequence of its own.
        for code in codes.split(';').take_while(|code| !["38", "48", "58"].contains(code)) {
            is_faint = code == "2" || (is_faint && !["", "0", "22"].contains(&code));
        }
        kept.extend(run.chars().filter(|&c| !is_faint || c == '\n'));
    }
    text::printable(&kept)
}

#[cfg(test)]
mod tests {
    #[test]
    fn faint_text_goes_and_coloured_text_stays() {
        let screen = "\x1b[1m›\x1b[0;2m Ask\nanything\x1b[0m\x1b[38;2;2;2;2mdraft";
        assert_eq!(super::without_faint(screen), "›\ndraft");
    }
}
