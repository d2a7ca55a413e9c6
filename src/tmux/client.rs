//! The person's terminal: taking it to a pane, and back.

use std::path::PathBuf;
use std::process::Child;

use tmux_interface::{
    AttachSession, DetachClient, DisplayMessage, DisplayPopup, ListClients, SetOption, ShowOptions, SwitchClient,
    TmuxCommand,
};

use super::{Tmux, drawn, literal, not_installed};
use crate::model::Result;

/// A terminal that is attached.
pub struct Client {
    pub name: String,
    pub terminal: PathBuf,
    pub window: String,
    pub pane: String,
    /// True unless the terminal has told tmux otherwise.
    pub has_focus: bool,
    /// When a key was last pressed in it, in seconds since the epoch.
    pub last_key: i64,
}

impl Tmux {
    /// Starts a client on this process's terminal, showing `pane` and then `greeting`.
    pub fn attach(&self, pane: &str, greeting: &str) -> Result<Child> {
        let attach = AttachSession::new().target_session(pane).build();
        self.command([attach, announce(None, greeting)]).env_remove("TMUX").spawn().map_err(not_installed)
    }

    /// The client that this process is being watched through, as its name and process id.
    pub fn current_client(&self) -> Result<Option<(String, u32)>> {
        let client = self.run([DisplayMessage::new().print().message("#{client_pid} #{client_name}").build()])?;
        Ok(client.split_once(' ').and_then(|(pid, name)| Some((name.into(), pid.parse().ok()?))))
    }

    pub fn switch(&self, client: &str, target: &str, greeting: Option<&str>) -> Result<()> {
        self.run([SwitchClient::new().target_client(client).target_session(target).build()])?;
        greeting.map_or(Ok(()), |text| self.announce(client, text))
    }

    pub fn detach(&self, client: &str) -> Result<()> {
        self.run([DetachClient::new().target_client(client).build()]).map(drop)
    }

    pub fn clients_of(&self, session: &str) -> Result<Vec<String>> {
        let clients = self.query(ListClients::new().format("#{client_name}").target_session(session).build())?;
        Ok(clients.lines().map(Into::into).collect())
    }

    /// Runs `argv` over a client's whole screen, and returns when it ends.
    pub fn popup(&self, client: &str, argv: &[String]) -> Result<()> {
        let popup = DisplayPopup::new().close_on_exit().target_client(client);
        let mut popup = popup.build();
        popup.push_option("-w", "100%").push_option("-h", "100%").push_param(shell_words::join(argv));
        self.run([popup]).map(drop)
    }

    pub fn clients(&self) -> Result<Vec<Client>> {
        // tmux 3.2 has no flag for the focus.
        let focus = "#{||:#{m:*focused*,#{client_flags}},#{m:3.2*,#{version}}}";
        let format =
            format!("#{{client_name}}\t#{{client_tty}}\t#{{window_id}}\t#{{pane_id}}\t{focus}\t#{{client_activity}}");
        let client = |line: &str| {
            let [name, terminal, window, pane, focus, last_key] = line.split('\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (name, terminal, window, pane) = (name.into(), terminal.into(), window.into(), pane.into());
            Some(Client {
                name,
                terminal,
                window,
                pane,
                has_focus: focus == "1",
                last_key: last_key.parse().unwrap_or_default(),
            })
        };
        Ok(self.query(ListClients::new().format(format).build())?.lines().filter_map(client).collect())
    }

    /// When anything was last drawn in a pane's window, in seconds since the epoch.
    pub fn last_output(&self, pane: &str) -> Result<i64> {
        let query = DisplayMessage::new().print().target_pane(pane).message("#{window_activity}");
        Ok(self.run([query.build()])?.parse().unwrap_or_default())
    }

    /// Shows `text` on a client's status line for a moment.
    pub fn announce(&self, client: &str, text: &str) -> Result<()> {
        // tmux 3.2 cannot be told which client, and takes the one that was used last.
        self.run([announce(Some(client), text)]).or_else(|_| self.run([announce(None, text)])).map(drop)
    }

    /// A global option, or nothing if it is not set.
    pub fn option(&self, name: &str) -> Result<String> {
        self.query(ShowOptions::new().global().quiet().value().option(name).build())
    }

    pub fn set_option(&self, name: &str, value: Option<&str>) -> Result<()> {
        let set = SetOption::new().global().option(name);
        self.query(value.map_or(set.clone().unset(), |value| set.value(value)).build()).map(drop)
    }
}

fn announce<'a>(client: Option<&'a str>, text: &str) -> TmuxCommand<'a> {
    let message = DisplayMessage::new().delay(4000).message(literal(&drawn(text)).replace('%', "%%"));
    client.map_or(message.clone(), |client| message.target_client(client)).build()
}
