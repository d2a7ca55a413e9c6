//! Reads that start no process.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use git2::{ErrorCode, Repository, RepositoryOpenFlags};

use super::{Git, head_ref};

/// The main checkout of the repository that `dir` is in, through any linked worktree.
pub fn main_checkout(dir: &Path) -> Option<PathBuf> {
    let nearest = Repository::open_ext(dir, RepositoryOpenFlags::CROSS_FS, [""; 0]).ok()?;
    let main = if nearest.is_worktree() { Repository::open(nearest.commondir()).ok()? } else { nearest };
    main.workdir()?.canonicalize().ok()
}

pub struct Branches {
    checkout: PathBuf,
    repository: OnceLock<Option<Mutex<Repository>>>,
}

impl Branches {
    pub fn of(checkout: PathBuf) -> Self {
        Self { checkout, repository: OnceLock::new() }
    }

    /// True only if the branch is certainly gone; a repository that cannot be read proves nothing.
    pub fn is_gone(&self, branch: &str) -> bool {
        let name = head_ref(branch);
        // A branch in use is nearly always a loose ref, which saves opening the repository.
        if self.checkout.join(".git").join(&name).is_file() {
            return false;
        }
        self.repository().is_some_and(|repo| repo.find_reference(&name).is_err_and(|e| e.code() == ErrorCode::NotFound))
    }

    /// None if the branch is gone, or only the `git` command can tell.
    pub fn tip(&self, branch: &str) -> Option<String> {
        let packed = || Some(self.repository()?.refname_to_id(&head_ref(branch)).ok()?.to_string());
        loose_tip(&self.checkout.join(".git"), branch).or_else(packed)
    }

    fn repository(&self) -> Option<MutexGuard<'_, Repository>> {
        self.repository.get_or_init(|| Repository::open(&self.checkout).ok().map(Mutex::new)).as_ref()?.lock().ok()
    }
}

/// git writes a branch that moves to a file of its own, which overrules any packed one.
pub(super) fn loose_tip(git_dir: &Path, branch: &str) -> Option<String> {
    let text = std::fs::read_to_string(git_dir.join(head_ref(branch))).ok()?;
    let id = text.trim_end();
    (id.len() >= 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| id.into())
}

impl Git {
    /// The directories in which a move of one of `branches`, or a checkpoint in one of `series`, causes an event.
    pub fn dirs_of_refs<'a>(
        &self,
        branches: impl Iterator<Item = &'a str>,
        series: impl Iterator<Item = &'a str>,
    ) -> Vec<PathBuf> {
        let git_dir = self.git_dir();
        if git_dir.join("reftable").is_dir() {
            return vec![git_dir.join("reftable")];
        }
        let of_branches = branches.filter_map(|branch| Some(git_dir.join(head_ref(branch)).parent()?.into()));
        of_branches.chain(series.map(|series| git_dir.join("refs/pm/checkpoints").join(series))).collect()
    }
}

/// Whether `path` is in one of [`Git::dirs_of_refs`].
pub fn is_ref(path: &Path) -> bool {
    path.ancestors()
        .any(|dir| ["refs/heads", "refs/pm", ".git/refs", ".git/reftable"].iter().any(|end| dir.ends_with(end)))
}
