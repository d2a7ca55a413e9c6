use clap::Args;
use serde::Serialize;

use super::{OnState, Replica, branches};
use crate::git::Git;
use crate::model::Result;
use crate::model::scope::MAIN;
use crate::model::sync::gate::Pending;
use crate::model::sync::{Conflict, branch_key, changed_paths};
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// Show what a push would send and a pull would bring, any conflicts, and what waits for you
#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    pub state: OnState,
}

#[derive(Debug, Default, Serialize)]
pub struct Standing {
    pub remote: Option<String>,
    /// The files that have changed here, and the scopes with new commits.
    pub to_push: Vec<String>,
    /// The files that have changed there. None if it cannot be reached.
    pub to_pull: Option<Vec<String>>,
    /// What no push sends, each with the reason.
    pub left_behind: Vec<String>,
    #[serde(flatten)]
    pub outstanding: Outstanding,
}

/// What pulls have left for the person to see to.
#[derive(Debug, Default, Serialize)]
pub struct Outstanding {
    /// None for the global state.
    pub project: Option<String>,
    pub conflicts: Vec<Conflict>,
    pub held: Vec<Pending>,
    /// The features that `pm restore` would bring here, or in the global state the projects.
    pub elsewhere: Vec<String>,
    /// The features that have ended on another machine, and that the next pull tries again to end here.
    pub ending: Vec<String>,
}

impl Operation for Status {
    const NAME: &'static str = "state status";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Standing;

    fn run(self, cx: &Context) -> Result<Standing> {
        let replica = self.state.find(cx)?;
        let (store, repository) = (replica.store(), &replica.repository);
        let _lock = store.lock()?;
        let mut standing =
            Standing { remote: replica.remote()?, outstanding: Outstanding::of(&replica)?, ..Standing::default() };
        if standing.remote.is_none() {
            return Ok(standing);
        }
        let (is_reached, theirs) = (cx.or_warn(repository.fetch()).is_some(), repository.fetched()?);
        let shared = theirs.as_ref().map(|theirs| repository.shared_with(theirs)).transpose()?.flatten();
        let local = store.survey()?;
        let files_of = |commit: Option<String>| replica.contents(commit.as_deref(), &local).map(|found| found.files);
        let (base, theirs) = (files_of(shared)?, files_of(theirs)?);
        let outgoing = local.outgoing(&base, &store.ledger()?, &cx.dirs.real_home());
        standing.to_pull = is_reached.then(|| changed_paths(&base, &theirs).into_iter().cloned().collect());
        standing.to_push = changed_paths(&base, &outgoing.files).into_iter().cloned().collect();
        replica.project.iter().try_for_each(|project| standing.add_branches(cx, project))?;
        let strangers = store.strangers()?.into_iter().map(|path| format!("{path}: pm syncs no such file"));
        standing.left_behind.extend(outgoing.withheld.into_iter().chain(strangers));
        Ok(standing)
    }
}

impl Standing {
    fn add_branches(&mut self, cx: &Context, project: &Project) -> Result<()> {
        let machines = project.machines()?;
        for scope in cx.readable(project.scopes().all()?).iter().filter(|scope| !project.is_elsewhere(scope)) {
            let tip = Git::at(project.worktree(MAIN)).tip(&scope.branch)?;
            let mut sent = machines.values().map(|machine| machine.branches.get(branch_key(scope)));
            let is_unsent = tip.is_some() && sent.all(|sent| sent != tip.as_ref());
            self.to_push.extend(is_unsent.then(|| format!("the commits of {}", scope.name)));
            self.left_behind.extend(branches::unsaved(project, scope).map(|work| format!("{}: {work}", scope.name)));
        }
        Ok(())
    }
}

impl Outstanding {
    /// It needs no network.
    pub fn of(replica: &Replica) -> Result<Self> {
        let store = replica.store();
        let mut all =
            Self { project: replica.name(), conflicts: store.conflicts()?, held: store.pending()?, ..Self::default() };
        let Some(project) = &replica.project else {
            let absent = replica.cx.registry().all()?.into_iter().flatten().filter(|project| !project.is_here());
            return Ok(Self { elsewhere: absent.map(|project| project.name).collect(), ..all });
        };
        all.conflicts.extend(branches::conflicts(project)?);
        let ended = store.ledger()?.ended;
        for scope in project.scopes().all()?.into_iter().flatten() {
            all.ending.extend(ended.contains(&scope.id).then(|| scope.name.clone()));
            all.elsewhere.extend(project.is_elsewhere(&scope).then_some(scope.name));
        }
        Ok(all)
    }
}
