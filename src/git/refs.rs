//! Reads that start no process.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use git2::{ErrorCode, Repository};

use super::head_ref;

/// The main checkout of the repository that `dir` is in, through any linked worktree.
pub fn main_checkout(dir: &Path) -> Option<PathBuf> {
    let common = Repository::open(Repository::discover(dir).ok()?.commondir()).ok()?;
    common.workdir()?.canonicalize().ok()
}

pub struct Branches {
    checkout: PathBuf,
    repository: OnceCell<Option<Repository>>,
}

impl Branches {
    pub fn of(checkout: PathBuf) -> Self {
        Self { checkout, repository: OnceCell::new() }
    }

    /// True only if the branch is certainly gone; a repository that cannot be read proves nothing.
    pub fn is_gone(&self, branch: &str) -> bool {
        let name = head_ref(branch);
        // A branch in use is nearly always a loose ref, which saves opening the repository.
        if self.checkout.join(".git").join(&name).is_file() {
            return false;
        }
        let repository = self.repository.get_or_init(|| Repository::open(&self.checkout).ok());
        repository
            .as_ref()
            .is_some_and(|repo| repo.find_reference(&name).is_err_and(|e| e.code() == ErrorCode::NotFound))
    }
}
