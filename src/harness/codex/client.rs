//! An agent's app-server, and JSON-RPC to it over a WebSocket on a Unix socket.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use super::overrides;
use crate::harness::Site;
use crate::harness::rpc::Calls;
use crate::model::{IoContext, Result};
use crate::sys::{platform, socket};

const LISTENS_WITHIN: Duration = Duration::from_secs(20);
const TRY_EVERY: Duration = Duration::from_millis(20);

/// Streams that pm has no use for, and would be woken by for every token.
const UNWANTED: [&str; 7] = [
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/plan/delta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "thread/tokenUsage/updated",
    "turn/diff/updated",
];

pub struct Client {
    pub path: PathBuf,
    writer: WebSocket<UnixStream>,
    calls: Calls,
}

impl Client {
    /// None if this codex has no app-server that pm can talk to. Its log is in the launch directory.
    pub fn start(site: &Site) -> Result<Option<Self>> {
        let sockets = site.socket.parent().unwrap_or(site.socket);
        let (path, log) = (socket::new_path_in(sockets).cannot_at("create", sockets)?, site.dir.join("app-server.log"));
        let mut command = site.command();
        command.args(["app-server", "--listen", &format!("unix://{}", path.display())]);
        command.args(overrides::flags(site, &[])?);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log).cannot_at("create", &log)?);
        let mut server = platform::end_with_parent(&mut command).spawn().cannot("run codex")?;

        let began = Instant::now();
        while server.try_wait().is_ok_and(|exit| exit.is_none()) && began.elapsed() < LISTENS_WITHIN {
            // The path is a link to the real socket, and may itself be too long for an address.
            match fs::canonicalize(&path).and_then(UnixStream::connect) {
                Ok(stream) => match Self::greet(site, path, stream) {
                    Some(client) => return Ok(Some(client)),
                    None => break,
                },
                Err(_) => std::thread::sleep(TRY_EVERY),
            }
        }
        crate::sys::process::ask_to_end(&mut server);
        Ok(None)
    }

    fn greet(site: &Site, path: PathBuf, stream: UnixStream) -> Option<Self> {
        let writer = WebSocket::from_raw_socket(stream.try_clone().ok()?, Role::Client, None);
        let (mut reader, _) = tungstenite::client("ws://localhost/", stream).ok()?;
        let next = move || {
            std::iter::from_fn(|| reader.read().ok()).find_map(|frame| serde_json::from_slice(&frame.into_data()).ok())
        };
        let mut client = Self { path, writer, calls: Calls::start("codex", site.post.clone(), next) };
        let capabilities = json!({ "experimentalApi": true, "optOutNotificationMethods": UNWANTED });
        let info = json!({ "name": "pm", "version": env!("CARGO_PKG_VERSION") });
        client.call("initialize", json!({ "clientInfo": info, "capabilities": capabilities })).ok()?;
        client.send(json!({ "method": "initialized" })).then_some(client)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let writer = &mut self.writer;
        self.calls.make(method, |id| send(writer, &json!({ "id": id, "method": method, "params": params })))
    }

    /// False if the connection has closed.
    pub fn send(&mut self, message: Value) -> bool {
        send(&mut self.writer, &message)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn send(writer: &mut WebSocket<UnixStream>, message: &Value) -> bool {
    writer.send(Message::text(message.to_string())).is_ok()
}
