//! Passes work and an environment to a pm that tmux starts.
//!
//! tmux gives its children the server's environment, which may be stale. The real one holds secrets,
//! so it travels over a socket and is never in an argument or a file.

use std::io;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::env::Environment;
use super::socket::{Connection, Listener};

const COLLECTED_WITHIN: Duration = Duration::from_secs(15);

/// Waits for the new process to connect to `listener`, and hands over.
pub fn give(listener: &Listener, environment: &Environment, work: &impl Serialize) -> io::Result<Connection> {
    let connection = listener.accept(Some(COLLECTED_WITHIN))?;
    connection.send(&(environment, work))?;
    Ok(connection)
}

/// Collects the work and adopts the environment. Call it before starting any thread.
pub fn take<T: DeserializeOwned>(socket: &Path) -> io::Result<(T, Connection)> {
    let mut connection = Connection::open(socket)?;
    let (environment, work): (Environment, T) = connection.receive(Some(COLLECTED_WITHIN))?;
    environment.adopt();
    Ok((work, connection))
}
