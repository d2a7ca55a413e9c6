//! The thread that reads files for the dashboard, whenever they change. Only the latest value of
//! each kind is kept, so a slow or hidden screen builds no backlog.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tokio::sync::watch;

use super::conversation::{Excerpt, Subject};
use crate::model::Result;
use crate::model::snapshot::{AgentView, Snapshot};
use crate::ops::{Context, agent, snapshot};
use crate::runtime::watcher::{Change, Watcher};
use crate::store::Project;

/// How long after a lock's file closes it is certain whether the lock went with it.
const LOCK_SETTLES: Duration = Duration::from_millis(30);
/// The rest after each snapshot, which bounds what a storm of changes costs.
const BREATHER: Duration = Duration::from_millis(8);

enum Cue {
    Changed(Change),
    Follow(Option<Subject>),
}

pub struct Feed {
    pub snapshots: watch::Receiver<Arc<Snapshot>>,
    pub excerpts: watch::Receiver<Option<Arc<Excerpt>>>,
    cues: Sender<Cue>,
    followed: Option<Subject>,
}

struct Reader {
    cx: Context,
    watcher: Watcher,
    subject: Option<Subject>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    excerpts: watch::Sender<Option<Arc<Excerpt>>>,
}

impl Feed {
    pub fn start(cx: Context) -> Result<Self> {
        let (cues, cued) = mpsc::channel();
        let changes = cues.clone();
        let watcher = Watcher::new(move |change| drop(changes.send(Cue::Changed(change))))?;
        let (snapshots, excerpts) = (watch::channel(Arc::default()), watch::channel(None));
        let reader = Reader { cx, watcher, subject: None, snapshots: snapshots.0, excerpts: excerpts.0 };
        crate::sys::detach(move || reader.run(&cued));
        Ok(Self { snapshots: snapshots.1, excerpts: excerpts.1, cues, followed: None })
    }

    pub fn follow(&mut self, subject: Option<&Subject>) {
        if self.followed.as_ref() != subject {
            self.followed = subject.cloned();
            let _ = self.cues.send(Cue::Follow(subject.cloned()));
        }
    }
}

impl Reader {
    fn run(mut self, cues: &Receiver<Cue>) {
        let (mut state_changed, mut excerpt_changed, mut lock_in_doubt) = (true, true, false);
        while !self.snapshots.is_closed() {
            let missed_something = self.refresh(state_changed, excerpt_changed);
            if state_changed {
                std::thread::sleep(BREATHER);
            }
            let patience = match (missed_something, lock_in_doubt) {
                (true, _) => Duration::ZERO,
                (_, true) => LOCK_SETTLES,
                _ => Duration::MAX,
            };
            let first = cues.recv_timeout(patience);
            state_changed = missed_something || matches!(first, Err(RecvTimeoutError::Timeout));
            (excerpt_changed, lock_in_doubt) = (missed_something, lock_in_doubt && first.is_ok());
            for cue in first.into_iter().chain(cues.try_iter()) {
                match cue {
                    Cue::Changed(Change::State) => state_changed = true,
                    Cue::Changed(Change::Lock) => (state_changed, lock_in_doubt) = (true, true),
                    Cue::Changed(Change::Transcript) => excerpt_changed = true,
                    Cue::Follow(subject) => (self.subject, excerpt_changed) = (subject, true),
                }
            }
        }
    }

    /// True if a watch was added after what it watches had been read.
    fn refresh(&mut self, state_changed: bool, excerpt_changed: bool) -> bool {
        let (before, status_before) = (self.followed_agent(), self.followed_status());
        if state_changed {
            let now = snapshot::of_all(&self.cx);
            if **self.snapshots.borrow() != now {
                self.snapshots.send_replace(Arc::new(now));
            }
        }
        let followed = self.followed_agent();
        let transcript =
            followed.as_ref().and_then(|(_, agent)| Some(agent.conversation.as_ref()?.transcript.as_path()));
        let is_wider = self.watcher.follow(&self.cx, &self.snapshots.borrow(), transcript);
        if let Some((subject, (project, agent))) = self.subject.clone().zip(followed.as_ref())
            && (excerpt_changed || followed != before || self.followed_status() != status_before)
        {
            let page = agent::page(
                agent,
                crate::model::transcript::Window {
                    around: subject.around,
                    reach: super::conversation::REACH,
                    holding: None,
                },
            );
            let has_nothing_else = page.as_ref().is_ok_and(|page| page.passages.is_empty()) || agent.reason.is_some();
            let screen = has_nothing_else.then(|| agent::screen(project, &subject.agent.scope, agent)).flatten();
            let summary = project.summary(&subject.agent.scope).and_then(|summary| summary.text()).ok().flatten();
            self.excerpts.send_replace(Some(Arc::new(Excerpt { subject, page, screen, summary })));
        }
        is_wider
    }

    /// When the status of the followed agent's scope was set.
    fn followed_status(&self) -> Option<jiff::Timestamp> {
        let address = &self.subject.as_ref()?.agent;
        Some(self.snapshots.borrow().scope(&address.project, &address.scope)?.since)
    }

    fn followed_agent(&self) -> Option<(Project, AgentView)> {
        let (address, snapshot) = (&self.subject.as_ref()?.agent, self.snapshots.borrow());
        let root = snapshot.projects.iter().find(|project| project.name == address.project)?.root.clone();
        let agent = snapshot.scope(&address.project, &address.scope)?.agent(&address.name)?.clone();
        Some((Project { name: address.project.clone(), root }, agent))
    }
}
