//! What this machine knows of releases, and putting a new program in the place of the old.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::landing::derived;
use super::{Dirs, config, file};
use crate::model::release::{Location, Look};
use crate::model::{Failure, IoContext, Result};
use crate::sys::fault;
use crate::sys::lock::Lock;

/// The `[upgrade]` table.
pub struct Settings {
    url: Option<String>,
    pub looks_daily: bool,
    pub restarts_agents: bool,
}

impl Settings {
    pub fn location(&self) -> Result<Option<Location>> {
        Ok(self.url.as_deref().map(Location::parse).transpose()?.or_else(Location::built_in))
    }
}

impl Dirs {
    /// Reads past the keys of a later pm, whose config must not keep this one from updating.
    pub fn upgrade_settings(&self) -> Result<Settings> {
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        struct Table {
            url: Option<String>,
            check: Option<bool>,
            restart_agents: Option<bool>,
        }
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        struct Config {
            upgrade: Table,
        }
        let Config { upgrade } = file::read_toml(&config::path(self, None))?.unwrap_or_default();
        Ok(Settings {
            url: upgrade.url.filter(|url| !url.is_empty()),
            looks_daily: upgrade.check.unwrap_or(true),
            restarts_agents: upgrade.restart_agents.unwrap_or(true),
        })
    }

    /// The config may have come from a remote, so the person's word for a location is kept where nothing syncs.
    pub fn trusts(&self, location: &Location) -> bool {
        [Location::built_in(), derived(&self.releases("trusted.json"))].iter().flatten().any(|known| known == location)
    }

    pub fn trust(&self, location: &Location) -> Result<()> {
        file::write_json(&self.releases("trusted.json"), location)
    }

    pub fn last_look(&self, location: &Location) -> Option<Look> {
        derived::<Option<Look>>(&self.releases("look.json")).filter(|look| look.location == *location)
    }

    pub fn note_look(&self, look: &Look) -> Result<()> {
        file::write_json(&self.releases("look.json"), look)
    }

    /// Dashboards that open together take turns, so that only the first asks.
    pub fn lock_looks(&self) -> Result<Lock> {
        Lock::acquire(&self.releases("lock"), 0).cannot_at("lock", &self.releases("lock"))
    }

    pub fn lock_updates(&self) -> Result<Lock> {
        let lock = Lock::try_acquire(&self.releases("lock"), 1).cannot_at("lock", &self.releases("lock"))?;
        lock.ok_or_else(|| Failure::conflict("another `pm update` is installing a release", "wait for it to finish"))
    }

    fn releases(&self, name: &str) -> PathBuf {
        self.state.join("releases").join(name)
    }
}

/// A new program beside the one that it is to replace. Dropping it removes it.
pub struct Staged {
    new: TempPath,
    old: PathBuf,
}

impl Staged {
    /// Only the holder of [`Dirs::lock_updates`] may stage.
    pub fn beside(old: &Path, content: &[u8]) -> io::Result<Self> {
        const PREFIX: &str = ".pm-update-";
        fault::write()?;
        let dir = old.parent().unwrap_or(old);
        let left_by_a_kill =
            dir.read_dir()?.flatten().filter(|one| one.file_name().to_string_lossy().starts_with(PREFIX));
        left_by_a_kill.for_each(|one| drop(fs::remove_file(one.path())));
        let mut new = tempfile::Builder::new().prefix(PREFIX).tempfile_in(dir)?;
        new.write_all(content)?;
        let mode = old.metadata()?.permissions().mode() & 0o777;
        new.as_file().set_permissions(Permissions::from_mode(mode)).and_then(|()| new.as_file().sync_all())?;
        // A file that is open for writing cannot be run.
        Ok(Self { new: new.into_temp_path(), old: old.into() })
    }

    pub fn path(&self) -> &Path {
        &self.new
    }

    /// One rename, so whoever starts pm gets all of the old program or all of the new.
    pub fn replace(self) -> Result<()> {
        fault::step();
        self.new.persist(&self.old).cannot_at("replace", &self.old)?;
        file::sync_dir(self.old.parent().unwrap_or(&self.old)).cannot_at("replace", &self.old)
    }
}
