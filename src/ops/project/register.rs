use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Added, Profile};
use crate::git::Git;
use crate::model::scope::MAIN;
use crate::model::trash::What;
use crate::model::{Failure, IoContext, Result};
use crate::ops::{Context, Operation, Unasked};
use crate::store::{Project, file};

/// Make an existing repository a project, leaving it where it is
///
/// pm creates NAME-pm beside the repository. It holds pm's state, the features' worktrees, and a
/// link named main. Nothing inside the repository changes.
#[derive(Args, Default)]
pub struct Register {
    /// The repository, or the root of a project that has moved
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// The project's name [default: the directory's]
    #[arg(long)]
    pub name: Option<String>,
    /// Make the repository's directory the root instead, and move the repository to main/ inside it
    #[arg(long = "move")]
    pub move_inside: bool,
    /// If the directory is no repository, make it one, with an empty first commit
    #[arg(long)]
    pub git_init: bool,
    #[command(flatten)]
    pub profile: Profile,
    /// Do not start the orchestrator
    #[arg(long)]
    pub no_main: bool,
}

/// What registering would create.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub project: Project,
    pub checkout: PathBuf,
    pub main_branch: String,
}

impl Operation for Register {
    const NAME: &'static str = "register";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Added;

    fn run(self, cx: &Context) -> Result<Added> {
        let lock = crate::ops::hold::hold_registry(cx)?;
        if self.git_init && self.lacks_repository() {
            super::check_name_is_free(
                cx,
                &super::name_for(self.name.clone(), &self.path.canonicalize().cannot_at("find", &self.path)?)?,
            )?;
            let git = Git::at(&self.path);
            git.init().and_then(|()| git.commit_nothing("Start the project"))?;
        }
        let Proposal { project, checkout, main_branch } = self.propose(cx)?;
        if Project::is_root(&project.root) {
            project.is_newer().then(|| project.clone().checked()).transpose()?;
            let link = project.root.join(MAIN);
            if !link.exists() {
                file::remove(&link)
                    .and_then(|()| std::os::unix::fs::symlink(&checkout, &link).cannot_at("create", &link))?;
            }
            let worktrees = project.scopes().names()?.into_iter().map(|scope| project.worktree(&scope));
            let shelved = project.trash().all()?.into_iter().flatten().filter_map(|bin| match &bin.entry.what {
                What::Feature(shelved) => Some(bin.worktree(&shelved.scope.name)),
                _ => None,
            });
            let worktrees = worktrees.chain(shelved);
            Git::at(checkout).repair_worktrees(worktrees.filter(|dir| dir.exists()))?;
            super::enrol(cx, &project, &main_branch)?;
        } else if self.move_inside {
            move_inside(&checkout)?;
            super::enrol(cx, &project, &main_branch)?;
        } else {
            fs::create_dir(&project.root).cannot_at("create", &project.root)?;
            let link = project.root.join(MAIN);
            let linked = std::os::unix::fs::symlink(&checkout, &link).cannot_at("create", &link);
            // Removing the root removes the link, not what it points to.
            linked
                .and_then(|()| super::enrol(cx, &project, &main_branch))
                .inspect_err(|_| drop(fs::remove_dir_all(&project.root)))?;
        }
        drop(lock);
        cx.or_warn(self.profile.store(cx, &project));
        super::open(cx, project, !self.no_main)
    }
}

impl Register {
    pub fn lacks_repository(&self) -> bool {
        !Project::is_root(&self.path)
            && !file::is_occupied(&self.path.join(".git"))
            && Git::at(&self.path).worktrees().is_err()
    }

    /// Checks everything and changes nothing.
    pub fn propose(&self, cx: &Context) -> Result<Proposal> {
        let path = self.path.canonicalize().cannot_at("find", &self.path)?;
        let checkout = main_checkout(&if Project::is_root(&path) { path.join(MAIN) } else { path.clone() })?;
        if let Some(known) = cx.registry().all()?.into_iter().flatten().find(|known| known.worktree(MAIN) == checkout) {
            return Err(Failure::conflict(
                format!("{} is already the project `{}`", checkout.display(), known.name),
                "run `pm` to open it",
            ));
        }
        if let Some(project) = self.bereft_project(cx, &checkout)? {
            return Ok(Proposal { main_branch: project.scopes().get(MAIN)?.branch, project, checkout });
        }
        let is_its_root =
            |dir: &Path| Project::is_root(dir) && dir.join(MAIN).canonicalize().is_ok_and(|main| main == checkout);
        let own_root = checkout.parent().filter(|parent| is_its_root(parent));
        let name = super::name_for(self.name.clone(), own_root.unwrap_or(&checkout))?;
        super::check_name_is_free(cx, &name)?;

        let beside = checkout.with_file_name(format!("{name}-pm"));
        let root =
            match [Some(path.as_path()), own_root, Some(&beside)].into_iter().flatten().find(|dir| is_its_root(dir)) {
                Some(existing) => existing.to_owned(),
                None if self.move_inside && Git::at(&checkout).has_git_dir_apart() => {
                    let cause = format!("{} has its git directory elsewhere, as a submodule does", checkout.display());
                    return Err(Failure::conflict(cause, "register it without --move"));
                }
                None if self.move_inside => checkout.clone(),
                None if file::is_occupied(&beside) => {
                    return Err(Failure::conflict(
                        format!("{} already exists", beside.display()),
                        "pass --name with another name",
                    ));
                }
                None => beside.clone(),
            };
        Ok(Proposal { project: Project { name, root }, main_branch: super::main_branch(&checkout)?, checkout })
    }

    /// The project whose link leads nowhere since this repository was moved or renamed.
    fn bereft_project(&self, cx: &Context, checkout: &Path) -> Result<Option<Project>> {
        let worktrees = Git::at(checkout).worktrees()?;
        let name = self.name.as_deref().map(OsStr::new).or(checkout.file_name());
        let was_its = |project: &Project| {
            name == Some(project.name.as_ref())
                || worktrees.iter().any(|worktree| worktree.path.starts_with(&project.root))
        };
        let is_bereft = |project: &Project| Project::is_root(&project.root) && !project.root.join(MAIN).exists();
        Ok(cx.registry().all()?.into_iter().flatten().find(|project| is_bereft(project) && was_its(project)))
    }
}

fn main_checkout(dir: &Path) -> Result<PathBuf> {
    let git = Git::at(dir);
    let worktrees = git
        .worktrees()
        .map_err(|failure| failure.hint("add --git-init to run `git init` there, or start with `pm init DIR`"))?;
    if worktrees.first().is_none_or(|main| main.is_bare) {
        return Err(Failure::invalid(
            format!("{} belongs to a bare repository, which has no main checkout", dir.display()),
            "clone it with `pm init --git`",
        ));
    }
    let checkout = crate::git::main_checkout(dir).map_or_else(|| git.top_level(), Ok)?;
    checkout.canonicalize().cannot_at("resolve", &checkout)
}

/// Turns `dir` into `dir/main` by renames, so that a failure leaves it whole.
fn move_inside(dir: &Path) -> Result<()> {
    let (aside, main) = (dir.with_added_extension(format!("moving-{}", crate::sys::unique_name())), dir.join(MAIN));
    let nested = crate::git::nested_in(dir, &Git::at(dir).worktrees()?);
    fs::rename(dir, &aside).cannot_at("move", dir)?;
    if let Err(failure) = fs::create_dir(dir).and_then(|()| fs::rename(&aside, &main)).cannot_at("create", &main) {
        return fs::rename(&aside, dir).cannot_at("move the repository back from", &aside).and(Err(failure));
    }
    Git::at(&main).repair_worktrees(nested.iter().map(|path| main.join(path)))
}
