//! Which needs are news: each once, and only when it has lasted a while.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::model::snapshot::{ProjectView, ScopeView, Snapshot};
use crate::ops::Context;
use crate::store::file;

/// Enough for a need to be known again after several more urgent ones have hidden it.
const REMEMBERED: usize = 16;

pub type Need<'a> = (&'a ProjectView, &'a ScopeView);

pub struct Novelty {
    path: PathBuf,
    settles: Duration,
    /// The latest needs of each scope that have had their turn. It is on disk for the next process.
    told: BTreeMap<String, Vec<String>>,
    first_seen: HashMap<(String, String), Instant>,
}

impl Novelty {
    pub fn new(path: PathBuf, settles: Duration) -> Self {
        Self {
            told: file::read_json(&path).ok().flatten().unwrap_or_default(),
            path,
            settles,
            first_seen: HashMap::new(),
        }
    }

    pub fn sift<'a>(&mut self, cx: &Context, snapshot: &'a Snapshot) -> Vec<Need<'a>> {
        let (now, first_seen) = (Instant::now(), std::mem::take(&mut self.first_seen));
        let (mut told, mut news) = (BTreeMap::new(), Vec::new());
        // A need that comes back from a snooze is news again.
        for (project, scope) in snapshot.scopes().filter(|(_, scope)| scope.snoozed_until.is_none()) {
            let place = format!("{}/{}", project.name, scope.name);
            let mut ids = self.told.get(&place).cloned().unwrap_or_default();
            if let Some(id) = scope.attention_id.clone().filter(|id| !ids.contains(id)) {
                let key = (place.clone(), id);
                match first_seen.get(&key).copied().unwrap_or(now) {
                    seen if now < seen + self.settles => drop(self.first_seen.insert(key, seen)),
                    _ => {
                        ids.insert(0, key.1);
                        ids.truncate(REMEMBERED);
                        news.push((project, scope));
                    }
                }
            }
            told.extend((!ids.is_empty()).then_some((place, ids)));
        }
        if told != self.told {
            self.told = told;
            cx.or_warn(file::write_json(&self.path, &self.told));
        }
        news
    }

    /// When to sift again, if a need has yet to settle.
    pub fn due(&self) -> Option<Instant> {
        self.first_seen.values().min().map(|&seen| seen + self.settles)
    }
}
