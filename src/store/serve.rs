//! The files of `pm serve`. They hold secrets, so they are outside the config directory, which syncs.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Dirs, file};
use crate::model::push::{Ntfy, Subscription};
use crate::model::{IoContext, Result};
use crate::sys::lock::{Lock, Slot};

const DEVICES: &str = "devices.json";
const PUSH_KEY: &str = "push-key.json";
const NTFY: &str = "ntfy.json";
const PORT: &str = "port.json";
const LOCK: &str = "lock";
const WRITING: Slot = 0;
const SERVING: Slot = 1;
/// A log this long becomes the one older log.
const MAX_LOG_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    /// The SHA-256 of its token.
    pub digest: String,
    pub paired: Timestamp,
    pub seen: Option<Timestamp>,
    pub push: Option<Subscription>,
}

pub struct ServeFiles {
    pub dir: PathBuf,
    /// Where the server listens for changes to these files, and to its own program.
    pub bells: PathBuf,
}

impl Dirs {
    pub fn serve(&self) -> ServeFiles {
        ServeFiles { dir: self.state.join("serve"), bells: self.runtime.join("serve") }
    }
}

impl ServeFiles {
    pub fn devices(&self) -> Result<Vec<Device>> {
        Ok(file::read_json(&self.dir.join(DEVICES))?.unwrap_or_default())
    }

    pub fn change_devices<T>(&self, change: impl FnOnce(&mut Vec<Device>) -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        let mut devices = self.devices()?;
        let outcome = change(&mut devices)?;
        file::write_secret(&self.dir.join(DEVICES), &devices).map(|()| outcome)
    }

    /// Made at its first use. Every subscription is bound to it.
    pub fn push_key(&self, make: impl FnOnce() -> Result<String>) -> Result<String> {
        let (_lock, path) = (self.lock()?, self.dir.join(PUSH_KEY));
        file::read_json(&path)?.map_or_else(|| make().and_then(|key| file::write_secret(&path, &key).map(|()| key)), Ok)
    }

    pub fn ntfy(&self) -> Result<Option<Ntfy>> {
        file::read_json(&self.dir.join(NTFY))
    }

    pub fn set_ntfy(&self, ntfy: Option<&Ntfy>) -> Result<()> {
        let (_lock, path) = (self.lock()?, self.dir.join(NTFY));
        ntfy.map_or_else(|| file::remove(&path), |ntfy| file::write_secret(&path, ntfy))
    }

    /// The right to be this user's one server. None if another has it.
    pub fn claim(&self) -> Result<Option<Lock>> {
        self.create_dir()?;
        Lock::try_acquire(&self.dir.join(LOCK), SERVING).cannot_at("lock", &self.dir)
    }

    pub fn note_port(&self, port: u16) -> Result<()> {
        file::write_secret(&self.dir.join(PORT), &port)
    }

    /// None unless a server runs.
    pub fn port(&self) -> Option<u16> {
        Lock::first_held(&self.dir.join(LOCK), &[SERVING]).and_then(|_| file::read_json(&self.dir.join(PORT)).ok()?)
    }

    /// The needs that have been pushed.
    pub fn told(&self) -> PathBuf {
        self.dir.join("told.json")
    }

    pub fn log_path(&self) -> PathBuf {
        self.dir.join("log")
    }

    pub fn log(&self, line: &str) {
        let path = self.log_path();
        if path.metadata().is_ok_and(|found| found.len() > MAX_LOG_BYTES) {
            let _ = fs::rename(&path, path.with_extension("old"));
        }
        let log = File::options().append(true).create(true).mode(0o600).open(path);
        let _ = log.and_then(|mut log| log.write_all(format!("{:.0} {line}\n", Timestamp::now()).as_bytes()));
    }

    /// The directory and the secrets in it that others have any right to.
    pub fn exposed(&self) -> Vec<PathBuf> {
        let secrets = [DEVICES, PUSH_KEY, NTFY].map(|name| self.dir.join(name));
        let is_exposed = |path: &PathBuf| path.metadata().is_ok_and(|found| found.permissions().mode() & 0o077 != 0);
        [self.dir.clone()].into_iter().chain(secrets).filter(is_exposed).collect()
    }

    fn lock(&self) -> Result<Lock> {
        self.create_dir()?;
        Lock::acquire(&self.dir.join(LOCK), WRITING).cannot_at("lock", &self.dir)
    }

    fn create_dir(&self) -> Result<()> {
        let created = file::create_dir(&self.dir);
        created
            .and_then(|()| fs::set_permissions(&self.dir, Permissions::from_mode(0o700)))
            .cannot_at("create", &self.dir)
    }
}
