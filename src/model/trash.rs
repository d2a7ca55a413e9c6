//! What can be undone, and for how long.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::intent::Fate;
use super::scope::{Member, Scope};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub at: Timestamp,
    pub by: String,
    pub project: String,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum What {
    Feature(Box<Shelved>),
    /// A merge after which the feature was kept.
    Merge {
        feature: Which,
        landing: Landing,
    },
    Agent {
        scope: Which,
        member: Member,
    },
    /// From one checkpoint's commit to another's.
    Rewind {
        feature: Which,
        from: String,
        to: String,
    },
    /// Tasks or decisions, by the places of their files below `.pm/`.
    Records {
        label: String,
        places: Vec<PathBuf>,
    },
    /// The ignored files of a job's worktree, by their places below `.pm/`.
    Leftovers {
        job: String,
        places: Vec<PathBuf>,
    },
    Project(Removal),
}

/// A scope that stayed open. By the time of an undo its name may be another, or another's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Which {
    pub id: String,
    pub name: String,
}

impl From<&Scope> for Which {
    fn from(scope: &Scope) -> Self {
        Self { id: scope.id.clone(), name: scope.name.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shelved {
    pub scope: Scope,
    pub fate: Fate,
    pub tip: Option<String>,
    pub has_worktree: bool,
    /// The other worktrees that are inside its own, relative to that.
    #[serde(default)]
    pub nested: Vec<PathBuf>,
    /// The branch that its worktree was on, which need not be its own.
    pub checked_out: Option<String>,
    pub landing: Option<Landing>,
    /// The features that were stacked on it and move to its base, as they were.
    pub children: Vec<Scope>,
    pub summary: Option<String>,
}

/// How a merge moved a base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    pub base: String,
    pub before: String,
    pub after: String,
    /// The feature's commit that was merged.
    pub tip: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    pub root: PathBuf,
    /// Where its parts are kept: on the root's file system, so that moving them is a rename.
    pub store: PathBuf,
    /// The names in the root that are moved there.
    pub parts: Vec<String>,
    /// Whether its features go too, each into a bin of the project's own trash.
    pub with_features: bool,
}

impl Entry {
    /// Its place among the others: the newest first, but a job's leftovers after all that someone chose to remove.
    pub fn rank(&self) -> impl Ord + use<> {
        (matches!(self.what, What::Leftovers { .. }), std::cmp::Reverse(self.at))
    }

    /// Completes "undo …".
    pub fn describe(&self) -> String {
        let project = &self.project;
        match &self.what {
            What::Feature(shelved) => match &shelved.landing {
                Some(Landing { base, before, after, .. }) if before == after => {
                    format!("the removal of {project}/{}, whose work {base} had already", shelved.scope.name)
                }
                Some(landing) => format!("the merge of {project}/{} into {}", shelved.scope.name, landing.base),
                None => format!("the delete of {project}/{}", shelved.scope.name),
            },
            What::Merge { feature, landing } => {
                format!("the merge of {project}/{} into {}", feature.name, landing.base)
            }
            What::Agent { scope, member } => {
                format!("the delete of the agent {} in {project}/{}", member.name, scope.name)
            }
            What::Rewind { feature, .. } => format!("the rewind of {project}/{}", feature.name),
            What::Records { label, .. } => format!("the removal of {label} from {project}"),
            What::Leftovers { job, .. } => format!("the removal of the ignored files of job {job} from {project}"),
            What::Project(_) => format!("the delete of the project {project}"),
        }
    }

    /// Whether it had the branch `from` as a base.
    pub fn rename_base(&mut self, from: &str, to: &str) -> bool {
        let bases = match &mut self.what {
            What::Feature(shelved) => {
                [shelved.scope.base.as_mut(), shelved.landing.as_mut().map(|landing| &mut landing.base)]
            }
            What::Merge { landing, .. } => [Some(&mut landing.base), None],
            _ => [None, None],
        };
        let mut had_it = false;
        for base in bases.into_iter().flatten().filter(|base| *base == from) {
            (*base, had_it) = (to.into(), true);
        }
        had_it
    }

    /// The merge of the scope with that id, even one that had nothing to bring.
    pub fn merge_of(&self, id: &str) -> Option<&Landing> {
        match &self.what {
            What::Feature(shelved) if shelved.scope.id == id => shelved.landing.as_ref(),
            What::Merge { feature, landing } if feature.id == id => Some(landing),
            _ => None,
        }
    }

    /// The merge that it holds, if that moved the base.
    pub fn landing(&self) -> Option<&Landing> {
        let landing = match &self.what {
            What::Feature(shelved) => shelved.landing.as_ref(),
            What::Merge { landing, .. } => Some(landing),
            _ => None,
        };
        landing.filter(|landing| landing.before != landing.after)
    }
}

pub struct Limits {
    pub keep: Option<Duration>,
    pub max_bytes: u64,
}

impl Limits {
    /// Nothing this young goes for its size: a large delete must not cost the one just before it.
    const GRACE: Duration = Duration::from_secs(24 * 60 * 60);

    /// For entries given by their rank, each as its time and size, whether it has expired.
    pub fn expired(&self, entries: impl IntoIterator<Item = (Timestamp, u64)>, now: Timestamp) -> Vec<bool> {
        let mut kept_bytes = 0;
        let judge = |(at, bytes)| {
            let age = Duration::try_from(now.duration_since(at)).unwrap_or_default();
            let expired =
                self.keep.is_some_and(|keep| age >= keep) || (age > Self::GRACE && kept_bytes + bytes > self.max_bytes);
            kept_bytes += if expired { 0 } else { bytes };
            expired
        };
        entries.into_iter().map(judge).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_old_or_does_not_fit_expires_but_never_todays() {
        let day = Duration::from_secs(24 * 60 * 60);
        let now = Timestamp::from_second(10_000_000).unwrap();
        let aged = |days: u32, bytes| (now.checked_sub(day * days).unwrap(), bytes);
        let limits = Limits { keep: Some(day * 7), max_bytes: 100 };
        assert_eq!(limits.expired([aged(0, 500), aged(2, 1)], now), [false, true]);
        assert_eq!(
            limits.expired([aged(0, 50), aged(2, 60), aged(3, 40), aged(8, 1)], now),
            [false, true, false, true]
        );
    }
}
