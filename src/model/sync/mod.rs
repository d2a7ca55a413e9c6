//! State that travels between machines: which files do, how two machines' changes combine, and what
//! has to wait for the person.

mod fields;
pub mod gate;
pub mod lines;
pub mod merge;
pub mod outgoing;
mod scopes;
pub mod secret;
mod sort;
pub mod vet;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::sort::{CONFIG, COPIES, MAIN_RECORD, MARKER, Sort, copy_path, original_of};
use super::scope::{MAIN, Scope};

/// Each text by its path below `.pm/` or the config directory.
pub type Files = BTreeMap<String, String>;

/// What one machine has to remember between pulls. It never syncs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// By path.
    pub held: BTreeMap<String, gate::Held>,
    /// The ids of features that have ended on another machine, and are yet to end here.
    pub ended: BTreeSet<String>,
    /// By id, what features are called on the remote, until they are called that here.
    pub renames: BTreeMap<String, Naming>,
    /// The last commit of each `MACHINE/BRANCH_KEY` that was dealt with, so that a reset here is not undone.
    pub seen: BTreeMap<String, String>,
    /// The ids of restored features whose `post-create.sh` is yet to run.
    pub unprepared: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Naming {
    pub name: String,
    pub branch: String,
}

/// How a project stood on one machine at its last push. Only that machine writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub at: Timestamp,
    pub project: String,
    pub is_home: bool,
    /// With the home directory as `~`, like `checkout`.
    pub root: PathBuf,
    /// Where `main` leads, if it is a link.
    pub checkout: Option<PathBuf>,
    /// The code's remote. With none, the branches went to the state's.
    pub code: Option<String>,
    /// The oldest commit, which tells this repository from another.
    pub first: Option<String>,
    /// The commit that was sent for each [`branch_key`].
    pub branches: BTreeMap<String, String>,
    /// The work that was not, under the same keys.
    pub left_behind: BTreeMap<String, String>,
}

/// A project's file in the registry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Registration {
    pub root: PathBuf,
    /// Its state's remote, without credentials.
    pub state: Option<String>,
}

/// Two changes that could not be combined.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conflict {
    /// The file or the branch that is in use.
    pub place: String,
    /// The file or the branch that has the other side.
    pub other: String,
    /// What in it both changed. Only the pull that met the conflict knows.
    pub fields: Vec<String>,
}

/// What a scope is known by on every machine, whatever it is called there.
pub fn branch_key(scope: &Scope) -> &str {
    if scope.is_main() { MAIN } else { &scope.id }
}

/// The paths whose texts differ, or that only one side has.
pub fn changed_paths<'a>(one: &'a Files, other: &'a Files) -> BTreeSet<&'a String> {
    one.keys().chain(other.keys()).filter(|path| one.get(*path) != other.get(*path)).collect()
}

fn put(files: &mut Files, path: &str, text: Option<String>) {
    match text {
        Some(text) => files.insert(path.into(), text),
        None => files.remove(path),
    };
}
