//! Registering a project again after its root, its repository or both were moved, and telling that from a copy.

use std::path::{Path, PathBuf};

use crate::git::{Git, Worktree};
use crate::model::scope::MAIN;
use crate::model::trash::What;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::agent::team;
use crate::ops::{Context, session};
use crate::store::{Project, file};

/// The way from a root to its repository.
pub fn link_of(root: &Path) -> Result<PathBuf> {
    let link = root.join(MAIN);
    if link.exists() {
        return Ok(link);
    }
    Err(Failure::not_found(
        format!("its repository is no longer at {}", link.read_link().unwrap_or(link).display()),
        "run `pm register` in the repository's new place",
    ))
}

/// A copy still lists the original's worktrees, and git would take them over at its next repair.
pub fn check_is_no_copy(checkout: &Path, worktrees: &[Worktree]) -> Result<()> {
    let own = Git::at(checkout).git_dir().canonicalize().cannot_at("resolve", checkout)?;
    let is_anothers = |worktree: &&Worktree| {
        let link = worktree.path.join(".git");
        link.is_file() && Git::at(&worktree.path).git_dir().canonicalize().is_ok_and(|dir| !dir.starts_with(&own))
    };
    let Some(shared) = worktrees.iter().skip(1).find(is_anothers) else { return Ok(()) };
    Err(Failure::conflict(
        format!(
            "{} is a copy, and shares the worktree {} with its original",
            checkout.display(),
            shared.path.display()
        ),
        "register a `git clone` of it; or if it is to replace the original, remove that first",
    ))
}

/// A new root would take the name of one that was only moved.
pub fn check_has_no_lost_root(cx: &Context, worktrees: &[Worktree]) -> Result<()> {
    let is_lost = |project: &Project| !project.root.exists() && has_any_in(project, worktrees);
    let Some(Project { name, root }) = cx.registry().all()?.into_iter().flatten().find(is_lost) else { return Ok(()) };
    Err(Failure::conflict(
        format!("this is the repository of the project `{name}`, whose root is no longer at {}", root.display()),
        format!(
            "run `pm register` in the root's new place, or forget it with `pm delete {}`",
            shell_words::quote(&name)
        ),
    ))
}

/// The project whose link leads nowhere since `checkout` was moved or renamed. Its root may have gone along.
pub fn bereft_project(
    cx: &Context,
    name: Option<&str>,
    checkout: &Path,
    worktrees: &[Worktree],
) -> Result<Option<Project>> {
    let is_bereft = |root: &PathBuf| Project::is_root(root) && !root.join(MAIN).exists();
    let as_it_is_now = |was: Project| {
        let beside =
            was.root.file_name().filter(|_| !Project::is_root(&was.root)).map(|root| checkout.with_file_name(root));
        let root = [Some(was.root.clone()), beside].into_iter().flatten().find(is_bereft)?;
        let is_named = name.map(AsRef::as_ref).or(checkout.file_name()) == Some(was.name.as_ref());
        let went_along =
            root != was.root && root.join(MAIN).read_link().is_ok_and(|old| old.file_name() == checkout.file_name());
        (is_named || went_along || has_any_in(&was, worktrees)).then_some(Project { root, ..was })
    };
    Ok(cx.registry().all()?.into_iter().flatten().find_map(as_it_is_now))
}

/// Joins a root that exists to its repository and worktrees again.
pub fn take_in(cx: &Context, project: &Project, checkout: &Path) -> Result<()> {
    project.is_newer().then(|| project.clone().checked()).transpose()?;
    let link = project.root.join(MAIN);
    if !link.exists() {
        file::remove(&link).and_then(|()| std::os::unix::fs::symlink(checkout, &link).cannot_at("create", &link))?;
    }
    let worktrees = project.scopes().names()?.into_iter().map(|scope| project.worktree(&scope));
    let shelved = project.trash().all()?.into_iter().flatten().filter_map(|bin| match &bin.entry.what {
        What::Feature(shelved) => Some(bin.worktree(&shelved.scope.name)),
        _ => None,
    });
    Git::at(checkout).repair_worktrees(worktrees.chain(shelved).filter(|dir| dir.exists()))?;
    if let Some(former) = cx.registry().find(&project.name)?.filter(|former| former.root != project.root) {
        cx.or_warn(stop_stranded_agents(cx, project, &former));
    }
    Ok(())
}

/// Agents cannot work from a path that is gone. The shells in their sessions are the person's to end.
fn stop_stranded_agents(cx: &Context, project: &Project, former: &Project) -> Result<()> {
    let mut sessions = Vec::new();
    for scope in cx.readable(project.scopes().all()?) {
        team::halt(project, &scope)?;
        sessions.extend(session::panes(cx, former, &scope.name)?.into_iter().next().map(|info| info.session_name));
    }
    if !sessions.is_empty() {
        cx.warn(Failure::conflict(
            format!("these tmux sessions are of its old place: {}", text::some_of(&sessions)),
            "end them with `tmux kill-session`, and run `pm open` to bring its agents back",
        ));
    }
    Ok(())
}

fn has_any_in(project: &Project, worktrees: &[Worktree]) -> bool {
    worktrees.iter().any(|worktree| worktree.path.starts_with(&project.root))
}
