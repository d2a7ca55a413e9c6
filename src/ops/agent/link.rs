//! Asking an agent's runner to do something.

use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::model::agent::Record;
use crate::model::request::Request;
use crate::model::{Failure, IoContext, Result};
use crate::store::Project;
use crate::store::agent::Presence;
use crate::sys::socket::Connection;

/// Longer than a runner takes to end a harness that ignores its signals.
pub const PATIENCE: Duration = Duration::from_secs(10);

pub fn call<T: DeserializeOwned>(project: &Project, scope: &str, name: &str, request: &Request) -> Result<T> {
    let reply = send(&running(project, scope, name)?, request).and_then(|mut runner| runner.receive(Some(PATIENCE)));
    reply.cannot(format_args!("reach {name}@{scope}")).map_err(|failure| failure.hint("restart it if this goes on"))?
}

pub fn send(record: &Record, request: &Request) -> std::io::Result<Connection> {
    let runner = Connection::open(&record.socket)?;
    runner.send(request).map(|()| runner)
}

/// The record of an agent whose runner lives.
pub fn running(project: &Project, scope: &str, name: &str) -> Result<Record> {
    let files = project.agent(scope, name);
    let record = if files.presence() == Presence::Running { files.record()? } else { None };
    record.ok_or_else(|| {
        Failure::conflict(format!("{name}@{scope} is not running"), format!("start it: pm agent spawn {name}@{scope}"))
    })
}
