//! The driver's thread that follows the snapshot, for the plugin's labels, notifications and the steward.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use super::notifier::Notifier;
use super::post::Post;
use super::steward::{Round, Steward};
use crate::model::config::File;
use crate::model::snapshot::{ScopeView, Snapshot};
use crate::model::{Failure, Result};
use crate::ops::{Context, chores, snapshot};
use crate::runtime::watcher::{Change, Watcher};
use crate::store::Project;
use crate::sys::{bell, platform};
use crate::tmux::labels::Labels;

/// The rest after each look, which bounds what a storm of changes costs.
const BREATHER: Duration = Duration::from_millis(40);
/// A server that is left with no session ends within this time, unless it is only starting.
const SERVER_ENDS: Duration = Duration::from_millis(200);

/// Dropping it waits for its last look.
pub struct Herald {
    post: Arc<Post>,
    knock: Box<dyn Fn()>,
    is_dismissed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
    sentinel: Option<JoinHandle<()>>,
}

struct Lookout {
    cx: Context,
    post: Arc<Post>,
    watcher: Watcher,
    notifier: Notifier,
    steward: Steward,
    config: File,
    /// What tmux has been given, if it has the plugin.
    labels: Option<Labels>,
}

impl Herald {
    pub fn is_wanted(cx: &Context) -> bool {
        cx.tmux.has_plugin() || (has_work(&snapshot::of_all(cx)) && cx.tmux.is_running())
    }

    pub fn start(cx: &Context, log: fn(&Failure)) -> Result<Self> {
        let (watcher, is_dismissed) = (Watcher::new()?, Arc::<AtomicBool>::default());
        let (knock, notifier) = (Box::new(watcher.knocker()), Notifier::new(cx));
        let steward = Steward::new(cx, log, watcher.teller(Change::State));
        let post = Arc::new(Post::at(chores::driver_dir(cx))?);
        let lookout = Lookout {
            cx: cx.clone(),
            post: post.clone(),
            watcher,
            notifier,
            steward,
            config: File::default(),
            labels: None,
        };
        let dismissal = is_dismissed.clone();
        let thread = std::thread::spawn(move || lookout.run(&dismissal, log));
        Ok(Self { post, knock, is_dismissed, thread: Some(thread), sentinel: None })
    }

    /// Has it look at tmux, whose changes no file tells of.
    pub fn knock(&mut self, cx: &Context) {
        (self.knock)();
        if self.sentinel.as_ref().is_none_or(JoinHandle::is_finished) {
            let (cx, post) = (cx.clone(), self.post.clone());
            self.sentinel = Some(std::thread::spawn(move || ring_when_the_server_ends(&cx, &post)));
        }
    }
}

impl Drop for Herald {
    fn drop(&mut self) {
        self.is_dismissed.store(true, Ordering::Relaxed);
        (self.knock)();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Lookout {
    fn run(mut self, is_dismissed: &AtomicBool, log: fn(&Failure)) {
        let (mut changes, mut shown, mut had_work) = ([Change::Config].into(), Snapshot::default(), true);
        loop {
            // Two drivers would tell of each need twice, but one that is out of reach is better than none.
            if chores::has_driver(&self.cx) {
                self.post.leave_if_gone();
            }
            let is_last = is_dismissed.load(Ordering::Relaxed);
            let mut now = snapshot::of_all(&self.cx);
            self.watcher.follow(&self.cx, &now, &[]);
            let round = if is_last { Round::default() } else { self.steward.tend(&now, &changes) };
            if round.is_outdated {
                now = snapshot::of_all(&self.cx);
            }
            self.look(&now, &changes, now != shown);
            let due = self.notifier.tend(&self.cx, &now, &self.config, self.labels.is_some());
            self.cx.take_warnings().iter().for_each(log);
            if std::mem::replace(&mut had_work, has_work(&now)) && !had_work {
                bell::ring(&chores::driver_dir(&self.cx));
            }
            if is_last && due.is_none() {
                return;
            }
            shown = now;
            std::thread::sleep(BREATHER);
            changes = self.watcher.wait(due.into_iter().chain(round.due).min());
        }
    }

    fn look(&mut self, snapshot: &Snapshot, changes: &BTreeSet<Change>, is_new: bool) {
        let (cx, [is_configured, is_knocked]) =
            (&self.cx, [Change::Config, Change::Knock].map(|c| changes.contains(&c)));
        if is_configured && let Some(config) = cx.or_warn(cx.config(None)) {
            self.config = config.global;
        }
        if is_knocked {
            // It may be another server by now, under the same name.
            self.labels = cx.tmux.has_plugin().then(Labels::default);
        }
        let Some(before) = self.labels.as_mut().filter(|_| is_new || is_knocked || is_configured) else { return };
        let publish = || {
            let labels = Labels::of(snapshot, &cx.tmux.panes()?, self.config.dashboard.glyphs);
            cx.tmux.publish(&labels, before).map(|()| labels)
        };
        // A pane that closed meanwhile fails the rest of its batch.
        *before = cx.or_warn(publish().or_else(|_| publish())).unwrap_or_default();
    }
}

fn has_work(snapshot: &Snapshot) -> bool {
    let is_open = |(view, scope): (_, &ScopeView)| scope.base.is_some() && !Project::of(view).is_closed(&scope.name);
    snapshot.agents().any(|agent| agent.state.is_running())
        || snapshot.projects.iter().any(|view| !view.queue.is_empty() || view.schedule.has_work())
        || snapshot.scopes().any(is_open)
}

fn ring_when_the_server_ends(cx: &Context, post: &Post) {
    while cx.tmux.is_running() {
        let _ = platform::end_with_parent(&mut cx.tmux.sentinel()).status();
        std::thread::sleep(SERVER_ENDS);
    }
    post.leave_if_gone();
    bell::ring(&chores::driver_dir(cx));
}
