//! Everything that can wake a runner, as one stream.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::harness::{Input, Post};
use crate::model::request::{Relayed, Request};
use crate::sys::bell::Bell;
use crate::sys::socket::{Connection, Listener, Responder};
use crate::sys::{detach, hatch};

pub enum Event {
    Mail,
    Harness(Input),
    /// From a thread of the adapter, with the number of the start that it belongs to.
    Posted(u64, serde_json::Value),
    Relayed(Relayed, hatch::Caller),
    /// A key was pressed in the pane of a parked agent.
    Knock,
    Request {
        id: u64,
        request: Request,
        responder: Responder,
    },
    ChildChanged,
    /// The pane closed, or the runner was told to end.
    Ended,
}

/// Takes the socket and the bell down when dropped, though their threads still hold them.
pub struct Sources {
    sender: Sender<Event>,
    listener: Arc<Listener>,
    bell: Arc<Bell>,
}

pub fn open(listener: Listener, bell: Bell) -> io::Result<(Sources, Receiver<Event>)> {
    let (sender, events) = mpsc::channel();
    let sources = Sources { sender, listener: Arc::new(listener), bell: Arc::new(bell) };

    let (mut signals, sender) = (Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?, sources.sender.clone());
    detach(move || {
        for signal in signals.forever() {
            let _ = sender.send(if signal == SIGCHLD { Event::ChildChanged } else { Event::Ended });
        }
    });

    let (bell, sender) = (sources.bell.clone(), sources.sender.clone());
    detach(move || while bell.wait(None).is_ok() && sender.send(Event::Mail).is_ok() {});

    let (listener, sender) = (sources.listener.clone(), sources.sender.clone());
    detach(move || {
        for (id, connection) in (0..).zip(std::iter::repeat_with(|| listener.accept(None)).flatten()) {
            let sender = sender.clone();
            detach(move || attend(id, connection, &sender).unwrap_or_default());
        }
    });
    Ok((sources, events))
}

fn attend(id: u64, mut connection: Connection, sender: &Sender<Event>) -> Option<()> {
    let request = connection.receive(None).ok()?;
    if matches!(request, Request::Bridge) {
        return sender.send(Event::Harness(Input::Bridge(connection))).ok();
    }
    let is_hook = matches!(request, Request::Hook(_));
    sender.send(Event::Request { id, request, responder: connection.responder().ok()? }).ok()?;
    if is_hook {
        connection.wait_closed();
        sender.send(Event::Harness(Input::HookGone(id))).ok()?;
    }
    Some(())
}

/// The next event, or none if `due` comes first.
pub fn next(events: &Receiver<Event>, due: Option<Instant>) -> Option<Event> {
    match due {
        Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
        None => events.recv().ok(),
    }
}

impl Sources {
    pub fn poster(&self, start: u64) -> Post {
        let sender = self.sender();
        Arc::new(move |value| sender(Event::Posted(start, value)))
    }

    pub fn sender(&self) -> impl Fn(Event) + Send + Sync + use<> {
        let sender = self.sender.clone();
        move |event| drop(sender.send(event))
    }
}

impl Drop for Sources {
    fn drop(&mut self) {
        self.listener.unlink();
        self.bell.unlink();
    }
}
