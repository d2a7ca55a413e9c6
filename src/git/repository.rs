//! Making repositories, and asking about their branches.

use std::path::Path;

use super::quiet::NO_HOOKS;
use super::refs::loose_tip;
use super::{Git, head_ref};
use crate::model::{Failure, Result};

impl Git {
    pub fn init(&self) -> Result<()> {
        let configured = self.ask(["config", "init.defaultBranch"])?;
        let init = ["init", "--quiet", "--initial-branch", configured.as_deref().unwrap_or("main")];
        self.run(NO_HOOKS.into_iter().chain(init)).map(drop)
    }

    /// Gives a new repository the commit that features need to branch from.
    pub fn commit_nothing(&self, message: &str) -> Result<()> {
        self.commit_nothing_with(&[], message)
    }

    /// The same for a repository of pm's own, where the person's hooks and signing have no business.
    pub fn commit_nothing_plainly(&self, message: &str) -> Result<()> {
        self.commit_nothing_with(&[NO_HOOKS, ["-c", "commit.gpgSign=false"]].concat(), message)
    }

    fn commit_nothing_with(&self, settings: &[&str], message: &str) -> Result<()> {
        let identity: &[&str] = match self.run(["var", "GIT_COMMITTER_IDENT"]) {
            Ok(_) => &[],
            Err(_) => &["-c", "user.name=pm", "-c", "user.email=pm@localhost"],
        };
        self.run([settings, identity, &["commit", "--quiet", "--allow-empty", "--message", message]].concat()).map(drop)
    }

    pub fn clone_into(&self, url: &str, target: &Path) -> Result<()> {
        self.run(["clone".as_ref(), "--quiet".as_ref(), "--".as_ref(), url.as_ref(), target.as_os_str()]).map(drop)
    }

    /// The branch that `origin/HEAD` names if it exists here, else the one checked out.
    pub fn default_branch(&self) -> Result<Option<String>> {
        let remote = self.ask(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
        if let Some(branch) = remote.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"))
            && self.tip(branch)?.is_some()
        {
            return Ok(Some(branch.into()));
        }
        let head = self.ask(["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(head.and_then(|name| name.strip_prefix("refs/heads/").map(Into::into)))
    }

    /// The commit that a branch is at, or none if there is no such branch.
    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        match loose_tip(&self.common_dir(), branch) {
            None => Ok(self.tips(&[branch])?.pop().flatten()),
            found => Ok(found),
        }
    }

    /// Like [`Self::tip`], for several branches at one moment.
    pub fn tips(&self, branches: &[&str]) -> Result<Vec<Option<String>>> {
        let names: Vec<_> = branches.iter().map(|branch| head_ref(branch)).collect();
        let listing = ["for-each-ref", "--format=%(refname) %(objectname)"];
        let found = self.run(listing.into_iter().chain(names.iter().map(String::as_str)))?;
        let tip = |name: &String| found.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        Ok(names.iter().map(|name| tip(name).map(Into::into)).collect())
    }

    pub fn last_commit_time(&self) -> Result<Option<jiff::Timestamp>> {
        Ok(self.run(["log", "-1", "--no-show-signature", "--format=%cI"])?.parse().ok())
    }

    pub fn check_branch_name(branch: &str) -> Result<()> {
        if git2::Reference::is_valid_name(&head_ref(branch)) && branch != "HEAD" {
            return Ok(());
        }
        Err(Failure::invalid(format!("git does not allow a branch named `{branch}`"), "choose another name"))
    }

    pub fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.run(["branch", "--quiet", "--no-track", "--", branch, commit]).map(drop)
    }

    pub fn rename_branch(&self, from: &str, to: &str) -> Result<()> {
        self.run(["branch", "--move", "--", from, to]).map(drop)
    }

    /// Moves a branch that is still at `from`, touching no checkout.
    pub fn move_branch(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        self.run(["update-ref", "-m", "pm", &head_ref(branch), to, from]).map(drop)
    }

    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        self.run(["branch", "--quiet", "-D", "--", branch]).map(drop)
    }

    /// The branches, remote branches and tags that have `commit`, by their full names.
    pub fn holders_of(&self, commit: &str) -> Result<Vec<String>> {
        let listing =
            ["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes", "refs/tags"];
        Ok(self.run(listing)?.lines().map(Into::into).collect())
    }

    /// The subjects of the commits that `tip` has and `base` lacks, oldest first.
    pub fn subjects(&self, base: &str, tip: &str) -> Result<Vec<String>> {
        self.subjects_besides(&[base], tip)
    }

    pub fn subjects_besides(&self, others: &[&str], tip: &str) -> Result<Vec<String>> {
        Ok(self.log_besides("--format=%s", others, tip)?.lines().map(Into::into).collect())
    }

    /// Like [`Self::subjects_besides`], with their whole messages.
    pub fn messages_besides(&self, others: &[&str], tip: &str) -> Result<String> {
        self.log_besides("--format=%B", others, tip)
    }

    fn log_besides(&self, format: &str, others: &[&str], tip: &str) -> Result<String> {
        let log = ["log", "--no-show-signature", "--encoding=UTF-8", "--no-merges", "--reverse", format, tip, "--not"];
        self.run([&log, others, &["--"]].concat())
    }

    pub fn subject_of(&self, commit: &str) -> Result<String> {
        self.run(["log", "-1", "--no-show-signature", "--format=%s", commit, "--"])
    }

    /// Whether a branch such as `a` or `a/b/c` keeps `a/b` from being made.
    pub fn blocks_branch(&self, branch: &str) -> Result<bool> {
        let top = head_ref(branch.split('/').next().unwrap_or(branch));
        let wanted = Path::new(branch);
        let related = self.run(["for-each-ref", "--format=%(refname:lstrip=2)", &top])?;
        Ok(related
            .lines()
            .map(Path::new)
            .any(|other| other != wanted && (other.starts_with(wanted) || wanted.starts_with(other))))
    }

    /// Such as `2 files changed, 5 insertions(+)`.
    pub fn size_of_change(&self, base: &str, tip: &str) -> Result<String> {
        Ok(self.run(["diff", "--shortstat", &format!("{base}...{tip}"), "--"])?.trim().into())
    }
}
