//! Starts the slow work that the snapshot calls for, each piece on a thread of its own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::keeper::Keeper;
use crate::model::config::Config;
use crate::model::scope::Status;
use crate::model::snapshot::{ProjectView, ScopeView, Snapshot};
use crate::model::{Failure, Result};
use crate::ops::checks::Claim;
use crate::ops::context::InScope;
use crate::ops::feat::OnFeature;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, forecast, pr, queue};
use crate::runtime::watcher::Change;
use crate::store::Project;

const QUICK_OPERATION: Duration = Duration::from_millis(250);

/// Each with the name of its project, or the id of what it is for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Duty {
    Forecast(String),
    Queue(String),
    Tasks(String),
    Check(String),
    Pull(String),
    Cost(String),
    Dispatch(String),
    Jobs(String),
    Nudge(String),
    Decide(String),
}

pub struct Steward {
    pub(super) cx: Context,
    log: fn(&Failure),
    /// How often something has changed that the snapshot does not show.
    epoch: u64,
    /// How often the memory has changed.
    pub(super) edits: u64,
    keeper: Option<Keeper>,
    /// What each duty was last looked into for. It waits until that differs, so that nothing is retried in a loop.
    occasions: HashMap<Duty, String>,
    polled: HashMap<Duty, Instant>,
    configs: HashMap<String, Config>,
    running: HashSet<Duty>,
    finished: (Sender<Duty>, Receiver<Duty>),
    wake: Arc<dyn Fn() + Send + Sync>,
}

/// What the caller has to do next.
#[derive(Default)]
pub struct Round {
    /// The snapshot no longer holds, since checks have begun.
    pub is_outdated: bool,
    pub due: Option<Instant>,
}

impl Steward {
    pub fn new(cx: &Context, log: fn(&Failure), wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (occasions, polled, configs, running) = Default::default();
        Self {
            cx: cx.clone(),
            log,
            epoch: 0,
            edits: 0,
            keeper: None,
            occasions,
            polled,
            configs,
            running,
            finished: mpsc::channel(),
            wake: Arc::new(wake),
        }
    }

    pub fn tend(&mut self, snapshot: &Snapshot, changes: &BTreeSet<Change>) -> Round {
        self.finished.1.try_iter().for_each(|duty| _ = self.running.remove(&duty));
        self.epoch +=
            u64::from([Change::Refs, Change::Config, Change::Knock].iter().any(|change| changes.contains(change)));
        if changes.contains(&Change::Config) {
            self.configs.clear();
        }
        self.edits += u64::from(changes.contains(&Change::Memory));
        let keeper = self.keeper.take().filter(|_| snapshot.is_unattended());
        self.keeper = keeper.or_else(|| snapshot.is_unattended().then(|| self.cx.or_warn(Keeper::start(&self.cx)))?);
        let unattended = snapshot.projects.iter().filter_map(|view| self.tend_unattended(&Project::of(view), view));
        let mut round = Round { due: unattended.min(), is_outdated: false };
        for view in snapshot.projects.iter().filter(|view| view.scopes.len() > 1 || !view.queue.is_empty()) {
            let project = Project::of(view);
            self.tend_project(&project, view);
            for scope in view.scopes.iter().filter(|scope| scope.base.is_some()) {
                round.is_outdated |= self.tend_checks(&project, scope);
                round.due = round.due.into_iter().chain(self.tend_pull(&project, scope)).min();
            }
        }
        round
    }

    fn tend_project(&mut self, project: &Project, view: &ProjectView) {
        let bearing = |scope: &ScopeView| {
            format!("{:?}", (&scope.name, &scope.base, &scope.pr, scope.queued.is_some(), scope.agents.len()))
        };
        let duty = Duty::Forecast(view.name.clone());
        if self.is_new(&duty, view.scopes.iter().map(bearing).collect()) {
            self.start(duty, project, |cx, project| {
                // A merge moves several refs. Looking after each would only slow it, for results that do not last.
                project.intents().await_lull(QUICK_OPERATION);
                forecast::warn_teams(cx, project, &forecast::refresh(cx, project)?)
            });
        }
        let (duty, held) = (
            Duty::Tasks(view.name.clone()),
            view.scopes.iter().flat_map(|scope| scope.tasks.clone()).collect::<String>(),
        );
        if !held.is_empty() && self.is_new(&duty, held) {
            self.start(duty, project, |cx, project| Memory::of(cx, project)?.backlog().map(drop));
        }
        let duty = Duty::Queue(view.name.clone());
        if self.is_new(&duty, view.queue.join(" ")) && !view.queue.is_empty() {
            self.start(duty, project, queue::work_off);
        }
    }

    /// The claim is made here and not on the thread, so that nobody is told "ready" just before a check.
    fn tend_checks(&mut self, project: &Project, scope: &ScopeView) -> bool {
        let (duty, may_be_due) =
            (Duty::Check(scope.id.clone()), scope.status == Status::Ready || scope.checks.is_some());
        if !may_be_due
            || scope.queued.is_some()
            || project.is_closed(&scope.name)
            || !self.is_new(&duty, format!("{} {:?}", scope.since, scope.checks))
        {
            return false;
        }
        let Some(recipe) = self.config(project).map(Config::recipe) else { return false };
        let Some(claim) = self.cx.or_warn(Claim::if_due(&self.cx, project, &scope.name, recipe)).flatten() else {
            return false;
        };
        self.start(duty, project, |cx, _| claim.carry_out(cx).map(drop));
        true
    }

    /// GitHub can only be polled. Returns when to do so next.
    fn tend_pull(&mut self, project: &Project, scope: &ScopeView) -> Option<Instant> {
        scope.pr.as_ref().filter(|pr| pr.ending().is_none() && !project.is_closed(&scope.name))?;
        let (duty, period) = (Duty::Pull(scope.id.clone()), self.config(project)?.poll_github()?);
        if self.polled.entry(duty.clone()).or_insert_with(Instant::now).elapsed() >= period {
            self.polled.insert(duty.clone(), Instant::now());
            let sync = pr::Sync { only: OnFeature::at(InScope::named(&project.name, &scope.name)) };
            self.start(duty.clone(), project, |cx, _| sync.run(cx).map(drop));
        }
        self.polled[&duty].checked_add(period)
    }

    pub(super) fn config(&mut self, project: &Project) -> Option<&Config> {
        if !self.configs.contains_key(&project.name) {
            self.configs.insert(project.name.clone(), self.cx.config(Some(project)).ok()?);
        }
        self.configs.get(&project.name)
    }

    pub(super) fn is_new(&mut self, duty: &Duty, occasion: String) -> bool {
        let occasion = format!("{} {occasion}", self.epoch);
        !self.running.contains(duty) && self.occasions.insert(duty.clone(), occasion.clone()) != Some(occasion)
    }

    pub(super) fn start(
        &mut self,
        duty: Duty,
        project: &Project,
        work: impl FnOnce(&Context, &Project) -> Result<()> + Send + 'static,
    ) {
        if !self.running.insert(duty.clone()) {
            return;
        }
        let (cx, project, log, finished, wake) =
            (self.cx.apart(), project.clone(), self.log, self.finished.0.clone(), self.wake.clone());
        crate::sys::detach(move || {
            cx.or_warn(work(&cx, &project));
            cx.take_warnings().iter().for_each(log);
            let _ = finished.send(duty);
            wake();
        });
    }
}
