//! Says when the snapshot or a transcript may have changed. It costs nothing until one does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::model::snapshot::Snapshot;
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::store::Project;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    State,
    /// A lock's file was closed. The kernel may tell of that before it has released the lock.
    Lock,
    Transcript,
}

pub struct Watcher {
    inner: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    transcript: Arc<Mutex<Option<PathBuf>>>,
}

impl Watcher {
    pub fn new(changed: impl Fn(Change) + Send + 'static) -> Result<Self> {
        let transcript = Arc::<Mutex<Option<PathBuf>>>::default();
        let followed = transcript.clone();
        let handler = move |event: notify::Result<notify::Event>| {
            let mut event = event.unwrap_or_default();
            let path = event.paths.pop().unwrap_or_default();
            let followed = followed.lock().unwrap_or_else(PoisonError::into_inner).clone();
            if let Some(change) = classify(&path, event.kind, followed.as_deref()) {
                changed(change);
            }
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let inner = RecommendedWatcher::new(handler, config).map_err(|error| {
            Failure::system(
                format!("cannot watch for changes: {error}"),
                "raise the sysctl fs.inotify.max_user_instances",
            )
        })?;
        Ok(Self { inner, watched: BTreeSet::new(), transcript })
    }

    /// Watches what `snapshot` was made from, and one transcript.
    ///
    /// True if anything is newly watched, in which case a change to it may just have been missed.
    pub fn follow(&mut self, cx: &Context, snapshot: &Snapshot, transcript: Option<&Path>) -> bool {
        let projects =
            snapshot.projects.iter().map(|view| Project { name: view.name.clone(), root: view.root.clone() });
        let dirs = projects.flat_map(|project| project.watched_dirs()).chain([cx.registry().dir()]);
        // Until a directory exists, its nearest ancestor tells when it appears.
        let nearest = |dir: &Path| dir.ancestors().find(|dir| dir.is_dir()).map(Path::to_owned);
        let wanted: BTreeSet<_> = dirs.filter_map(|dir| nearest(&dir)).chain(transcript.and_then(nearest)).collect();
        *self.transcript.lock().unwrap_or_else(PoisonError::into_inner) = transcript.map(Into::into);

        for dir in self.watched.extract_if(.., |dir| !wanted.contains(dir)) {
            let _ = self.inner.unwatch(&dir);
        }
        let mut is_wider = false;
        for dir in wanted {
            if !self.watched.contains(&dir) && self.inner.watch(&dir, RecursiveMode::NonRecursive).is_ok() {
                is_wider |= self.watched.insert(dir);
            }
        }
        is_wider
    }
}

fn classify(path: &Path, kind: EventKind, transcript: Option<&Path>) -> Option<Change> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A database grows in its `-wal` file, which merely reading it also opens for writing.
    let grows = !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)));
    let file = path.with_file_name(name.trim_end_matches("-wal"));
    match transcript {
        Some(transcript) if transcript.starts_with(file) && !name.is_empty() => grows.then_some(Change::Transcript),
        Some(transcript) if transcript.parent() == path.parent() => None,
        _ if name.starts_with(".tmp") => None,
        _ if name.ends_with(".lock") => Some(Change::Lock),
        _ => Some(Change::State),
    }
}
