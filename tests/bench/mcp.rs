//! A bare MCP client, so that no library's time is in the figures.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::timed;
use crate::support::Sandbox;

/// Starts a server for `agent`. Returns the time of `request`, or with none of the start and the greeting.
pub fn converse(sandbox: &Sandbox, agent: &str, request: Option<(&str, &Value)>) -> Duration {
    let client = json!({ "name": "bench", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let (mut command, mut server, mut time) = (sandbox.command_as(agent, "mcp"), None, Duration::ZERO);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    for (id, (method, params)) in [("initialize", &hello)].into_iter().chain(request).enumerate() {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let mut reply = String::new();
        time = timed(|| {
            let server = server.get_or_insert_with(|| command.spawn().unwrap());
            server.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
            BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
        });
        assert!(reply.contains(r#""result""#) && !reply.contains(r#""isError":true"#), "{reply}");
    }
    server.unwrap().wait().unwrap();
    time
}
