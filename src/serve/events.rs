//! The event stream: the snapshot, then what changes of it, until the device leaves or is revoked.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Extension;
use axum::extract::{Query, State};
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;

use super::Server;
use crate::model::address::Address;
use crate::model::snapshot::Snapshot;
use crate::ops::serve::devices;
use crate::runtime::feed::News;
use crate::runtime::watcher::Change;
use crate::store::serve::Device;

/// A phone that changes networks leaves streams behind that look open, so its oldest gives way.
const MAX_FOR_A_DEVICE: usize = 6;
/// Lets the app and any proxy tell a quiet stream from a dead one.
const HEARTBEAT: Duration = Duration::from_secs(10);
const TOLD: [(Change, &str); 4] = [
    (Change::Transcript, "transcript"),
    (Change::Summary, "summary"),
    (Change::Refs, "commits"),
    (Change::Memory, "tasks"),
];

/// The agent whose conversation is on screen.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Followed {
    project: String,
    scope: String,
    agent: String,
}

#[derive(Default)]
pub struct Streams {
    opened: AtomicU64,
    open: Mutex<BTreeMap<u64, Place>>,
}

struct Place {
    device: String,
    followed: Option<Address>,
    /// Its stream ends when this is dropped.
    _lease: watch::Sender<()>,
}

struct Listener {
    server: Arc<Server>,
    id: u64,
    device: Device,
    follows_an_agent: bool,
    news: watch::Receiver<News>,
    rings: watch::Receiver<()>,
    lease: watch::Receiver<()>,
    told: News,
    is_over: bool,
}

pub async fn stream(
    State(server): State<Arc<Server>>,
    Extension(device): Extension<Device>,
    Query(Followed { project, scope, agent }): Query<Followed>,
) -> impl IntoResponse {
    let followed = (!agent.is_empty()).then_some(Address { name: agent, scope, project });
    let (follows_an_agent, id, (_lease, lease)) =
        (followed.is_some(), server.streams.opened.fetch_add(1, Ordering::Relaxed), watch::channel(()));
    change_places(&server, |places| {
        places.insert(id, Place { device: device.name.clone(), followed, _lease });
        let surplus = places.iter().rev().filter(|(_, place)| place.device == device.name).nth(MAX_FOR_A_DEVICE);
        surplus.map(|(&oldest, _)| oldest).and_then(|oldest| places.remove(&oldest));
    });
    let (mut news, rings) = (server.feed.news.clone(), server.rings.clone());
    news.mark_changed();
    let listener =
        Listener { server, id, device, follows_an_agent, news, rings, lease, told: News::default(), is_over: false };
    let batches = stream::unfold(listener, async |mut listener| Some((listener.next().await?, listener)));
    Sse::new(batches.flat_map(stream::iter)).keep_alive(KeepAlive::new().interval(HEARTBEAT))
}

impl Listener {
    async fn next(&mut self) -> Option<Vec<Result<Event, axum::Error>>> {
        tokio::select! {
            biased;
            () = std::future::ready(()), if self.is_over => return None,
            _ = self.lease.changed() => return None,
            rung = self.rings.changed() => rung.ok()?,
            changed = self.news.changed() => changed.ok()?,
        }
        // A device that is told so forgets its token, which a damaged list of them must not cost it.
        if !devices::is_paired(&self.server.cx, &self.device).ok()? {
            self.is_over = true;
            return Some(vec![event("revoked").json_data(())]);
        }
        let now = self.news.borrow_and_update().clone();
        let changes: Vec<_> = now
            .changes_since(&self.told)
            .filter(|&change| change != Change::Transcript || self.follows_an_agent)
            .collect();
        let mut events = differences(&self.told.snapshot, &now.snapshot);
        events.extend(
            TOLD.iter()
                .filter(|(change, _)| changes.contains(change))
                .map(|(_, name)| event("changed").json_data(name)),
        );
        self.told = now;
        Some(events)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        change_places(&self.server, |places| drop(places.remove(&self.id)));
    }
}

fn change_places(server: &Server, change: impl FnOnce(&mut BTreeMap<u64, Place>)) {
    let mut places = server.streams.open.lock().unwrap_or_else(PoisonError::into_inner);
    change(&mut places);
    server.feed.follow(places.values().filter_map(|place| place.followed.clone()).collect());
}

/// Only the scopes that differ, if nothing else does: with many features the whole is large.
fn differences(before: &Snapshot, now: &Snapshot) -> Vec<Result<Event, axum::Error>> {
    if std::ptr::eq(before, now) {
        return Vec::new();
    }
    if !before.has_the_outline_of(now) {
        return vec![event("snapshot").json_data(now)];
    }
    let changed = now.scopes().zip(before.scopes()).filter(|((_, is), (_, was))| is != was);
    changed
        .map(|((project, scope), _)| event("scope").json_data(json!({ "project": project.name, "scope": scope })))
        .collect()
}

fn event(name: &str) -> Event {
    Event::default().event(name)
}
