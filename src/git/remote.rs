//! Fetching and pushing.

use super::{Git, head_ref};
use crate::model::{Failure, Result};

const DEFAULT_REMOTE: &str = "origin";

impl Git {
    /// The remote that `branch` follows, else `origin`.
    pub fn remote_of(&self, branch: &str) -> Result<String> {
        let remote = self.ask(["config", &format!("branch.{branch}.remote")])?;
        Ok(remote.filter(|remote| remote != ".").unwrap_or_else(|| DEFAULT_REMOTE.into()))
    }

    /// The remote that git is told to push `branch` to, whatever that follows.
    pub fn push_remote_of(&self, branch: &str) -> Result<Option<String>> {
        let own = self.ask(["config", &format!("branch.{branch}.pushRemote")])?;
        own.map_or_else(|| self.ask(["config", "remote.pushDefault"]), |own| Ok(Some(own)))
    }

    /// Whether a remote's `branch` had `commit` when git last heard of it.
    pub fn is_on_remote(&self, commit: &str, branch: &str) -> Result<bool> {
        let is_it = |name: &String| name.starts_with("refs/remotes/") && name.ends_with(&format!("/{branch}"));
        Ok(self.holders_of(commit)?.iter().any(is_it))
    }

    /// Fetches what `branch` follows, else its namesake, and returns the commit.
    pub fn fetch_upstream(&self, branch: &str) -> Result<String> {
        let theirs = self.ask(["config", &format!("branch.{branch}.merge")])?.unwrap_or_else(|| head_ref(branch));
        self.fetch(&self.remote_of(branch)?, &theirs)
    }

    /// Fetches one ref and returns its commit. FETCH_HEAD is left alone, as a person may be using it.
    pub fn fetch(&self, remote: &str, reference: &str) -> Result<String> {
        const FETCHED: &str = "refs/pm/fetched";
        self.run([
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--",
            remote,
            &format!("+{reference}:{FETCHED}"),
        ])?;
        self.run(["rev-parse", FETCHED])
    }

    /// The names of the branches here and on remotes, each with its latest subject, the most recently changed first.
    pub fn branches_by_age(&self) -> Result<Vec<(String, String)>> {
        let format = "--format=%(if)%(symref)%(then)%(else)%(refname) %(subject)%(end)";
        let listing = self.run(["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"])?;
        let branch = |line: &str| {
            let (full, subject) = line.split_once(' ')?;
            let name = full.strip_prefix("refs/heads/").or_else(|| full.splitn(4, '/').nth(3))?;
            Some((name.to_owned(), subject.to_owned()))
        };
        let mut seen = std::collections::HashSet::new();
        Ok(listing.lines().filter_map(branch).filter(|(name, _)| seen.insert(name.clone())).collect())
    }

    /// The remote-tracking branch that `name` is, as `origin/login` or just `login`, with its local name and commit.
    pub fn remote_branch(&self, name: &str) -> Result<Option<(String, String, String)>> {
        let listing = self.run(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/remotes"])?;
        let mut known: Vec<_> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
        known.sort_by_key(|(full, _)| !full.starts_with(DEFAULT_REMOTE));
        Ok(known.into_iter().find_map(|(full, commit)| {
            let (_, local) = full.split_once('/')?;
            (full == name || local == name).then(|| (full.into(), local.into(), commit.into()))
        }))
    }

    pub fn follow(&self, branch: &str, upstream: &str) -> Result<()> {
        self.run(["branch", "--quiet", &format!("--set-upstream-to={upstream}"), "--", branch]).map(drop)
    }

    pub fn push(&self, remote: &str, branch: &str) -> Result<()> {
        let pushed =
            self.run(["push", "--quiet", "--set-upstream", "--", remote, &format!("{0}:{0}", head_ref(branch))]);
        pushed.map(drop).map_err(|failure| match failure.cause.contains("! [rejected]") {
            true => Failure::conflict(
                format!("`{branch}` on {remote} has commits that it lacks here"),
                format!("pull them; or if they are obsolete, run `git push --force-with-lease {remote} {branch}`"),
            ),
            false => failure,
        })
    }
}
