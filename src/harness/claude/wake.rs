//! Starting a turn without typing: by the session's messaging socket, or else by ending a waiting
//! `asyncRewake` hook with exit code 2.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::harness::Woken;
use crate::model::request::Printed;
use crate::sys::socket::Responder;

pub const WAITER_TAG: &str = "wait";

/// A turn starts in about 0.1 s, and the socket drops messages without a word.
const SOCKET_PATIENCE: Duration = Duration::from_secs(3);

const SOCKET_PREFIX: &str = "<cross-session-message";
/// A waiter's wake starts like this, as does the end of a background command.
const NOTIFICATION_PREFIX: &str = "<task-notification>";

pub fn is_from_a_person(prompt: &str) -> bool {
    !(prompt.starts_with(SOCKET_PREFIX) || prompt.starts_with(NOTIFICATION_PREFIX))
}

#[derive(Default)]
pub struct Channels {
    pub socket: Option<PathBuf>,
    /// Set when the user's settings turn messages away, or the socket lost one.
    pub socket_is_deaf: bool,
    wakes: u64,
    waiter: Option<Responder>,
    /// A notice for the waiter that is about to connect.
    undelivered: Option<String>,
}

impl Channels {
    pub fn wake(&mut self, notice: &str) -> Woken {
        self.wakes += 1;
        // A quoted message must not close the wrapper around it.
        let notice = notice.replace('<', "‹");
        if let Some(socket) = self.socket.as_ref().filter(|_| !self.socket_is_deaf)
            && post(socket, &notice, self.wakes).is_ok()
        {
            return Woken::TurnWithin(SOCKET_PATIENCE);
        }
        self.socket_is_deaf = true;
        self.undelivered = Some(notice);
        self.release_waiter();
        Woken::SURELY
    }

    /// Every arming event starts a waiter. Dropping the older one ends its process quietly.
    pub fn arm(&mut self, waiter: Responder) {
        self.waiter = Some(waiter);
        self.release_waiter();
    }

    pub fn describe(&self) -> &'static str {
        if self.socket.is_some() && !self.socket_is_deaf {
            "its messaging socket"
        } else {
            "a waiting hook (the fallback)"
        }
    }

    pub fn fall_back(&mut self) -> bool {
        !std::mem::replace(&mut self.socket_is_deaf, true) && self.socket.is_some()
    }

    pub fn turn_started(&mut self, prompt: &str) {
        self.undelivered = None;
        // The socket was only slow.
        self.socket_is_deaf &= !prompt.starts_with(SOCKET_PREFIX);
    }

    fn release_waiter(&mut self) {
        if let Some(notice) = &self.undelivered
            && let Some(waiter) = self.waiter.take()
            && waiter.respond(&Printed { stderr: notice.clone(), code: 2, ..Printed::default() }).is_ok()
        {
            self.undelivered = None;
        }
    }
}

fn post(socket: &Path, notice: &str, serial: u64) -> std::io::Result<()> {
    // Claude Code drops a message that is the same as the one before.
    let content =
        format!("{SOCKET_PREFIX} from=\"pm\" from-name=\"pm\">\n{notice}\n(wake {serial})\n</cross-session-message>");
    // `later` never joins or interrupts a turn that began in the meantime.
    let frame = json!({ "type": "user", "priority": "later", "message": { "role": "user", "content": content } });
    UnixStream::connect(socket)?.write_all(format!("{frame}\n").as_bytes())
}
