//! A thread for each other machine, which stays connected to it and connects again when that fails.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::watcher::Change;
use crate::model::address::Address;
use crate::model::machine::{Machine, SEPARATOR, Sight};
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::ops::machine::wire::{News, Request};
use crate::ops::machine::{self, Connection, Link};

/// A machine that has not answered one of these by the next is too slow to be believed.
pub(super) const PULSE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How far behind the sight on the disk may be. It is for when the machine is gone at the next start.
const NOTED_WITHIN: Duration = Duration::from_secs(1);
/// The other kinds mean nothing without that machine's files.
const PASSED_ON: [Change; 4] = [Change::Transcript, Change::Summary, Change::Refs, Change::Memory];

enum Event {
    Follow(Vec<Address>),
    /// From the connection of that number.
    Heard(u64, Result<News>),
    Stop,
}

pub struct Keepers {
    changes: Sender<Change>,
    all: BTreeMap<String, Handle>,
}

struct Handle {
    machine: Machine,
    followed: Vec<Address>,
    events: Sender<Event>,
}

struct Keeper {
    cx: Context,
    machine: Machine,
    changes: Sender<Change>,
    events: (Sender<Event>, Receiver<Event>),
    followed: Vec<Address>,
    sight: Sight,
}

impl Keepers {
    pub fn new(changes: Sender<Change>) -> Self {
        Self { changes, all: BTreeMap::new() }
    }

    /// Keeps one for each machine on the list, and says whether the list has anything.
    pub fn tend(&mut self, cx: &Context, followed: &[Address]) -> bool {
        let listed = cx.dirs.machines().all().unwrap_or_default();
        let machines = || listed.iter().flatten();
        self.all.retain(|_, handle| machines().any(|machine| *machine == handle.machine));
        cx.links.all().retain(|name, _| self.all.contains_key(name));
        for machine in machines() {
            let handle =
                self.all.entry(machine.name.clone()).or_insert_with(|| Keeper::start(cx, machine, &self.changes));
            let as_called_there = |agent: &Address| {
                let project = agent.project.strip_prefix(&machine.name)?.strip_prefix(SEPARATOR)?.into();
                Some(Address { project, ..agent.clone() })
            };
            let theirs: Vec<_> = followed.iter().filter_map(as_called_there).collect();
            if std::mem::replace(&mut handle.followed, theirs.clone()) != theirs {
                let _ = handle.events.send(Event::Follow(theirs));
            }
        }
        !listed.is_empty()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.events.send(Event::Stop);
    }
}

impl Keeper {
    fn start(cx: &Context, machine: &Machine, changes: &Sender<Change>) -> Handle {
        let (sight, events) = (cx.dirs.machines().last_sight(&machine.name), mpsc::channel());
        let handle = Handle { machine: machine.clone(), followed: Vec::new(), events: events.0.clone() };
        cx.links.all().insert(machine.name.clone(), Link { sight: sight.clone(), connection: None });
        let keeper = Self {
            cx: cx.apart(),
            machine: machine.clone(),
            changes: changes.clone(),
            events,
            followed: Vec::new(),
            sight,
        };
        keeper.publish(None);
        crate::sys::detach(move || keeper.run().unwrap_or_default());
        handle
    }

    /// This and those below return none once the keeper is to stop.
    fn run(mut self) -> Option<()> {
        let mut pause = FIRST_PAUSE;
        for attempt in 0.. {
            let fault = self.listen(attempt)?;
            if std::mem::take(&mut self.sight.is_live) {
                self.note();
                pause = FIRST_PAUSE;
            }
            self.sight.fault = Some(fault);
            self.publish(None);
            let until = Instant::now() + pause;
            while self.next(until)?.is_some() {}
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        None
    }

    /// Returns why the connection ended.
    fn listen(&mut self, attempt: u64) -> Option<Failure> {
        let events = self.events.0.clone();
        let hear = move |news| drop(events.send(Event::Heard(attempt, news)));
        let connection = match Connection::open(&self.machine, Connection::OPENS_WITHIN, hear) {
            Ok(connection) => Arc::new(connection),
            Err(fault) => return Some(fault),
        };
        let (mut pulse, mut has_answered, mut note_due) = (Instant::now(), true, None::<Instant>);
        loop {
            if note_due.take_if(|due| *due <= Instant::now()).is_some() {
                self.note();
            }
            match self.next(note_due.map_or(pulse, |due| due.min(pulse)))? {
                None if Instant::now() < pulse => {}
                None if !std::mem::take(&mut has_answered) => return Some(machine::silence(&self.machine)),
                None => {
                    connection.request(&Request::Follow(self.followed.clone()));
                    self.flush(&connection);
                    pulse = Instant::now() + PULSE;
                }
                Some(Event::Follow(agents)) => connection.request(&Request::Follow(agents)),
                Some(Event::Heard(of, Err(fault))) if of == attempt => return Some(fault),
                Some(Event::Heard(of, Ok(news))) if of == attempt => {
                    has_answered = true;
                    if self.learn(news, &connection) {
                        note_due.get_or_insert(Instant::now() + NOTED_WITHIN);
                    }
                }
                Some(_) => {}
            }
        }
    }

    /// A sender whose own connection was cut leaves its message in the outbox.
    fn flush(&self, connection: &Arc<Connection>) {
        if machine::has_unconfirmed(&self.cx, &self.machine) {
            let (cx, machine, connection) = (self.cx.apart(), self.machine.clone(), connection.clone());
            crate::sys::detach(move || drop(machine::flush(&cx, &machine, &connection)));
        }
    }

    /// The next event, unless `until` comes first.
    fn next(&mut self, until: Instant) -> Option<Option<Event>> {
        let event = self.events.1.recv_timeout(until.saturating_duration_since(Instant::now())).ok();
        match &event {
            Some(Event::Stop) => return None,
            Some(Event::Follow(agents)) => self.followed.clone_from(agents),
            _ => {}
        }
        Some(event)
    }

    /// Says whether there was a snapshot in it.
    fn learn(&mut self, News { snapshot, changes }: News, connection: &Arc<Connection>) -> bool {
        let (has_snapshot, was_live) = (snapshot.is_some(), self.sight.is_live);
        self.sight.heard = self.cx.now();
        if let Some(snapshot) = snapshot {
            self.sight = Sight { snapshot, is_live: true, fault: None, ..self.sight };
            self.publish(Some(connection.clone()));
        }
        // After a gap, anything may have changed.
        let has_changed = |change: &Change| (has_snapshot && !was_live) || changes.contains(&change.to_string());
        PASSED_ON.into_iter().filter(has_changed).for_each(|change| self.changes.send(change).unwrap_or_default());
        has_snapshot
    }

    fn publish(&self, connection: Option<Arc<Connection>>) {
        if let Some(link) = self.cx.links.all().get_mut(&self.machine.name) {
            *link = Link { sight: self.sight.clone(), connection };
        }
        let _ = self.changes.send(Change::Machines);
    }

    fn note(&self) {
        let _ = self.cx.dirs.machines().note_sight(&self.machine.name, &self.sight);
    }
}
