//! pm's own directories, by the XDG rules on every system.

use std::path::{Path, PathBuf};

use crate::model::{Failure, Result, text};
use crate::sys::env;

/// The variables that decide these directories.
pub const VARIABLES: [&str; 4] = ["PM_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"];

#[derive(Clone, Debug)]
pub struct Dirs {
    /// The user's home directory.
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
    pub runtime: PathBuf,
}

impl Dirs {
    pub fn from_env() -> Result<Self> {
        let base = directories::BaseDirs::new();
        let home = base.ok_or_else(|| Failure::system("there is no home directory", "set HOME"))?.home_dir().to_owned();
        if let Some(all) = env::var("PM_HOME").map(PathBuf::from) {
            if all.is_relative() {
                return Err(Failure::invalid("PM_HOME is a relative path", "set it to an absolute one"));
            }
            return Ok(Self { home, config: all.join("config"), state: all.join("state"), runtime: all.join("run") });
        }
        let xdg = |name| env::xdg_dir(name).map(|dir| dir.join("pm"));
        let usual = Self::usual(home);
        let state = xdg("XDG_STATE_HOME").unwrap_or(usual.state);
        Ok(Self {
            config: xdg("XDG_CONFIG_HOME").unwrap_or(usual.config),
            runtime: xdg("XDG_RUNTIME_DIR").unwrap_or_else(|| state.join("run")),
            state,
            home: usual.home,
        })
    }

    /// As they are when no variable moves them.
    pub fn usual(home: PathBuf) -> Self {
        let state = home.join(".local/state/pm");
        Self { config: home.join(".config/pm"), runtime: state.join("run"), state, home }
    }

    pub fn driver(&self, server: &str) -> PathBuf {
        self.runtime.join("drivers").join(server)
    }

    pub fn sockets(&self) -> PathBuf {
        self.runtime.join("sockets")
    }

    /// `path` with the home directory written as `~`.
    pub fn abbreviate(&self, path: &Path) -> PathBuf {
        text::abbreviate(path, &self.home)
    }

    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }
}
