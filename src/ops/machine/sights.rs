//! The other machines' projects, beside this one's.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::wire::Order;
use super::{Connection, mail};
use crate::model::machine::{Machine, Sight};
use crate::model::snapshot::Snapshot;
use crate::model::{IoContext, Result};
use crate::ops::Context;
use crate::sys;

/// For a command, which then shows what was last seen.
const PATIENCE: Duration = Duration::from_secs(3);

/// The machines that this process stays connected to, by name.
#[derive(Clone, Debug, Default)]
pub struct Links(Arc<Mutex<BTreeMap<String, Link>>>);

#[derive(Clone, Debug)]
pub struct Link {
    pub sight: Sight,
    pub connection: Option<Arc<Connection>>,
}

impl Links {
    pub fn get(&self, machine: &str) -> Option<Link> {
        self.all().get(machine).cloned()
    }

    pub fn all(&self) -> MutexGuard<'_, BTreeMap<String, Link>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `own` with every other machine as far as it is known. This waits for none of them.
pub fn as_known(cx: &Context, own: Snapshot) -> Snapshot {
    with_each(cx, own, |machine| cx.dirs.machines().last_sight(&machine.name))
}

/// The same, after asking each machine that this process is not connected to.
pub fn as_seen_now(cx: &Context, own: Snapshot) -> Snapshot {
    with_each(cx, own, |machine| look(cx, machine, PATIENCE).0)
}

/// A machine's snapshot, and the version of its pm if it answers.
pub(super) fn look(cx: &Context, machine: &Machine, patience: Duration) -> (Sight, Option<String>) {
    let seen = Connection::open(machine, patience, drop)
        .and_then(|connection| Ok((ask(cx, machine, &connection)?, connection)));
    match seen {
        Ok((sight, connection)) => (sight, Some(connection.version.clone())),
        Err(fault) => (Sight { fault: Some(fault), ..cx.dirs.machines().last_sight(&machine.name) }, None),
    }
}

pub(super) fn ask(cx: &Context, machine: &Machine, connection: &Connection) -> Result<Sight> {
    let snapshot = connection.order(cx, &Order::Snapshot, PATIENCE).map_err(|_| super::silence(machine))??;
    let snapshot = serde_json::from_value(snapshot).cannot(format_args!("read the status of {}", machine.name));
    let snapshot = snapshot.map_err(|failure| failure.hint("update pm on both machines"))?;
    let sight = Sight { snapshot, heard: cx.now(), is_live: true, fault: None };
    cx.or_warn(cx.dirs.machines().note_sight(&machine.name, &sight));
    cx.or_warn(mail::flush(cx, machine, connection));
    Ok(sight)
}

fn with_each(cx: &Context, mut all: Snapshot, unlinked: impl Fn(&Machine) -> Sight + Sync) -> Snapshot {
    let found = cx.dirs.machines().all().unwrap_or_else(|failure| vec![Err(failure)]);
    all.problems.extend(found.iter().filter_map(|machine| machine.clone().err()));
    let see = |machine: &Machine| cx.links.get(&machine.name).map_or_else(|| unlinked(machine), |link| link.sight);
    for (machine, sight) in found.iter().flatten().zip(sys::in_parallel(found.iter().flatten(), see)) {
        all.take_in(machine, &sight);
        all.problems.extend(mail::refusals(cx, machine));
    }
    all
}
