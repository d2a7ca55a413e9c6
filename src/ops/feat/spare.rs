//! A large repository keeps one checkout in reserve, so that a new feature need not wait for its files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::git::Git;
use crate::model::scope::{MAIN, Scope};
use crate::model::{IoContext, Result, text};
use crate::ops::Context;
use crate::ops::hold::Hold;
use crate::store::{Project, file};
use crate::sys::lock::Lock;
use crate::sys::{env, process};

/// About ten thousand files. Fewer are checked out in a moment.
const LARGE_INDEX_BYTES: u64 = 1_000_000;

/// Written last and removed first, so that a spare which has one is whole.
#[derive(Serialize, Deserialize)]
struct Label {
    commit: String,
    settings: String,
}

struct Spare {
    dir: PathBuf,
    _lock: Lock,
}

impl Spare {
    /// None while it is being made.
    fn of(project: &Project) -> Result<Option<Self>> {
        let (dir, lock) = (project.local().join("spare"), project.local().join("spare.lock"));
        Ok(Lock::try_acquire(&lock, 0).cannot_at("lock", &lock)?.map(|_lock| Self { dir, _lock }))
    }

    fn label(&self) -> PathBuf {
        self.dir.join("label.json")
    }

    /// Whether its files are what git would write for `commit`, wherever the two commits agree.
    fn suits(&self, git: &Git, commit: &str) -> bool {
        file::read_json(&self.label()).ok().flatten().is_some_and(|label: Label| {
            settings(git) == Ok(Some(label.settings))
                && (label.commit == commit || git.has_same_attributes(&label.commit, commit) == Ok(true))
        })
    }

    fn discard(&self) -> Result<()> {
        file::remove(&self.label()).and_then(|()| file::remove_tree(&self.dir))
    }
}

/// Makes a feature's branch at `start` and its worktree, from the spare if there is one that suits.
pub fn check_out(hold: &Hold, scope: &Scope, start: &str) -> Result<()> {
    let (main, own) = (hold.git(MAIN), hold.git(&scope.name));
    let Some(spare) = Spare::of(hold.project)?.filter(|spare| spare.suits(&main, start)) else {
        return main.add_worktree(&own.dir, &scope.branch, Some(start));
    };
    main.add_empty_worktree(&own.dir, &scope.branch, start)?;
    file::remove(&spare.label())?;
    let take_over = || {
        for entry in fs::read_dir(spare.dir.join("files"))? {
            entry.and_then(|entry| fs::rename(entry.path(), own.dir.join(entry.file_name())))?;
        }
        fs::copy(spare.dir.join("index"), own.git_dir().join("index"))
    };
    take_over().cannot_at("move", &spare.dir)?;
    own.complete_checkout(&scope.branch, start)
}

/// Has the next spare made by a process of its own, or drops one that is no longer wanted.
pub fn replenish(cx: &Context, project: &Project) -> Result<()> {
    let index = Git::at(project.worktree(MAIN)).git_dir().join("index");
    let is_large = index.metadata().is_ok_and(|index| index.len() >= LARGE_INDEX_BYTES);
    if !is_large || cx.config(Some(project))?.first(|file| file.project.spare_checkout) == Some(false) {
        return Spare::of(project)?.map_or(Ok(()), |spare| spare.discard());
    }
    process::let_loose(Command::new(env::own_program()?).args(["spare", "--project", &project.name]))
        .cannot("prepare a spare checkout")
}

pub fn prepare(project: &Project) -> Result<()> {
    let Some(spare) = Spare::of(project)? else { return Ok(()) };
    let (main, files) = (Git::at(project.worktree(MAIN)), spare.dir.join("files"));
    spare.discard()?;
    let (Some(commit), Some(settings)) = (main.tip(&project.scopes().get(MAIN)?.branch)?, settings(&main)?) else {
        return Ok(());
    };
    // Not with its parents, which would bring back a project that was deleted meanwhile.
    fs::create_dir(&spare.dir).and_then(|()| fs::create_dir(&files)).cannot_at("create", &files)?;
    main.check_out_aside(&commit, &files, &spare.dir.join("index")).inspect_err(|_| drop(spare.discard()))?;
    file::write_json(&spare.label(), &Label { commit, settings })
}

fn settings(git: &Git) -> Result<Option<String>> {
    Ok(git.checkout_settings()?.map(|settings| text::digest(&settings)))
}
