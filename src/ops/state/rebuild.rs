//! Giving a project that is not on this machine its checkout and its `.pm/`. Each step can be taken again.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::replica::{Contents, PROJECT_BRANCH};
use super::{Replica, branches, pull};
use crate::git::{Git, StateRepository};
use crate::model::scope::{MAIN, Scope};
use crate::model::sync::{Files, MAIN_RECORD, Machine, branch_key, secret};
use crate::model::workflow::Tier;
use crate::model::{Failure, IoContext, Result};
use crate::ops::Context;
use crate::store::{Project, file};

/// What the state's remote says of a project.
pub(super) struct Source {
    url: String,
    main: Scope,
    /// The latest first.
    machines: Vec<(String, Machine)>,
}

impl Source {
    pub fn fetch(cx: &Context, url: String) -> Result<Self> {
        let dir = &cx.dirs.state;
        let scratch = fs::create_dir_all(dir).and_then(|()| tempfile::tempdir_in(dir)).cannot_at("write in", dir)?;
        let repository = StateRepository::at(scratch.path().into(), PROJECT_BRANCH);
        repository.create().and_then(|()| repository.set_url(Some(&url)))?;
        let commit = repository.fetch()?.ok_or_else(|| {
            let cause = format!("{} holds no project's state", secret::without_credentials(&url));
            Failure::not_found(cause, "run `pm state push` in the project, on the machine that has it")
        })?;
        let files = Contents::of(&repository, Some(&commit), Tier::Project, &Files::new())?.files;
        pull::check_is_readable(&files)?;
        let main = Scope { name: MAIN.into(), ..file::parse_toml(&files[MAIN_RECORD], MAIN_RECORD.as_ref())? };
        Ok(Self { url, main, machines: pull::machines_in(&files) })
    }

    /// `into` is the person's choice of a root, and `registered` the registry's.
    pub fn rebuild(
        &self,
        cx: &Context,
        name: &str,
        into: Option<PathBuf>,
        registered: Option<PathBuf>,
    ) -> Result<Project> {
        let latest = self.machines.first().map_or_default(|(_, machine)| machine.clone());
        let linked = latest.checkout.as_ref().filter(|_| into.is_none()).map(|checkout| cx.dirs.expand(checkout));
        let root = match (into, registered) {
            (Some(root), _) => std::path::absolute(&root).cannot_at("resolve", &root)?,
            (None, Some(root)) if Project::is_root(&root) => root,
            (None, _) if latest.is_home => cx.dirs.home_project(),
            (None, root) => Some(root.unwrap_or_else(|| cx.dirs.expand(&latest.root)))
                .filter(|root| is_harmless(cx, root))
                .ok_or_else(|| {
                    choose_another(name, "its root on the other machine is no place for pm to choose here")
                })?,
        };
        self.check_has_room(cx, name, &root)?;

        let (main, is_its) = (root.join(MAIN), |dir: &Path| self.is_checked_out_in(dir));
        if main.exists() && !is_its(&main) {
            return Err(choose_another(name, &format!("{} is not its repository", main.display())));
        }
        if !main.exists() {
            let is_usable = |dir: &PathBuf| is_harmless(cx, dir) && (is_its(dir) || !file::is_occupied(dir));
            let checkout = linked.filter(|dir| is_usable(dir) && !root.starts_with(dir)).unwrap_or(main.clone());
            // A link that leads nowhere.
            file::remove(&main)?;
            if !checkout.exists() {
                self.clone_into(cx, &latest, &checkout).inspect_err(|_| drop(fs::remove_dir(&root)))?;
            }
            if checkout != main {
                let link = || std::os::unix::fs::symlink(checkout.canonicalize()?, &main);
                fs::create_dir_all(&root).and_then(|()| link()).cannot_at("create", &main)?;
            }
        }
        let project = Project { name: name.into(), root: root.canonicalize().cannot_at("resolve", &root)? };
        let repository = Replica::of(cx, Some(project.clone())).repository;
        project.ignore_what_is_local().and_then(|()| repository.create())?;
        repository.set_url(Some(&self.url)).map(|()| project)
    }

    /// Only an empty directory will do, or what an earlier attempt or a lost checkout has left.
    fn check_has_room(&self, cx: &Context, name: &str, root: &Path) -> Result<()> {
        let project = Project { name: name.into(), root: root.into() };
        let is_its = Replica::of(cx, Some(project.clone())).remote()? == Some(secret::without_credentials(&self.url));
        let is_empty = file::names(root, "")?.iter().all(|name| name == MAIN)
            && file::names(&project.state(), "")?.is_empty()
            && !file::is_occupied(&root.join(".git"));
        if is_its || is_empty { Ok(()) } else { Err(choose_another(name, &format!("{} is not empty", root.display()))) }
    }

    fn is_checked_out_in(&self, dir: &Path) -> bool {
        let mut firsts = self.machines.iter().filter_map(|(_, machine)| machine.first.as_ref());
        dir.join(".git").is_dir() && firsts.any(|first| Git::at(dir).has_commit(first))
    }

    /// Beside its place first, so that no half of a clone is ever taken for the repository.
    fn clone_into(&self, cx: &Context, latest: &Machine, checkout: &Path) -> Result<()> {
        let parent = checkout.parent().unwrap_or(checkout);
        let scratch = || tempfile::Builder::new().prefix(".pm-restoring-").tempdir_in(parent);
        let scratch = fs::create_dir_all(parent).and_then(|()| scratch()).cannot_at("write in", parent)?;
        let (git, branch) = (Git::at(scratch.path().join(MAIN)), &self.main.branch);
        fs::create_dir(&git.dir).cannot_at("create", &git.dir)?;
        latest.code.as_ref().map_or_else(|| git.init(), |url| git.clone_without_files(url))?;
        let machines = || self.machines.iter().map(|(name, machine)| (name, machine));
        branches::fetch(&git, (branch, &self.url), machines()).into_iter().for_each(|failure| cx.warn(failure));
        git.check_out_afresh(branch, &furthest(&git, &self.main, machines().map(|(_, machine)| machine))?)?;
        git.remote_branch(branch)?.map_or(Ok(()), |(upstream, ..)| git.follow(branch, &upstream))?;
        fs::rename(&git.dir, checkout).cannot_at("create", checkout)
    }
}

/// The commit of the latest push, or one that builds on it, also if that was pushed by hand.
pub(super) fn furthest<'a>(git: &Git, scope: &Scope, machines: impl Iterator<Item = &'a Machine>) -> Result<String> {
    let mut machines: Vec<_> = machines.collect();
    machines.sort_by_key(|machine| std::cmp::Reverse(machine.at));
    let sent = machines.iter().filter_map(|machine| machine.branches.get(branch_key(scope)).cloned());
    let tips = sent.filter(|tip| git.has_commit(tip)).chain(git.remote_branch(&scope.branch)?.map(|(.., tip)| tip));
    tips.reduce(|best, other| if git.is_ancestor(&best, &other) == Ok(true) { other } else { best }).ok_or_else(|| {
        Failure::not_found(
            format!("the commits of `{}` are on no remote", scope.name),
            "run `pm state push` on the machine that has them, then `pm restore` here",
        )
    })
}

/// A remote names the path, and must not get files into a place from which programs or settings are read.
fn is_harmless(cx: &Context, path: &Path) -> bool {
    let is_plain = |part: Component| match part {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b".") && name != "bin",
        other => other == Component::RootDir,
    };
    let below = path.trim_prefix(&cx.dirs.home);
    path.is_absolute() && below.file_name().is_some() && below.components().all(is_plain)
}

fn choose_another(name: &str, why: &str) -> Failure {
    let hint = format!("choose its root: pm restore {} --into DIR", shell_words::quote(name));
    Failure::conflict(format!("cannot restore `{name}`: {why}"), hint)
}
