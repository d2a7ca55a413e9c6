//! A process environment as a value.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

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
pub fn own_program() -> std::io::Result<PathBuf> {
    let path = env::current_exe()?;
    // Linux marks the path of a running program that was replaced.
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}
