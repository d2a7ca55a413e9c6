use std::path::Path;

use clap::Args;
use serde::Serialize;

use super::Undoable;
use crate::git::Git;
use crate::model::chore::Chore;
use crate::model::scope::MAIN;
use crate::model::trash::{Limits, What};
use crate::model::{Failure, Result, text};
use crate::ops::context::InProject;
use crate::ops::hold::{Hold, hold_registry};
use crate::ops::memory::Memory;
use crate::ops::memory::retention::{self, Expired};
use crate::ops::{Context, Operation, Unasked, chores};
use crate::store::trash::{Bin, Trash};
use crate::store::{Project, file};

/// Erase what has expired from the trash, and archive the comments, reports and decisions that have had their time
///
/// The erasing cannot be undone. What is archived stays in .pm/archive for good. The times are the settings
/// `retention.comments`, `retention.reports` and `retention.decisions`.
#[derive(Args, Default)]
pub struct Gc {
    /// Erase all that is in the trash, expired or not
    #[arg(long)]
    pub empty_trash: bool,
    /// Only say what would be erased or archived
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Only in this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Collected {
    #[serde(flatten)]
    pub was: Undoable,
    pub bytes: u64,
    pub erased: bool,
    /// Whether it goes into the archive, and is not erased.
    pub is_archived: bool,
    pub is_dry_run: bool,
}

impl Operation for Gc {
    const NAME: &'static str = "gc";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Collected>;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        if !self.empty_trash || self.dry_run || self.yes {
            return Ok(None);
        }
        let doomed = Self { dry_run: true, project: self.project.clone(), ..*self }.run(cx)?;
        let question = format!(
            "Erase for good all {} in the trash?",
            text::count(doomed.iter().filter(|one| !one.is_archived).count(), "thing")
        );
        if has_terminal {
            Ok(Some(question))
        } else {
            Err(Failure::invalid("emptying the trash cannot be undone", "confirm it with --yes"))
        }
    }

    fn run(self, cx: &Context) -> Result<Vec<Collected>> {
        let named = self.project.clone().map(|name| cx.project(&InProject::named(&name))).transpose()?;
        let mut collected = Vec::new();
        if named.is_none() {
            let _lock = hold_registry(cx)?;
            collected = self.sweep(cx, &cx.dirs.trash(), &cx.config(None)?.trash_limits(), erase_project)?;
        }
        for project in named.map_or_else(|| cx.projects(), |project| Ok(vec![project]))? {
            collected.extend(match self.collect_in(cx, &project) {
                Err(failure) if self.project.is_some() => return Err(failure),
                outcome => cx.or_warn(outcome).unwrap_or_default(),
            });
        }
        Ok(collected)
    }
}

impl Gc {
    fn collect_in(&self, cx: &Context, project: &Project) -> Result<Vec<Collected>> {
        let (hold, limits) = (Hold::take(cx, project)?, cx.config(Some(project))?.trash_limits());
        let let_go = |bin: &Bin| {
            if let What::Feature(shelved) = &bin.entry.what {
                project.remove_attachments(&shelved.scope)?;
                project.landing().forget(&shelved.scope)?;
                project.checks().forget(&shelved.scope)?;
                project.rounds(&shelved.scope).forget()?;
            }
            unregister(&hold.git(MAIN), bin, &bin.dir)
        };
        let mut collected = self.sweep(cx, &project.trash(), &limits, let_go)?;
        let archived = Memory::of(cx, project).and_then(|memory| retention::archive(&memory, self.dry_run));
        collected.extend(cx.or_warn(archived).into_iter().flatten().map(|Expired { id, at, by, what }| Collected {
            was: Undoable {
                id,
                at,
                by,
                what: format!("{what} of {}", project.name),
                project: project.name.clone(),
                is_merge: false,
            },
            bytes: 0,
            erased: false,
            is_archived: true,
            is_dry_run: self.dry_run,
        }));
        Ok(collected)
    }

    fn sweep(
        &self,
        cx: &Context,
        trash: &Trash,
        limits: &Limits,
        let_go: impl Fn(&Bin) -> Result<()>,
    ) -> Result<Vec<Collected>> {
        let mut bins: Vec<_> = cx.readable(trash.all()?).into_iter().map(|bin| (size_of(&bin), bin)).collect();
        bins.sort_by_key(|(_, bin)| bin.entry.rank());
        let expired = limits.expired(bins.iter().map(|(bytes, bin)| (bin.entry.at, *bytes)), cx.now());
        let erase = |((bytes, bin), _): ((u64, Bin), _)| {
            let erasing = || bin.retract().and_then(|()| let_go(&bin)).and_then(|()| bin.erase());
            (!self.dry_run).then(erasing).transpose()?;
            Ok(Collected {
                was: (&bin.entry).into(),
                bytes,
                erased: !self.dry_run,
                is_archived: false,
                is_dry_run: self.dry_run,
            })
        };
        let collected =
            cx.readable(bins.into_iter().zip(expired).filter(|(_, expired)| *expired || self.empty_trash).map(erase));
        cx.readable(trash.leftovers()?.iter().filter(|_| !self.dry_run).map(|dir| file::erase_tree(dir)));
        Ok(collected)
    }
}

/// The driver's part.
pub fn collect(cx: &Context) -> Result<()> {
    Gc::default().run(cx).map(drop)
}

/// Has the driver collect, at most once an hour, so that no merge waits for it.
pub fn collect_now_and_then(cx: &Context, project: &Project) {
    // With no tmux server the chore waits for the next one.
    let _ = project.trash().is_due_for_collection().then(|| chores::leave(cx, project, &Chore::Collect));
}

pub fn size_of(bin: &Bin) -> u64 {
    file::disk_usage(if let What::Project(removal) = &bin.entry.what { &removal.store } else { &bin.dir })
}

/// Takes out of the repository what kept a bin's commits and worktree alive. git knows the bin as `known_at`.
fn unregister(git: &Git, bin: &Bin, known_at: &Path) -> Result<()> {
    for worktree in git.worktrees()?.iter().filter(|worktree| worktree.path.starts_with(known_at)) {
        file::erase_tree(&worktree.path).and_then(|()| git.destroy_worktree(&worktree.path))?;
    }
    if let What::Feature(shelved) = &bin.entry.what {
        git.release_checkpoints(&shelved.scope.id)?;
    }
    git.release(&format!("trash/{}", bin.entry.id))
}

fn erase_project(bin: &Bin) -> Result<()> {
    let What::Project(removal) = &bin.entry.what else { return Ok(()) };
    let [stored, home] =
        [&removal.store, &removal.root].map(|root| Project { name: bin.entry.project.clone(), root: root.clone() });
    // The repository is behind the stored link, or was left in the root, or goes with the rest.
    let checkout = [stored.worktree(MAIN), home.worktree(MAIN)]
        .into_iter()
        .find(|dir| dir.is_dir() && !dir.starts_with(&removal.store));
    if let Some(git) = checkout.map(Git::at) {
        stored
            .trash()
            .all()?
            .iter()
            .flatten()
            .try_for_each(|own| unregister(&git, own, &home.trash().dir.join(&own.entry.id)))?;
        stored.scopes().all()?.iter().flatten().try_for_each(|scope| git.release_checkpoints(&scope.id))?;
    }
    file::erase_tree(&removal.store)
}
