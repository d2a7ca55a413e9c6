//! The checks that keep a merge or a delete from losing work.

use crate::git::{Git, Worktree, checkout_of, nested_in};
use crate::model::pull_request::PullRequest;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::ops::hold::Hold;
use crate::store::{Project, file};
use crate::sys::both;

/// What git says of a feature at one moment.
pub struct Standing<'a> {
    scope: &'a Scope,
    pub main: Git,
    pub own: Git,
    pub worktrees: Vec<Worktree>,
    pub tip: Option<String>,
    pub base: &'a str,
    pub base_tip: Option<String>,
}

impl<'a> Standing<'a> {
    pub fn of(hold: &Hold<'a>, scope: &'a Scope) -> Result<Self> {
        Self::with(hold.git(MAIN), hold.git(&scope.name), scope)
    }

    /// Refuses while the worktree holds anything that its branch does not.
    pub fn committed(hold: &Hold<'a>, scope: &'a Scope) -> Result<Self> {
        Self::committed_in(hold.project, hold.git(MAIN), scope)
    }

    /// Like [`Self::committed`], for a look that holds no lock and so may be out of date at once.
    pub fn seems_committed(project: &Project, scope: &'a Scope) -> Result<Self> {
        Self::committed_in(project, Git::at(project.worktree(MAIN)), scope)
    }

    fn committed_in(project: &Project, main: Git, scope: &'a Scope) -> Result<Self> {
        let own = main.beside(project.worktree(&scope.name));
        let (standing, changes) = both(|| Self::with(main, own.clone(), scope), || own.uncommitted());
        let standing = standing?;
        standing.judge_changes(project, changes).map(|()| standing)
    }

    pub fn check_committed(&self, project: &Project) -> Result<()> {
        self.judge_changes(project, self.own.uncommitted())
    }

    /// For what works in its worktree, and leaves any worktrees inside that alone.
    pub fn check_can_be_changed(&self) -> Result<()> {
        self.check_on_its_branch()?;
        self.check_none(&self.own.uncommitted()?)
    }

    /// A worktree inside its own goes wherever that goes, also if git is told to ignore the place.
    fn with_nested(&self, mut changes: Vec<String>) -> Result<Vec<String>> {
        for place in nested_in(&self.own.dir, &self.worktrees) {
            let inner = self.own.beside(self.own.dir.join(&place));
            if inner.dir.join(".git").is_file() {
                changes.extend(inner.uncommitted()?.iter().map(|path| place.join(path).display().to_string()));
            }
        }
        Ok(changes)
    }

    fn judge_changes(&self, project: &Project, changes: Result<Vec<String>>) -> Result<()> {
        if !file::is_occupied(&self.own.dir) {
            return project.check_is_not_elsewhere(self.scope);
        }
        self.check_on_its_branch()?;
        self.check_none(&self.with_nested(changes?)?)
    }

    fn check_none(&self, changes: &[String]) -> Result<()> {
        match changes {
            [] => Ok(()),
            paths => Err(Failure::conflict(
                format!("`{}` has uncommitted changes: {}", self.scope.name, text::some_of(paths)),
                "commit or remove them, then retry",
            )),
        }
    }

    fn with(main: Git, own: Git, scope: &'a Scope) -> Result<Self> {
        let (worktrees, base) = (main.worktrees()?, scope.base.as_deref().unwrap_or_default());
        let head_of = |branch: &str| checkout_of(&worktrees, branch).and_then(|worktree| worktree.head.clone());
        let tip_of = |branch| head_of(branch).map_or_else(|| main.tip(branch), |head| Ok(Some(head)));
        Ok(Self { tip: tip_of(&scope.branch)?, base_tip: tip_of(base)?, scope, main, own, worktrees, base })
    }

    /// git's entry for the feature's worktree, whether or not its directory is still there.
    pub fn registered(&self) -> Option<&Worktree> {
        self.worktrees.iter().skip(1).find(|worktree| worktree.path == self.own.dir)
    }

    /// Its own and its base's.
    pub fn tips(&self) -> Result<(String, String)> {
        let tip = self.tip.clone().ok_or_else(|| lost_branch(self.scope))?;
        Ok((tip, self.base_tip.clone().ok_or_else(|| lost_base(self.scope))?))
    }

    pub fn has_worktree(&self) -> bool {
        self.registered().is_some() && self.own.dir.join(".git").is_file()
    }

    pub fn checkout_of(&self, branch: &str) -> Option<&Worktree> {
        checkout_of(&self.worktrees, branch)
    }

    pub fn check_on_its_branch(&self) -> Result<()> {
        let Scope { name, branch, .. } = self.scope;
        if !self.has_worktree() {
            return Err(Failure::conflict(
                format!("{} is no longer a worktree of this repository", self.own.dir.display()),
                "move away whatever is there, and run `pm doctor --fix`",
            ));
        }
        if let Some(operation) = self.own.unfinished() {
            return Err(Failure::conflict(
                format!("`{name}` is in the middle of a {operation}"),
                "finish or abort it, then retry",
            ));
        }
        if self.registered().is_some_and(|worktree| worktree.branch.as_ref() != Some(branch)) {
            return Err(Failure::conflict(
                format!("the worktree of `{name}` is not on its branch `{branch}`"),
                "bring what was done there onto that branch and switch back to it, then retry",
            ));
        }
        Ok(())
    }

    /// Refuses unless all of the branch's work is somewhere else: in its base, in main, or on GitHub.
    pub fn check_landed(&self, project: &Project) -> Result<()> {
        let Scope { name, start, pr, .. } = self.scope;
        // Without its base, even what it started with may be nowhere else.
        let has_work = |tip: &&String| Some(*tip) != start.as_ref() || self.base_tip.is_none();
        let Some(tip) = self.tip.as_ref().filter(has_work) else { return Ok(()) };
        let holds = |base_tip: Option<String>| base_tip.map_or(Ok(false), |base_tip| self.main.holds(&base_tip, tip));
        let main_branch = project.scopes().get(MAIN)?.branch;
        let is_in = |pr: &PullRequest| {
            // A commit that was added on GitHub is not here, and the branch may be gone there.
            if !self.main.has_commit(&pr.head) {
                let _ = self.main.remote_of(&main_branch).and_then(|remote| self.main.fetch(&remote, &pr.reference()));
            }
            self.main.is_ancestor(tip, &pr.head) == Ok(true)
        };
        if holds(self.base_tip.clone())?
            || holds(self.main.tip(&main_branch)?)?
            || pr.as_ref().is_some_and(|pr| pr.ending().is_some() && is_in(pr))
        {
            return Ok(());
        }
        if self.base_tip.is_none() {
            return Err(lost_base(self.scope));
        }
        Err(Failure::conflict(
            format!("`{name}` has commits that are not in `{}`", self.base),
            format!("merge them with `pm feat merge {name}`"),
        ))
    }
}

/// The tips of a feature and of its base, for work that holds no lock.
pub fn tips(git: &Git, scope: &Scope) -> Result<(String, String)> {
    let mut tips = git.tips(&[&scope.branch, scope.base.as_deref().unwrap_or_default()])?.into_iter();
    let tip = tips.next().flatten().ok_or_else(|| lost_branch(scope))?;
    Ok((tip, tips.next().flatten().ok_or_else(|| lost_base(scope))?))
}

/// Refuses to land less than the reviewers have seen, as when a stacked pull request was merged into this one.
pub fn check_has_its_pull_request(git: &Git, Scope { name, branch, pr, .. }: &Scope) -> Result<()> {
    match pr.as_ref().filter(|pr| pr.ending().is_none()) {
        Some(pr) if !git.has_had(branch, &pr.head)? => Err(Failure::conflict(
            format!("PR #{} had commits at the last sync that `{name}` lacks", pr.number),
            format!("pull them in its worktree, or leave them out with `pm feat merge {name} --force`"),
        )),
        _ => Ok(()),
    }
}

fn lost_branch(Scope { name, branch, .. }: &Scope) -> Failure {
    Failure::not_found(format!("the branch `{branch}` is gone"), format!("run `pm feat delete {name}`"))
}

pub fn lost_base(Scope { name, base, start, .. }: &Scope) -> Failure {
    let drop_parent = start.as_ref().map(|start| {
        format!(", after `git rebase --onto BRANCH {}` to leave its base's commits out", text::short_id(start))
    });
    Failure::conflict(
        format!("`{}`, the base of `{name}`, is gone", base.as_deref().unwrap_or_default()),
        format!("run `pm feat base BRANCH --scope {name}`{}", drop_parent.unwrap_or_default()),
    )
}

/// Refuses unless a checkout's branch can move to `tree` without costing the person anything there.
pub fn check_can_take(checkout: &Git, tree: &str) -> Result<()> {
    let place = checkout.dir.display();
    if let Some(operation) = checkout.unfinished() {
        return Err(Failure::conflict(
            format!("{place} is in the middle of a {operation}"),
            "finish or abort it, then retry",
        ));
    }
    let (staged, in_the_way) = both(|| checkout.staged(), || checkout.in_the_way_of("HEAD", tree));
    match (&staged?[..], &in_the_way?[..]) {
        ([], []) => Ok(()),
        ([], files) => Err(Failure::conflict(
            format!("that would overwrite files in {place} that git does not track: {}", text::some_of(files)),
            "move them away, or take them out of the feature, then retry",
        )),
        (files, _) => Err(Failure::conflict(
            format!("{place} has staged changes: {}", text::some_of(files)),
            "commit or unstage them, then retry",
        )),
    }
}
