//! The merge queue of one project.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::forecast::Outlooks;
use super::scope::Scope;

/// For this long an outcome that no `pm queue wait` has reported counts as of the next batch too.
const BATCH_GAP: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub entries: Vec<Entry>,
    /// What became of the others of this batch, oldest first.
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The scope's id, which a rename keeps.
    pub id: String,
    pub name: String,
    /// The commit that the person queued. No other lands.
    pub commit: String,
    pub since: Timestamp,
    pub is_landing: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub end: End,
    pub is_reported: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum End {
    Landed { base: String, commit: String },
    SentBack { reason: String },
}

impl Queue {
    pub fn has(&self, id: &str) -> bool {
        self.entries.iter().any(|entry| entry.id == id)
    }

    /// A feature that is queued already keeps its place, with the newer commit.
    pub fn add(&mut self, entry: Entry) {
        let is_new_batch = self.entries.is_empty();
        let is_over = |old: &Outcome| old.is_reported || entry.since.duration_since(old.at).unsigned_abs() > BATCH_GAP;
        self.outcomes.retain(|old| {
            !(is_new_batch && is_over(old) || old.name == entry.name && matches!(old.end, End::SentBack { .. }))
        });
        match self.entries.iter_mut().find(|known| known.id == entry.id) {
            Some(known) => known.commit = entry.commit,
            None => self.entries.push(entry),
        }
    }

    /// Takes out an entry, with its outcome if it has one.
    pub fn settle(&mut self, id: &str, name: &str, end: Option<End>, at: Timestamp) {
        self.entries.retain(|entry| entry.id != id);
        self.outcomes.extend(end.map(|end| Outcome { name: name.into(), at, end, is_reported: false }));
    }

    /// For a landing that was undone.
    pub fn forget_landing(&mut self, undone: &str) {
        self.outcomes.retain(|outcome| !matches!(&outcome.end, End::Landed { commit, .. } if commit == undone));
    }

    /// The entries in the order in which they are to land: a parent before what is stacked on it, and
    /// else first the one that conflicts with the fewest of the rest, so that the most get through.
    pub fn in_order(&self, scopes: &[Scope], outlooks: &Outlooks) -> Vec<Entry> {
        let scope_of = |entry: &Entry| scopes.iter().find(|scope| scope.id == entry.id);
        let named =
            |entry: &Entry| Entry { name: scope_of(entry).map_or(&entry.name, |s| &s.name).clone(), ..entry.clone() };
        let (mut rest, mut order): (Vec<_>, Vec<Entry>) = (self.entries.iter().map(named).collect(), Vec::new());
        loop {
            let rank = |entry: &Entry| {
                let mut below = scope_of(entry).into_iter().flat_map(|scope| scope.ancestors(scopes));
                let waits = below.any(|parent| rest.iter().any(|other| other.id == parent.id));
                let conflicts = || outlooks.get(&entry.id).into_iter().flat_map(|outlook| &outlook.conflicts);
                let rivals = |among: &[Entry]| {
                    conflicts().filter(|conflict| among.iter().any(|other| other.name == conflict.with)).count()
                };
                let base = scope_of(entry).and_then(|scope| scope.base.as_ref());
                let is_doomed = rivals(&order) > 0 || conflicts().any(|conflict| Some(&conflict.with) == base);
                (!entry.is_landing, waits, is_doomed, rivals(&rest))
            };
            let Some(next) = (0..rest.len()).min_by_key(|&place| rank(&rest[place])) else { return order };
            order.push(rest.remove(next));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::forecast::{Conflict, Outlook};

    #[test]
    fn parents_go_first_and_the_one_in_everyones_way_last() {
        let now = Timestamp::UNIX_EPOCH;
        let scopes = [("child", "parent"), ("hub", "main"), ("a", "main"), ("b", "main"), ("parent", "main")]
            .map(|(name, base)| Scope { id: name.into(), base: Some(base.into()), ..Scope::new(name, name, now) });
        let against = |others: &[&str]| Outlook {
            conflicts: others.iter().map(|&with| Conflict { with: with.into(), files: Vec::new() }).collect(),
            ..Outlook::default()
        };
        let outlooks = [("hub", against(&["a", "b"])), ("a", against(&["hub"])), ("b", against(&["hub"]))];
        let outlooks = outlooks.map(|(id, outlook)| (id.into(), outlook)).into();
        let entry = |s: &Scope| Entry {
            id: s.id.clone(),
            name: "old".into(),
            commit: "c".into(),
            since: now,
            is_landing: false,
        };
        let queue = Queue { entries: scopes.iter().map(entry).collect(), outcomes: Vec::new() };
        let order: Vec<_> = queue.in_order(&scopes, &outlooks).into_iter().map(|entry| entry.name).collect();
        assert_eq!(order, ["parent", "child", "a", "b", "hub"]);
    }
}
