//! The checks that keep a merge or a delete from losing work.

use crate::git::{Git, Worktree};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::store::{Project, file};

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
    pub fn of(project: &Project, scope: &'a Scope) -> Result<Self> {
        let (main, own) = (Git::at(project.worktree(MAIN)), Git::at(project.worktree(&scope.name)));
        let (worktrees, base) = (main.worktrees()?, scope.base.as_deref().unwrap_or_default());
        let head_of = |branch: &str| checkout_of(&worktrees, branch).and_then(|worktree| worktree.head.clone());
        let tip_of = |branch| head_of(branch).map_or_else(|| main.tip(branch), |head| Ok(Some(head)));
        Ok(Self { tip: tip_of(&scope.branch)?, base_tip: tip_of(base)?, scope, main, own, worktrees, base })
    }

    /// git's entry for the feature's worktree, whether or not its directory is still there.
    pub fn registered(&self) -> Option<&Worktree> {
        self.worktrees.iter().skip(1).find(|worktree| worktree.path == self.own.dir)
    }

    pub fn has_worktree(&self) -> bool {
        self.registered().is_some() && self.own.dir.join(".git").is_file()
    }

    pub fn checkout_of(&self, branch: &str) -> Option<&Worktree> {
        checkout_of(&self.worktrees, branch)
    }

    /// Refuses while the worktree holds anything that its branch does not.
    pub fn check_committed(&self) -> Result<()> {
        let Scope { name, branch, .. } = self.scope;
        if !file::is_occupied(&self.own.dir) {
            return Ok(());
        }
        if !self.has_worktree() {
            return Err(Failure::conflict(
                format!("{} is no longer a worktree of this repository", self.own.dir.display()),
                "move that directory away, then retry",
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
        match &self.own.uncommitted()?[..] {
            [] => Ok(()),
            paths => Err(Failure::conflict(
                format!("`{name}` has uncommitted changes: {}", text::some_of(paths)),
                "commit or remove them, then retry",
            )),
        }
    }

    /// Refuses unless the base, or failing that the main branch, has all of the branch's work.
    pub fn check_landed(&self, project: &Project) -> Result<()> {
        let Some(tip) = &self.tip else { return Ok(()) };
        let holds = |base_tip: Option<String>| base_tip.map_or(Ok(false), |base_tip| self.main.holds(&base_tip, tip));
        if holds(self.base_tip.clone())? || holds(self.main.tip(&project.scopes().get(MAIN)?.branch)?)? {
            return Ok(());
        }
        Err(Failure::conflict(
            format!("`{}` has commits that are not in `{}`", self.scope.name, self.base),
            format!("merge them with `pm feat merge {}`", self.scope.name),
        ))
    }
}

fn checkout_of<'a>(worktrees: &'a [Worktree], branch: &str) -> Option<&'a Worktree> {
    worktrees.iter().find(|worktree| worktree.branch.as_deref() == Some(branch))
}
