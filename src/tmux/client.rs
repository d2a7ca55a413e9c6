//! The person's terminal: taking it to a pane, and back.

use std::process::Child;

use tmux_interface::{
    AttachSession, BindKey, DetachClient, DisplayMessage, DisplayPopup, ListClients, ListKeys, SetOption, ShowOptions,
    SwitchClient, TmuxCommand,
};

use super::{Tmux, literal, not_installed};
use crate::model::Result;

/// The state of the key that opens the dashboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    New,
    Existing,
    /// The user has it bound to something else, which stays.
    Taken,
}

const BINDING_NOTE: &str = "Open the pm dashboard";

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
        let switch = SwitchClient::new().target_client(client).target_session(target).build();
        self.run([switch].into_iter().chain(greeting.map(|text| announce(Some(client), text)))).map(drop)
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

    /// Makes `key` after the prefix run `argv`, with the client's name and process id added, unless it is in use.
    pub fn bind_if_free(&self, key: &str, argv: &[String]) -> Result<Binding> {
        let list = |keys: ListKeys| self.run([keys.key_table("prefix").key(key.to_owned()).build()]);
        let binding = match list(ListKeys::new()) {
            Err(_) => Binding::New,
            Ok(_) if list(ListKeys::new().with_notes()).is_ok_and(|line| line.contains(BINDING_NOTE)) => {
                Binding::Existing
            }
            Ok(_) => return Ok(Binding::Taken),
        };
        let script =
            format!("{} #{{q:client_name}} #{{client_pid}} >/dev/null 2>&1 || true", literal(&shell_words::join(argv)));
        let mut bind = BindKey::new().note(BINDING_NOTE).key_table("prefix").key(key).build();
        bind.push_param("run-shell").push_param("-b").push_param(script);
        self.run([bind]).map(|_| binding)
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
    let message = DisplayMessage::new().delay(4000).message(literal(text).replace('%', "%%"));
    client.map_or(message.clone(), |client| message.target_client(client)).build()
}
