//! Claude Code's own record of a session. Esc, and "No" in a dialog, fire no hook and show only here.

use std::path::PathBuf;

use serde::Deserialize;

use crate::model::evidence::Activity;
use crate::store::file;
use crate::sys::platform;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    status: String,
    waiting_for: Option<String>,
    status_updated_at: Option<u64>,
}

pub struct Registry {
    path: PathBuf,
    seen: Option<Entry>,
    _watch: platform::DirectoryWatch,
}

impl Registry {
    /// None if this version of Claude Code keeps no such record. `changed` also fires for other sessions.
    pub fn watch(pid: &str, changed: impl Fn() + Send + 'static) -> Option<Self> {
        let dir = super::config_dir().join("sessions");
        let _watch = platform::watch_directory(&dir, changed).ok()?;
        Some(Self { path: dir.join(format!("{pid}.json")), seen: None, _watch })
    }

    /// The activity, if the record changed since the last look.
    pub fn news(&mut self) -> Option<Activity> {
        let before = self.seen.clone();
        self.look().filter(|_| self.seen != before)
    }

    pub fn look(&mut self) -> Option<Activity> {
        // A record caught half written is followed by another event.
        if let Ok(Some(entry)) = file::read_json(&self.path) {
            self.seen = Some(entry);
        }
        let entry = self.seen.as_ref()?;
        match entry.status.as_str() {
            "idle" => Some(Activity::Idle),
            "busy" => Some(Activity::Busy),
            "shell" => Some(Activity::Background),
            "waiting" => Some(Activity::Waiting(entry.waiting_for.clone().unwrap_or_else(|| "input needed".into()))),
            _ => None,
        }
    }
}
