//! Lines of JSON over a Unix socket that only this user can reach.

use std::fs::{self, DirBuilder};
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::platform::with_short_path;

/// An unused name in `dir`, which is created for this user alone.
pub fn new_path_in(dir: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map(|()| dir.join(super::unique_name()))
}

/// Removes its socket when dropped.
pub struct Listener {
    listener: UnixListener,
    path: PathBuf,
}

impl Listener {
    /// Listens under a new name in `dir`.
    pub fn open_in(dir: &Path) -> io::Result<Self> {
        let path = new_path_in(dir)?;
        Ok(Self { listener: with_short_path(&path, |path| UnixListener::bind(path))?, path })
    }

    pub fn unlink(&self) {
        let _ = fs::remove_file(&self.path);
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn accept(&self, timeout: Option<Duration>) -> io::Result<Connection> {
        if !super::wait_readable(&self.listener, timeout)? {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Connection(BufReader::new(self.listener.accept()?.0)))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.unlink();
    }
}

pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(BufReader::new(with_short_path(path, |path| UnixStream::connect(path))?)))
    }

    pub fn send(&self, value: &impl Serialize) -> io::Result<()> {
        send_line(self.0.get_ref(), value)
    }

    pub fn receive<T: DeserializeOwned>(&mut self, timeout: Option<Duration>) -> io::Result<T> {
        self.0.get_ref().set_read_timeout(timeout)?;
        let mut line = String::new();
        if self.0.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(serde_json::from_str(&line)?)
    }

    /// A handle for answering from another thread.
    pub fn responder(&self) -> io::Result<Responder> {
        Ok(Responder(self.0.get_ref().try_clone()?))
    }

    /// Joins this process's standard input and output to the connection, until either ends.
    pub fn splice_with_stdio(mut self) -> io::Result<()> {
        let mut outward = self.0.get_ref().try_clone()?;
        super::detach(move || {
            let _ = io::stdin().lines().try_for_each(|line| writeln!(outward, "{}", line?));
            let _ = outward.shutdown(Shutdown::Both);
        });
        (&mut self.0).lines().try_for_each(|line| writeln!(io::stdout(), "{}", line?))
    }

    /// Blocks until either side ends the connection.
    pub fn wait_closed(mut self) {
        while self.receive::<serde::de::IgnoredAny>(None).is_ok() {}
    }
}

/// Ends the connection when dropped, answered or not.
#[derive(Debug)]
pub struct Responder(UnixStream);

impl Responder {
    pub fn respond(self, value: &impl Serialize) -> io::Result<()> {
        self.send(value)
    }

    /// Says something and keeps the connection.
    pub fn send(&self, value: &impl Serialize) -> io::Result<()> {
        send_line(&self.0, value)
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

fn send_line(mut stream: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    stream.write_all(&line)
}
