use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Added, Profile, moved};
use crate::git::Git;
use crate::model::scope::MAIN;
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
            moved::take_in(cx, &project, &checkout)?;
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
        let checkout = main_checkout(&if Project::is_root(&path) { moved::link_of(&path)? } else { path.clone() })?;
        if let Some(known) = cx.registry().all()?.into_iter().flatten().find(|known| known.worktree(MAIN) == checkout) {
            return Err(Failure::conflict(
                format!("{} is already the project `{}`", checkout.display(), known.name),
                "run `pm` to open it",
            ));
        }
        let worktrees = Git::at(&checkout).worktrees()?;
        moved::check_is_no_copy(&checkout, &worktrees)?;
        if let Some(project) = moved::bereft_project(cx, self.name.as_deref(), &checkout, &worktrees)? {
            return Ok(Proposal { main_branch: project.scopes().get(MAIN)?.branch, project, checkout });
        }
        let is_its_root =
            |dir: &Path| Project::is_root(dir) && dir.join(MAIN).canonicalize().is_ok_and(|main| main == checkout);
        let own_root = checkout.parent().filter(|parent| is_its_root(parent));
        let known_root = own_root.or(Some(path.as_path()).filter(|dir| is_its_root(dir)));
        let given = self.name.clone().or_else(|| known_root.and_then(Project::last_name));
        let name = super::name_for(given, own_root.unwrap_or(&checkout))?;
        super::check_name_is_free(cx, &name)?;

        let beside = checkout.with_file_name(format!("{name}-pm"));
        let root = match known_root.or(Some(beside.as_path()).filter(|dir| is_its_root(dir))) {
            Some(existing) => existing.to_owned(),
            None => moved::check_has_no_lost_root(cx, &worktrees).and_then(|()| self.new_root(&checkout, beside))?,
        };
        Ok(Proposal { project: Project { name, root }, main_branch: super::main_branch(&checkout)?, checkout })
    }

    fn new_root(&self, checkout: &Path, beside: PathBuf) -> Result<PathBuf> {
        match self.move_inside {
            true if Git::at(checkout).has_git_dir_apart() => Err(Failure::conflict(
                format!("{} has its git directory elsewhere, as a submodule does", checkout.display()),
                "register it without --move",
            )),
            true => Ok(checkout.into()),
            false if file::is_occupied(&beside) => Err(Failure::conflict(
                format!("{} already exists", beside.display()),
                "pass --name with another name; if a deleted project left it, `pm undo --project NAME` brings that back",
            )),
            false => Ok(beside),
        }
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
