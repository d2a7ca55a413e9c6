//! Linked worktrees: adding them, seeing what is unsaved in them, and moving them aside.

use std::collections::HashSet;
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
    pub is_locked: bool,
}

/// The files in a git directory that show an operation is half done.
const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

pub fn checkout_of<'a>(worktrees: &'a [Worktree], branch: &str) -> Option<&'a Worktree> {
    worktrees.iter().find(|worktree| worktree.branch.as_deref() == Some(branch))
}

/// The places of those worktrees that are inside `dir`, relative to it.
pub fn nested_in(dir: &Path, worktrees: &[Worktree]) -> Vec<PathBuf> {
    let others = worktrees.iter().filter(|worktree| worktree.path != dir);
    others.filter_map(|worktree| Some(worktree.path.strip_prefix(dir).ok()?.into())).collect()
}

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
                (("locked", _), Some(last)) => last.is_locked = true,
                (("bare", _), Some(last)) => last.is_bare = true,
                _ => {}
            }
        }
        // For a submodule, or with --separate-git-dir, git gives its own directory in place of the checkout.
        if let Some(main) = worktrees.first_mut().filter(|_| self.has_git_dir_apart()) {
            main.path.clone_from(&self.dir);
        }
        Ok(worktrees)
    }

    /// Whether this is a main checkout whose `.git` is only a link.
    pub fn has_git_dir_apart(&self) -> bool {
        self.dir.join(".git").is_file() && !self.git_dir().join("commondir").exists()
    }

    pub fn top_level(&self) -> Result<PathBuf> {
        self.run(["rev-parse", "--show-toplevel"]).map(Into::into)
    }

    /// Checks out a branch, first making it at `start` if that is given. The lock keeps a prune
    /// from forgetting the worktree while it is out of reach.
    pub fn add_worktree(&self, path: &Path, branch: &str, start: Option<&str>) -> Result<()> {
        let add = ["-c", "checkout.workers=0", "worktree", "add", "--quiet", "--lock", "--reason", "pm"];
        let new: &[&str] = if start.is_some() { &["--no-track", "-b", branch] } else { &[] };
        self.run(add.iter().chain(new).map(OsStr::new).chain([path.as_ref(), start.unwrap_or(branch).as_ref()]))
            .map(drop)
    }

    /// Like [`Self::add_worktree`] with a new branch, but writes no file and no index.
    pub fn add_empty_worktree(&self, path: &Path, branch: &str, start: &str) -> Result<()> {
        let add =
            ["worktree", "add", "--quiet", "--lock", "--reason", "pm", "--no-checkout", "--no-track", "-b", branch];
        self.run(add.map(OsStr::new).into_iter().chain([path.as_ref(), start.as_ref()])).map(drop)
    }

    pub fn add_detached_worktree(&self, path: &Path, commit: &str) -> Result<()> {
        let add = ["-c", "checkout.workers=0", "worktree", "add", "--quiet", "--detach"].map(OsStr::new);
        self.run(add.into_iter().chain([path.as_ref(), commit.as_ref()])).map(drop)
    }

    /// Makes pm's own worktree at `path` hold just `commit`, besides ignored files such as a build's.
    pub fn check_out_for_tests(&self, path: &Path, commit: &str) -> Result<()> {
        let (own, quietly) = (self.beside(path), ["-c", "checkout.workers=0", "-c", "core.hooksPath=/dev/null"]);
        // Without this file, git would go up to whatever repository is around it.
        if !path.join(".git").is_file() {
            let add = ["worktree", "add", "--quiet", "--force", "--detach"];
            return self
                .run(quietly.into_iter().chain(add).map(OsStr::new).chain([path.as_ref(), commit.as_ref()]))
                .map(drop);
        }
        own.run(quietly.into_iter().chain(["checkout", "--quiet", "--force", "--detach", commit]))?;
        own.run(["clean", "--quiet", "-ffd"]).map(drop)
    }

    pub fn set_worktree_lock(&self, path: &Path, locked: bool) -> Result<()> {
        let verb: &[&str] = if locked { &["worktree", "lock", "--reason", "pm"] } else { &["worktree", "unlock"] };
        self.run(verb.iter().map(OsStr::new).chain([path.as_ref()])).map(drop)
    }

    /// Deletes a worktree with whatever is in it. git refuses a directory that is not one.
    pub fn destroy_worktree(&self, path: &Path) -> Result<()> {
        self.run(["worktree", "remove", "--force", "--force"].map(OsStr::new).into_iter().chain([path.as_ref()]))
            .map(drop)
    }

    /// For one whose directory is gone. A commit that only its detached head had is kept under the scope's id.
    pub fn forget_worktree(&self, gone: &Worktree, scope_id: &str) -> Result<()> {
        let detached = gone.head.as_ref().filter(|_| gone.branch.is_none());
        detached.map_or(Ok(()), |head| self.keep(&format!("lost/{scope_id}"), head))?;
        self.destroy_worktree(&gone.path)
    }

    /// Tells git where moved worktrees are, and them where the repository is.
    pub fn repair_worktrees(&self, moved: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.run(["worktree".into(), "repair".into()].into_iter().chain(moved)).map(drop)
    }

    /// Tells git that a worktree is now at `to`, along with those that are [`nested_in`] it.
    pub fn follow_move(&self, to: &Path, nested: &[PathBuf]) -> Result<()> {
        let inside = nested.iter().map(|path| to.join(path)).filter(|dir| dir.is_dir());
        self.repair_worktrees([to.to_owned()].into_iter().chain(inside))
    }

    /// Puts this worktree on a branch, touching neither the index nor any file.
    pub fn attach_head(&self, branch: &str) -> Result<()> {
        self.run(["symbolic-ref", "HEAD", &head_ref(branch)]).map(drop)
    }

    /// The ignored files that `patterns`, a file in the syntax of `.gitignore`, names.
    pub fn ignored_and_named_in(&self, patterns: &str) -> Result<Vec<String>> {
        let list = |filter: &str| self.run(["ls-files", "-z", "--others", "--ignored", filter]);
        let (named, ignored) = (list(&format!("--exclude-from={patterns}"))?, list("--exclude-standard")?);
        let ignored: HashSet<_> = fields(&ignored).collect();
        Ok(fields(&named).filter(|path| ignored.contains(path)).map(Into::into).collect())
    }

    /// The changed and untracked paths, whatever the user's config hides from `git status`.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"];
        Ok(fields(&self.run(status)?).filter_map(|line| line.get(3..)).map(Into::into).collect())
    }

    /// The ignored files, with a directory standing for all in it.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let status =
            self.run(["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=normal"])?;
        Ok(fields(&status).filter_map(|line| line.strip_prefix("!! ")).map(Into::into).collect())
    }

    /// The repositories in this worktree that are neither ignored nor submodules. A commit here holds none of their files.
    pub fn repositories_inside(&self) -> Result<Vec<String>> {
        let all = self.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let paths = fields(&all).map(|path| path.trim_suffix('/'));
        let is_repository = |dir: PathBuf| dir.join(".git").is_dir() && !dir.is_symlink();
        Ok(paths.filter(|path| is_repository(self.dir.join(path))).map(Into::into).collect())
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

    /// In a linked worktree `.git` is a file that names the directory.
    pub fn git_dir(&self) -> PathBuf {
        let link = std::fs::read_to_string(self.dir.join(".git")).unwrap_or_default();
        self.dir.join(link.trim_end().strip_prefix("gitdir: ").unwrap_or(".git"))
    }

    /// The git directory that all worktrees share.
    pub(super) fn common_dir(&self) -> PathBuf {
        let own = self.git_dir();
        own.join(std::fs::read_to_string(own.join("commondir")).unwrap_or_default().trim_end())
    }

    /// The git directory of a linked worktree, also if it has been moved and its link is relative.
    pub fn git_dir_of(&self, worktree: &Path) -> PathBuf {
        self.git_dir().join("worktrees").join(self.beside(worktree).git_dir().file_name().unwrap_or_default())
    }

    /// The name of an operation that is half done here.
    pub fn unfinished(&self) -> Option<&'static str> {
        let git_dir = self.git_dir();
        UNFINISHED.iter().find(|(file, _)| git_dir.join(file).exists()).map(|(_, name)| *name)
    }
}
