//! A process environment as a value.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::model::{IoContext, Result};

/// These describe the terminal that a process runs in, so they never travel with an environment.
const OF_THE_TERMINAL: [&str; 5] = ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Environment(Vec<(OsString, OsString)>);

impl Environment {
    pub fn current() -> Self {
        Self(env::vars_os().collect())
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_os_str())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.remove(name);
        self.0.push((name.into(), value.into()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| key != name);
    }

    /// Makes `dir` the first place where programs are looked for.
    pub fn lead_path_with(&mut self, dir: &Path) {
        let rest = env::split_paths(self.get("PATH").unwrap_or_default()).filter(|other| other != dir);
        if let Ok(path) = env::join_paths([dir.to_owned()].into_iter().chain(rest)) {
            self.set("PATH", path);
        }
    }

    /// Replaces this process's environment, keeping what describes its terminal.
    #[expect(unsafe_code)]
    pub(super) fn adopt(self) {
        let travels = |(name, _): &(OsString, OsString)| !OF_THE_TERMINAL.iter().any(|own| name == own);
        for (name, _) in Self::current().0.into_iter().filter(travels) {
            // SAFETY: the one caller runs before any thread is started.
            unsafe { env::remove_var(name) };
        }
        for (name, value) in self.0.into_iter().filter(travels) {
            // SAFETY: as above.
            unsafe { env::set_var(name, value) };
        }
    }
}

/// A variable that is set to something.
pub fn var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The path of this program, which after an upgrade is where the new one is.
pub fn own_program() -> Result<PathBuf> {
    let path = env::current_exe().cannot("find pm's own program")?;
    // Linux marks the path of a running program that was replaced.
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

/// The directory that an XDG variable names. By those rules a relative one counts as unset.
pub fn xdg_dir(name: &str) -> Option<PathBuf> {
    var(name).map(PathBuf::from).filter(|dir| dir.is_absolute())
}

/// The file that this process was started from. Linux can tell at any time; elsewhere it has to be noted early.
static STARTED_FROM: LazyLock<Option<(u64, u64)>> =
    LazyLock::new(|| identity(Path::new("/proc/self/exe")).or_else(|| identity(&own_program().ok()?)));

fn identity(file: &Path) -> Option<(u64, u64)> {
    file.metadata().ok().map(|found| (found.dev(), found.ino()))
}

pub fn note_start() {
    if !cfg!(target_os = "linux") {
        LazyLock::force(&STARTED_FROM);
    }
}

/// Whether another file is at [`own_program`] by now. One that was only removed has no successor.
pub fn was_replaced() -> bool {
    let present = own_program().ok().and_then(|path| identity(&path));
    present.zip(*STARTED_FROM).is_some_and(|(present, own)| present != own)
}
