//! Where pm's records, git and tmux disagree.

use super::{Finding, Fix};
use crate::git::{Git, Worktree};
use crate::model::Result;
use crate::model::scope::{MAIN, Scope};
use crate::ops::session::Sessions;
use crate::store::{Project, file};

pub fn drift(project: &Project, sessions: &Result<Sessions>) -> Vec<Finding> {
    let check = || {
        let (git, scopes) =
            (Git::at(project.worktree(MAIN)), project.scopes().all()?.into_iter().flatten().collect::<Vec<_>>());
        let branches: Vec<_> = scopes.iter().flat_map(|scope| [&scope.branch, base_of(scope)]).collect();
        let (worktrees, tips, sessions) =
            (git.worktrees()?, git.tips(&branches)?, sessions.as_ref().map_err(Clone::clone)?);
        let mut findings = Vec::new();
        for (scope, tips) in scopes.iter().zip(tips.as_chunks().0).filter(|(scope, _)| !project.is_elsewhere(scope)) {
            findings.extend(of_scope(project, scope, tips, &worktrees, sessions));
        }
        let is_stray = |worktree: &&Worktree| {
            worktree.path.parent() == Some(&project.root)
                && !worktree.path.file_name().is_some_and(|name| project.scopes().exists(&name.to_string_lossy()))
        };
        findings.extend(worktrees.iter().filter(is_stray).map(|stray| {
            let text = format!("{} is a worktree but no feature", stray.path.display());
            Finding::warning(
                &project.name,
                text,
                "remove it with `git worktree remove`; `pm feat adopt` then takes its branch",
            )
        }));
        Ok(findings)
    };
    check().unwrap_or_else(|failure| vec![Finding::error(&project.name, failure)])
}

fn base_of(scope: &Scope) -> &str {
    scope.base.as_deref().unwrap_or(&scope.branch)
}

fn of_scope(
    project: &Project,
    scope: &Scope,
    [tip, base_tip]: &[Option<String>; 2],
    worktrees: &[Worktree],
    sessions: &Sessions,
) -> Vec<Finding> {
    let (name, home, base) = (&scope.name, project.worktree(&scope.name), base_of(scope));
    let warn = |text: &str, remedy: &str| Finding::warning(format!("{}/{name}", project.name), text, remedy);
    let mend =
        |text, fix: fn(Project, Scope) -> Fix| warn(text, "pm doctor --fix").with(fix(project.clone(), scope.clone()));

    let of_git = match worktrees.iter().find(|worktree| worktree.path == home) {
        _ if tip.is_none() && scope.is_main() => Some(warn(
            &format!("its main branch `{base}` has no commit"),
            "commit on it, or name another with `pm feat base`",
        )),
        _ if scope.is_main() => None,
        _ if tip.is_none() => Some(warn("its branch is gone", &format!("pm feat delete {name} --force"))),
        _ if !file::is_occupied(&home) => Some(mend("its worktree is gone", Fix::CheckOut)),
        None if home.join(".git").is_file() => Some(mend("git has lost track of its worktree", Fix::Repair)),
        None => Some(warn("its directory is not a worktree", "move that away, then run `pm doctor --fix`")),
        Some(worktree) if worktree.branch.as_ref() != Some(&scope.branch) => {
            Some(warn("its worktree is not on its branch", &format!("switch it back to {}", scope.branch)))
        }
        Some(worktree) => {
            (!worktree.is_locked).then(|| mend("its worktree is not locked against pruning", Fix::Repair))
        }
    };
    let of_base = (base_tip.is_none() && !scope.is_main())
        .then(|| warn(&format!("its base `{base}` is gone"), "give it another with `pm feat base`"));
    let is_missing = home.is_dir() && !project.is_closed(name) && !sessions.has(project, name);
    let of_tmux = is_missing.then(|| warn("its tmux session is gone", "pm open").with(Fix::Open(project.clone())));
    let of_hooks = scope
        .failed_hooks
        .iter()
        .map(|(hook, why)| warn(&format!("{hook}.sh {why}"), &format!("pm feat hook {hook} --scope {name}")));
    [of_git, of_base, of_tmux].into_iter().flatten().chain(of_hooks).collect()
}
