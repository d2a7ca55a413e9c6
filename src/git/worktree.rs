//! Linked worktrees: adding them, seeing what is unsaved in them, and moving them aside.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Git, fields, head_ref};
use crate::model::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Worktree {
    pub path: PathBuf,
    pub head: Option<String>,
    /// None if HEAD is detached.
    pub branch: Option<String>,
    pub is_bare: bool,
}

/// The files in a git directory that show an operation is half done.
const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

impl Git {
    /// Every worktree of the repository, the main one first.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let mut worktrees: Vec<Worktree> = Vec::new();
        for field in fields(&self.run(["worktree", "list", "--porcelain", "-z"])?) {
            match (field.split_once(' ').unwrap_or((field, "")), worktrees.last_mut()) {
                (("worktree", path), _) => worktrees.push(Worktree { path: path.into(), ..Worktree::default() }),
                // A branch with no commit shows as zeros.
                (("HEAD", commit), Some(last)) if commit.contains(|c| c != '0') => last.head = Some(commit.into()),
                (("branch", name), Some(last)) => last.branch = name.strip_prefix("refs/heads/").map(Into::into),
                (("bare", _), Some(last)) => last.is_bare = true,
                _ => {}
            }
        }
        Ok(worktrees)
    }

    pub fn top_level(&self) -> Result<PathBuf> {
        self.run(["rev-parse", "--show-toplevel"]).map(Into::into)
    }

    /// Checks out a new branch at `start`. The lock keeps a prune from forgetting the worktree.
    pub fn add_worktree(&self, path: &Path, branch: &str, start: &str) -> Result<()> {
        let add = ["-c", "checkout.workers=0", "worktree", "add", "--quiet", "--lock", "--reason", "pm", "--no-track"];
        let args =
            add.map(OsStr::new).into_iter().chain(["-b".as_ref(), branch.as_ref(), path.as_ref(), start.as_ref()]);
        self.run(args).map(drop)
    }

    /// Checks out an existing branch.
    pub fn add_worktree_of(&self, path: &Path, branch: &str) -> Result<()> {
        self.run(["worktree".as_ref(), "add".as_ref(), "--quiet".as_ref(), path.as_os_str(), branch.as_ref()]).map(drop)
    }

    /// Deletes a worktree with whatever is in it. git refuses a directory that is not one.
    pub fn destroy_worktree(&self, path: &Path) -> Result<()> {
        self.run(["worktree", "remove", "--force", "--force"].map(OsStr::new).into_iter().chain([path.as_ref()]))
            .map(drop)
    }

    /// Tells git where moved worktrees are, and them where the repository is.
    pub fn repair_worktrees(&self, moved: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.run(["worktree".into(), "repair".into()].into_iter().chain(moved)).map(drop)
    }

    /// Leaves the branch, touching neither the index nor any file.
    pub fn detach_head(&self) -> Result<()> {
        self.run(["update-ref", "--no-deref", "HEAD", "HEAD"]).map(drop)
    }

    /// The changed and untracked paths, whatever the user's config hides from `git status`.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"];
        Ok(fields(&self.run(status)?).filter_map(|line| line.get(3..)).map(Into::into).collect())
    }

    /// The files under `dirs` that this branch tracks, or tracked when it left `base`.
    pub fn ever_tracked(&self, base: &str, dirs: &[&str]) -> Result<Vec<String>> {
        let fork = self
            .ask(["merge-base", "HEAD", &head_ref(base)])
            .ok()
            .flatten()
            .map(|commit| format!("--with-tree={commit}"));
        let list = ["ls-files", "-z"].into_iter().chain(fork.as_deref()).chain(["--"]).chain(dirs.iter().copied());
        Ok(fields(&self.run(list)?).map(Into::into).collect())
    }

    /// The directories that a commit here writes to. Hooks and config are in none of them.
    pub fn commit_dirs(&self) -> Result<Vec<PathBuf>> {
        let dirs = self.run(["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"])?;
        let linked = dirs.split_once('\n').filter(|(own, common)| own != common);
        let with_shared = |(own, common)| {
            ["objects", "refs", "logs"].map(|dir| Path::new(common).join(dir)).into_iter().chain([PathBuf::from(own)])
        };
        Ok(linked.into_iter().flat_map(with_shared).collect())
    }

    /// The name of an operation that is half done here.
    pub fn unfinished(&self) -> Option<&'static str> {
        // In a linked worktree `.git` is a file that names the directory.
        let link = std::fs::read_to_string(self.dir.join(".git")).unwrap_or_default();
        let git_dir = self.dir.join(link.trim_end().strip_prefix("gitdir: ").unwrap_or(".git"));
        UNFINISHED.iter().find(|(file, _)| git_dir.join(file).exists()).map(|(_, name)| *name)
    }
}
