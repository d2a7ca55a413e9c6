//! Says when something that is shown may have changed. It costs nothing until something does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use strum::{Display, EnumCount, EnumIter, IntoEnumIterator};

use crate::git::{self, Git};
use crate::model::scope::MAIN;
use crate::model::snapshot::{ProjectView, Snapshot};
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::store::{Project, memory, themes};

/// How long after a lock's file closes it is certain whether the lock went with it.
const LOCK_SETTLES: Duration = Duration::from_millis(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumCount, EnumIter)]
pub enum Change {
    /// Of the snapshot.
    State,
    /// A lock's file was closed. The kernel may tell of that before it has released the lock.
    Lock,
    Mail,
    Transcript,
    Summary,
    Journal,
    /// A branch moved, or a checkpoint was saved.
    Refs,
    /// Of a review, the forecast or the queue.
    Landing,
    /// Of a task, a decision, a comment or a report.
    Memory,
    Config,
    /// Of another machine, or of the list of them.
    Machines,
    /// No file changed, but another thread wants the waiting to end.
    Knock,
}

pub struct Watcher {
    inner: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    transcripts: Arc<Mutex<Vec<PathBuf>>>,
    sender: Sender<Change>,
    changes: Receiver<Change>,
    lock_settles_at: Option<Instant>,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        let (transcripts, (sender, changes)) = (Arc::<Mutex<Vec<PathBuf>>>::default(), mpsc::channel());
        let (followed, changed) = (transcripts.clone(), sender.clone());
        let handler = move |event: notify::Result<notify::Event>| {
            let mut event = event.unwrap_or_default();
            let path = event.paths.pop().unwrap_or_default();
            let change = classify(&path, event.kind, &followed.lock().unwrap_or_else(PoisonError::into_inner));
            let _ = change.map(|change| changed.send(change));
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let inner = RecommendedWatcher::new(handler, config).map_err(|error| {
            Failure::system(
                format!("cannot watch for changes: {error}"),
                "raise the sysctl fs.inotify.max_user_instances",
            )
        })?;
        Ok(Self { inner, watched: BTreeSet::new(), transcripts, sender, changes, lock_settles_at: None })
    }

    pub fn knocker(&self) -> impl Fn() + Clone + Send + Sync + use<> {
        self.teller(Change::Knock)
    }

    /// For another thread to say that `change` has happened.
    pub fn teller(&self, change: Change) -> impl Fn() + Clone + Send + Sync + use<> {
        let sender = self.sender.clone();
        move || sender.send(change).unwrap_or_default()
    }

    pub fn sender(&self) -> Sender<Change> {
        self.sender.clone()
    }

    /// Watches what `snapshot` was made from, and `transcripts`. What is newly watched counts as
    /// changed, since a change to it may just have been missed.
    pub fn follow(&mut self, cx: &Context, snapshot: &Snapshot, transcripts: &[PathBuf]) {
        let dirs = snapshot.projects.iter().flat_map(|view| Project::of(view).watched_dirs().chain(dirs_of_refs(view)));
        let dirs =
            dirs.chain([cx.registry().dir(), cx.dirs.machines().dir, cx.dirs.config.clone(), themes::dir(&cx.dirs)]);
        // Until a directory exists, its nearest ancestor tells when it appears.
        let nearest = |dir: &Path| dir.ancestors().find(|dir| dir.is_dir()).map(Path::to_owned);
        let of_transcripts: Vec<_> = transcripts.iter().filter_map(|path| nearest(path)).collect();
        let wanted: BTreeSet<_> =
            dirs.collect::<BTreeSet<_>>().iter().filter_map(|dir| nearest(dir)).chain(of_transcripts.clone()).collect();
        let before = std::mem::replace(
            &mut *self.transcripts.lock().unwrap_or_else(PoisonError::into_inner),
            transcripts.into(),
        );

        for dir in self.watched.extract_if(.., |dir| !wanted.contains(dir)) {
            let _ = self.inner.unwatch(&dir);
        }
        let mut missed = BTreeSet::from_iter((before != transcripts).then_some(Change::Transcript));
        for dir in wanted {
            if !self.watched.contains(&dir) && self.inner.watch(&dir, RecursiveMode::NonRecursive).is_ok() {
                let is_transcripts = of_transcripts.contains(&dir);
                missed.extend(Change::iter().filter(|&change| !is_transcripts || change == Change::Transcript));
                self.watched.insert(dir);
            }
        }
        missed.into_iter().for_each(|change| self.sender.send(change).unwrap_or_default());
    }

    /// Waits for changes, and returns none if `due` comes first.
    pub fn wait(&mut self, due: Option<Instant>) -> BTreeSet<Change> {
        let due = due.into_iter().chain(self.lock_settles_at).min();
        let first =
            self.changes.recv_timeout(due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now())));
        let mut changes: BTreeSet<_> = first.into_iter().chain(self.changes.try_iter()).collect();
        let has_settled = self.lock_settles_at.take_if(|at| *at <= Instant::now()).is_some();
        if changes.contains(&Change::Lock) {
            self.lock_settles_at = Some(Instant::now() + LOCK_SETTLES);
        }
        if has_settled
            || [Change::Lock, Change::Mail, Change::Refs, Change::Landing].iter().any(|change| changes.contains(change))
        {
            changes.insert(Change::State);
        }
        changes
    }
}

fn dirs_of_refs(view: &ProjectView) -> Vec<PathBuf> {
    let features = || view.scopes.iter().filter(|scope| scope.base.is_some());
    let branches = features().flat_map(|scope| scope.base.iter().chain([&scope.branch])).map(String::as_str);
    // Checkpoints are saved at the ends of agents' turns.
    let series = features().filter(|scope| !scope.agents.is_empty()).map(|scope| scope.id.as_str());
    Git::at(Project::of(view).worktree(MAIN)).dirs_of_refs(branches, series)
}

fn classify(path: &Path, kind: EventKind, transcripts: &[PathBuf]) -> Option<Change> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A database grows in its `-wal` file, which merely reading it also opens for writing.
    let grows = !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)));
    let file = path.with_file_name(name.trim_end_matches("-wal"));
    let is_in = |dir: &str| path.parent().is_some_and(|parent| parent.ends_with(dir));
    let is_in_memory = memory::FOLDERS.iter().any(|folder| is_in(&format!(".pm/{folder}")));
    let is_followed = !name.is_empty() && transcripts.iter().any(|transcript| transcript.starts_with(&file));
    match name {
        _ if is_followed => grows.then_some(Change::Transcript),
        _ if transcripts.iter().any(|transcript| transcript.parent() == path.parent()) => None,
        _ if name.starts_with(".tmp") => None,
        _ if git::is_ref(path) => (!name.ends_with(".lock")).then_some(Change::Refs),
        _ if name.ends_with(".lock") => Some(Change::Lock),
        _ if is_in("machines") => Some(Change::Machines),
        _ if is_in("local/landing") => Some(Change::Landing),
        _ if is_in("local/mail") => Some(Change::Mail),
        _ if is_in_memory => Some(Change::Memory),
        _ if is_in(".pm/summaries") => Some(Change::Summary),
        _ if is_in(".pm/journal") => Some(Change::Journal),
        _ if is_in("themes") || (name == "config.toml" && !is_in("scopes") && !is_in("projects")) => {
            Some(Change::Config)
        }
        _ => Some(Change::State),
    }
}
