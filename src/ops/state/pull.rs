use clap::Args;
use serde::Serialize;

use super::replica::Contents;
use super::{OnState, Outstanding, Replica, branches, features};
use crate::git::Git;
use crate::model::intent::Intent;
use crate::model::scope::MAIN;
use crate::model::sync::{Conflict, Files, MAIN_RECORD, MARKER, Machine};
use crate::model::{Failure, Result, text};
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;
use crate::store::intents::Intents;

/// Merge in what other machines have pushed, and move branches up to theirs where that loses nothing
///
/// Hooks, commands and permissions that arrive wait for `pm state accept`. New features get their
/// worktrees from `pm restore`.
#[derive(Args)]
pub struct Pull {
    #[command(flatten)]
    pub state: OnState,
}

#[derive(Debug, Default, Serialize)]
pub struct Pulled {
    /// None if the remote has no state yet.
    pub commit: Option<String>,
    /// How many files here have changed.
    pub changed: usize,
    /// The scopes whose branches have moved.
    pub advanced: Vec<String>,
    /// The features that have gone to the trash, having ended on another machine.
    pub ended: Vec<String>,
    /// The old and the new name of each feature that another machine has renamed.
    pub renamed: Vec<[String; 2]>,
    #[serde(flatten)]
    pub outstanding: Outstanding,
}

impl Operation for Pull {
    const NAME: &'static str = "state pull";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Pulled;

    fn run(self, cx: &Context) -> Result<Pulled> {
        let replica = self.state.find(cx)?;
        let _lock = replica.store().lock()?;
        pull(&replica)
    }
}

/// The caller has the lock of syncing.
pub(super) fn pull(replica: &Replica) -> Result<Pulled> {
    let (cx, mut pulled, mut conflicts) = (replica.cx, Pulled::default(), Vec::new());
    pulled.commit = replica.needed_remote().and_then(|_| replica.repository.fetch())?;
    let before = replica.project.as_ref().map(features::Before::of).transpose()?;
    if let Some(commit) = &pulled.commit {
        (pulled.changed, conflicts) = replica.exclusively(|| merge(replica, commit))?;
    }
    if let Some((project, before)) = replica.project.as_ref().zip(before).filter(|_| pulled.commit.is_some()) {
        before.stop_departed_agents(cx, project);
        before.deliver_answers(cx, project);
        let followed = branches::follow(replica, project)?;
        // Whether a feature's work has landed can only be told once its base has caught up.
        pulled.ended = if followed.is_complete { features::end(replica, project)? } else { Vec::new() };
        pulled.advanced = followed.advanced;
        pulled.renamed = features::rename(replica, project)?;
    }
    pulled.outstanding = Outstanding::of(replica)?;
    for known in &mut pulled.outstanding.conflicts {
        let met = conflicts.iter().find(|met| met.other == known.other);
        known.fields = met.map_or_default(|met| met.fields.clone());
    }
    Ok(pulled)
}

/// Finishes a pull that was cut short. It needs no network.
pub fn resume_pull(cx: &Context, project: Option<&Project>, commit: &str) -> Result<()> {
    merge(&Replica::of(cx, project.cloned()), commit).map(drop)
}

/// Returns how many files it changed.
fn merge(replica: &Replica, commit: &str) -> Result<(usize, Vec<Conflict>)> {
    let (store, repository) = (replica.store(), &replica.repository);
    let _locks = store.lock_files()?;
    // A directory that was wiped must not pass for a wish to delete everything everywhere.
    if store.is_wiped()? {
        repository.forget_own()?;
    }
    let shared = repository.shared_with(commit)?;
    if shared.as_deref() == Some(commit) {
        return intents(replica).clear().map(|()| Default::default());
    }
    let local = store.survey()?;
    let (base, theirs) = (replica.contents(shared.as_deref(), &local)?, replica.contents(Some(commit), &local)?);
    if let Some(project) = store.project {
        check_is_readable(&theirs.files)?;
        shared.map_or_else(|| check_is_of(project, &theirs.files), |_| Ok(()))?;
    }
    let theirs = without_refused(replica.cx, &base, theirs);

    intents(replica).record(&Intent::Pull { commit: commit.into() })?;
    let merged = store.update_ledger(|ledger| local.merge(&base.files, &theirs, ledger))?;
    for (project, (id, name)) in store.project.iter().flat_map(|own| merged.arrivals.iter().map(move |new| (own, new)))
    {
        project.set_elsewhere(id, true).and_then(|()| project.set_closed(name, true))?;
    }
    let changed = store.apply(&local.files, &merged.files)?;
    repository.set_own(commit).and_then(|()| intents(replica).clear())?;
    Ok((changed, merged.conflicts.into_iter().map(|conflict| store.placed(conflict)).collect()))
}

fn intents(replica: &Replica) -> Intents {
    replica.project.as_ref().map_or_else(|| replica.cx.dirs.intents(), Project::intents)
}

/// A file that is refused counts as unchanged, not as removed.
fn without_refused(cx: &Context, base: &Contents, Contents { mut files, refused }: Contents) -> Files {
    let mut news = Vec::new();
    for one @ (path, why) in &refused {
        files.extend(base.files.get(path).map(|text| (path.clone(), text.clone())));
        news.extend((!base.refused.contains(one)).then(|| format!("{} ({why})", text::visible(path))));
    }
    if !news.is_empty() {
        let cause = format!("these were not taken from the remote: {}", text::some_of(&news));
        cx.warn(Failure::invalid(cause, "if a newer pm pushed them, update this one; else see who can push there"));
    }
    files
}

pub(super) fn check_is_readable(files: &Files) -> Result<()> {
    let marker = files.get(MARKER).filter(|_| files.contains_key(MAIN_RECORD)).ok_or_else(|| {
        let cause = format!("the remote's state has no usable {MARKER} or {MAIN_RECORD}, so nothing was changed");
        Failure::conflict(cause, "revert the commit that damaged it, or use another remote")
    })?;
    Project::check_marker(marker).map_err(|failure| failure.context("nothing was changed"))
}

/// The machines that have pushed, by their names, the latest first.
pub(super) fn machines_in(files: &Files) -> Vec<(String, Machine)> {
    let machine = |(path, text): (&String, &String)| {
        Some((path.strip_circumfix("machines/", ".toml")?.to_owned(), toml::from_str(text).ok()?))
    };
    let mut machines: Vec<(_, Machine)> = files.iter().filter_map(machine).collect();
    machines.sort_by_key(|(_, machine)| std::cmp::Reverse(machine.at));
    machines
}

fn check_is_of(project: &Project, files: &Files) -> Result<()> {
    let (machines, git) = (machines_in(files), Git::at(project.worktree(MAIN)));
    let is_this = |(_, machine): &(String, Machine)| {
        machine.project == project.name || machine.first.as_ref().is_some_and(|first| git.has_commit(first))
    };
    match machines.first().filter(|_| !machines.iter().any(is_this)) {
        Some((_, other)) => Err(Failure::conflict(
            format!("the remote holds the state of another project, `{}`", text::summary(&other.project)),
            "give each project a remote of its own",
        )),
        None => Ok(()),
    }
}
