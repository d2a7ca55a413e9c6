//! The code's side of a sync: sending each scope's commits, and taking up other machines'.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Replica, replica};
use crate::git::Git;
use crate::model::scope::{MAIN, Scope};
use crate::model::sync::{Conflict, Machine, branch_key, secret};
use crate::model::{Failure, Result, text};
use crate::ops::hold::Hold;
use crate::ops::{msg, snapshot};
use crate::store::Project;

#[derive(Debug, Serialize)]
pub struct Sent {
    pub remote: String,
    pub scopes: Vec<String>,
    /// Why they did not get there.
    pub failure: Option<Failure>,
}

pub(super) struct Followed {
    pub advanced: Vec<String>,
    /// False if there are commits that the next pull has to try again.
    pub is_complete: bool,
}

/// Sends the commits if `with_code`, and writes this machine's record. Also returns the work that stays behind.
pub(super) fn send(replica: &Replica, project: &Project, with_code: bool) -> Result<(Option<Sent>, Vec<String>)> {
    let (cx, git, name) = (replica.cx, Git::at(project.worktree(MAIN)), replica.cx.dirs.machine()?);
    let (all, main) = (cx.readable(project.scopes().all()?), project.scopes().get(MAIN)?);
    let (before, code) = (project.machines()?.remove(&name).unwrap_or_default(), git.code_remote(&main.branch)?);
    let (mut branches, mut tips) = (before.branches.clone(), Vec::new());
    for scope in all.iter().filter(|scope| !project.is_elsewhere(scope)) {
        tips.extend(git.tip(&scope.branch)?.map(|tip| (scope, tip)));
    }
    let is_every_record_read = all.len() == project.scopes().names()?.len();
    let has_ended = |key: &&String| is_every_record_read && all.iter().all(|scope| branch_key(scope) != *key);
    let ended = before.branches.keys().filter(has_ended).map(|key| (key.as_str(), None));
    let refs: Vec<_> = tips.iter().map(|(scope, tip)| (branch_key(scope), Some(tip.as_str()))).chain(ended).collect();

    let state_url = replica.repository.url()?.unwrap_or_default();
    let (remote, url) = code.clone().unwrap_or((state_url.clone(), state_url));
    let sent = (with_code && !refs.is_empty()).then(|| Sent {
        remote: secret::without_credentials(&url),
        scopes: tips.iter().map(|(scope, _)| scope.name.clone()).collect(),
        failure: git.send_branches(&remote, &name, &refs).err(),
    });
    for (key, tip) in refs.iter().filter(|_| sent.as_ref().is_some_and(|sent| sent.failure.is_none())) {
        branches.remove(*key);
        branches.extend(tip.map(|tip| (key.to_string(), tip.into())));
    }
    let (mut left_behind, mut listed) = (BTreeMap::new(), Vec::new());
    for (scope, tip) in &tips {
        let unsent = (branches.get(branch_key(scope)) != Some(tip)).then(|| "its latest commits".to_owned());
        if let Some(work) =
            unsent.into_iter().chain(unsaved(project, scope)).reduce(|one, two| format!("{one}, and {two}"))
        {
            listed.push(format!("{}: {work}", scope.name));
            left_behind.insert(branch_key(scope).to_owned(), work);
        }
    }

    let (home, checkout) = (cx.dirs.real_home(), project.worktree(MAIN));
    // A path is relative to the checkout.
    let findable = |url: String| if url.starts_with('.') { checkout.join(url).display().to_string() } else { url };
    let code = code.map(|(_, url)| replica::resolve_url(&findable(url))).transpose()?;
    let now = Machine {
        at: before.at,
        project: project.name.clone(),
        is_home: cx.config(None).is_ok_and(|config| config.is_home(&project.name)),
        root: text::abbreviate(&project.root, &home),
        checkout: project.root.join(MAIN).is_symlink().then(|| text::abbreviate(&checkout, &home)),
        code: code.map(|url| secret::without_credentials(&url)),
        first: git.tip(&main.branch)?.map(|tip| git.first_commit(&tip)).transpose()?.flatten(),
        branches,
        left_behind,
    };
    if now != before {
        project.write_machine(&name, &Machine { at: cx.now(), ..now })?;
    }
    Ok((sent, listed))
}

/// What a scope's worktree has that its branch lacks.
pub(super) fn unsaved(project: &Project, scope: &Scope) -> Option<String> {
    let own = Some(Git::at(project.worktree(&scope.name))).filter(|own| own.dir.join(".git").exists())?;
    if let Some(operation) = own.unfinished() {
        return Some(format!("a {operation} that is half done"));
    }
    let is_astray = |head: String| !scope.is_main() && own.tip(&scope.branch) != Ok(Some(head));
    match own.uncommitted() {
        Ok(paths) if !paths.is_empty() => Some(format!("uncommitted changes to {}", text::some_of(&paths))),
        Ok(_) => own.head().is_ok_and(is_astray).then(|| "what its worktree has off its branch".into()),
        Err(failure) => Some(format!("whatever is uncommitted ({})", failure.cause)),
    }
}

/// Fetches the commits that `machines` have sent and `git` lacks. `main` is the main branch.
pub(super) fn fetch<'a>(
    git: &Git,
    (main, state_url): (&str, &str),
    machines: impl IntoIterator<Item = (&'a String, &'a Machine)>,
) -> Vec<Failure> {
    let fetch = |(name, machine): (&String, &Machine)| {
        if machine.branches.values().all(|commit| git.has_commit(commit)) {
            return Ok(());
        }
        let Some(theirs) = &machine.code else { return git.fetch_branches(state_url, name) };
        // This machine's own address for it is the one that it has credentials for.
        let own = git.code_remote(main)?.map(|(remote, _)| git.fetch_branches(&remote, name));
        let has_all = own == Some(Ok(())) && machine.branches.values().all(|commit| git.has_commit(commit));
        if has_all { Ok(()) } else { git.fetch_branches(theirs, name) }
    };
    let failures = machines.into_iter().filter_map(|machine| fetch(machine).err());
    failures.map(|failure| failure.context("cannot fetch another machine's commits")).collect()
}

/// Moves each branch that is here up to what other machines have. Where they have gone apart, both stay.
pub(super) fn follow(replica: &Replica, project: &Project) -> Result<Followed> {
    let (cx, store, mut machines) = (replica.cx, replica.store(), project.machines()?);
    machines.remove(&cx.dirs.machine()?);
    let (main, url) = (project.scopes().get(MAIN)?.branch, replica.repository.url()?.unwrap_or_default());
    let failures = fetch(&Git::at(project.worktree(MAIN)), (&main, &url), &machines);
    let mut followed = Followed { advanced: Vec::new(), is_complete: failures.is_empty() };
    failures.into_iter().for_each(|failure| cx.warn(failure));

    let (hold, before, mut seen) = (Hold::take(cx, project)?, store.ledger()?.seen, BTreeMap::new());
    for scope in cx.readable(project.scopes().all()?).iter().filter(|scope| !project.is_elsewhere(scope)) {
        for (name, machine) in &machines {
            let (key, Some(theirs)) =
                (format!("{name}/{}", branch_key(scope)), machine.branches.get(branch_key(scope)))
            else {
                continue;
            };
            let outcome =
                if before.get(&key) == Some(theirs) { Ok(false) } else { advance(&hold, scope, name, theirs) };
            let behind = |failure: Failure| failure.context(format!("`{}` is behind another machine", scope.name));
            match cx.or_warn(outcome.map_err(behind)) {
                Some(has_moved) => {
                    followed.advanced.extend(has_moved.then(|| scope.name.clone()));
                    seen.insert(key, theirs.clone());
                }
                None => followed.is_complete = false,
            }
        }
    }
    followed.advanced.dedup();
    store.update_ledger(|ledger| ledger.seen = seen).map(|()| followed)
}

/// Whether the branch has moved.
fn advance(hold: &Hold, scope: &Scope, machine: &str, theirs: &str) -> Result<bool> {
    let main = hold.git(MAIN);
    let Some(ours) = main.tip(&scope.branch)? else { return Ok(false) };
    if !main.has_commit(theirs) {
        let hint = format!("run `pm state push` there; if it is gone for good, delete .pm/machines/{machine}.toml");
        return Err(Failure::not_found("its commits are not on the remote", hint));
    }
    if main.is_ancestor(theirs, &ours)? {
        return Ok(false);
    }
    if !main.is_ancestor(&ours, theirs)? {
        let is_news = main.holds(&ours, theirs) != Ok(true);
        return if is_news { main.set_branch(&aside(scope, machine), theirs) } else { Ok(()) }.map(|()| false);
    }
    // A rebase leaves its branch, and expects to find it where it was.
    if let Some(operation) = hold.git(&scope.name).unfinished() {
        let cause = format!("it is in the middle of a {operation}");
        return Err(Failure::conflict(cause, "finish or abort that, then pull again"));
    }
    let checkout = main.worktrees()?.into_iter().find(|worktree| worktree.branch.as_ref() == Some(&scope.branch));
    let Some(checkout) = checkout.map(|worktree| main.beside(worktree.path)).filter(|own| own.dir.is_dir()) else {
        return main.move_branch(&scope.branch, &ours, theirs).map(|()| true);
    };
    if !scope.is_main() {
        check_is_quiet(hold.project, scope)?;
    }
    let retry = |failure: Failure| failure.hint("commit or move what is in the way, then pull again");
    checkout.catch_up(theirs).map_err(retry)?;
    hold.cx.or_warn(tell_absent_team(hold, scope, &ours, theirs));
    Ok(true)
}

/// The work is coming back to this machine, where each agent's conversation ends before it left.
fn tell_absent_team(hold: &Hold, scope: &Scope, from: &str, to: &str) -> Result<()> {
    if scope.is_main() || !hold.project.is_closed(&scope.name) {
        return Ok(());
    }
    let commits = text::some_of(&hold.git(MAIN).subjects(from, to)?);
    let news = format!(
        "While you were stopped, this feature was worked on from another machine, and got these commits: {commits}. \
        See `pm feat status` and `pm feat diff`, and go on only if the next step is yours."
    );
    msg::notify_team(hold.cx, hold.project, scope, &news)
}

/// A pull does not take the files away from under a turn.
pub(super) fn check_is_quiet(project: &Project, scope: &Scope) -> Result<()> {
    let mut team = scope.team.iter().map(|member| snapshot::glance(project, &scope.name, member));
    team.find(|agent| agent.is_occupied()).map_or(Ok(()), |agent| {
        Err(Failure::conflict(format!("{} is {}", agent.name, agent.state), "pull again once it is idle or stopped"))
    })
}

/// The branches that have gone apart, until the person has merged or deleted the other machine's.
pub(super) fn conflicts(project: &Project) -> Result<Vec<Conflict>> {
    let (git, machines, mut conflicts) = (Git::at(project.worktree(MAIN)), project.machines()?, Vec::new());
    for scope in project.scopes().all()?.into_iter().flatten() {
        for other in machines.keys().map(|machine| aside(&scope, machine)) {
            if let [Some(ours), Some(theirs)] = &git.tips(&[&scope.branch, &other])?[..]
                && git.holds(ours, theirs) != Ok(true)
            {
                let [place, other] = [&scope.branch, &other].map(|branch| format!("the branch {branch}"));
                conflicts.push(Conflict { place, other, fields: Vec::new() });
            }
        }
    }
    Ok(conflicts)
}

fn aside(scope: &Scope, machine: &str) -> String {
    format!("{}-from-{}", scope.branch, text::head(machine, 6))
}
