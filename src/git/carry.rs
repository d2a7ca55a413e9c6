//! Carrying branches to another machine. Each machine has refs of its own on the remote, which are no
//! branches there, so that none can overwrite another's work.

use std::ffi::OsStr;
use std::path::Path;

use super::quiet::{FETCH, NO_HOOKS, PUSH};
use super::{Git, head_ref};
use crate::model::Result;

/// By this in its reflog, a later merge by hand is known to have brought work.
const PULLED: &str = "pull from another machine";

impl Git {
    /// The name and the URL of the remote that `branch` follows, else of `origin`.
    pub fn code_remote(&self, branch: &str) -> Result<Option<(String, String)>> {
        let name = self.remote_of(branch)?;
        Ok(self.ask(["config", &format!("remote.{name}.url")])?.map(|url| (name, url)))
    }

    /// Sets each of the machine's refs to its commit, or with none deletes it. `pre-push` has its say, as
    /// it may look for secrets or upload large files.
    pub fn send_branches(&self, remote: &str, machine: &str, tips: &[(&str, Option<&str>)]) -> Result<()> {
        let refspec = |&(key, tip): &(&str, Option<&str>)| format!("+{}:{}", tip.unwrap_or(""), carried(machine, key));
        let push = PUSH.into_iter().chain(["--atomic", "--", remote]).map(String::from);
        self.reach(push.chain(tips.iter().map(refspec))).map(drop)
    }

    pub fn fetch_branches(&self, remote: &str, machine: &str) -> Result<()> {
        let refspec = format!("+{0}:{0}", carried(machine, "*"));
        self.reach([&NO_HOOKS[..], &FETCH, &["--", remote, &refspec]].concat()).map(drop)
    }

    /// Brings the remote-tracking branches up to date.
    pub fn fetch_all(&self, remote: &str) -> Result<()> {
        self.reach([&NO_HOOKS[..], &["fetch", "--quiet", "--no-write-fetch-head", "--", remote]].concat()).map(drop)
    }

    /// Clones into this directory, which is empty.
    pub fn clone_without_files(&self, url: &str) -> Result<()> {
        let clone = ["clone", "--quiet", "--no-checkout", "--origin", "origin", "--", url, "."];
        self.reach([&NO_HOOKS[..], &clone].concat()).map(drop)
    }

    /// For a repository with no files yet. Here and below no hook runs, since one may have come with the code.
    pub fn check_out_afresh(&self, branch: &str, commit: &str) -> Result<()> {
        self.run([&NO_HOOKS[..], &["checkout", "--quiet", "--force", "-B", branch, commit, "--"]].concat()).map(drop)
    }

    pub fn add_worktree_without_hooks(&self, path: &Path, branch: &str) -> Result<()> {
        let add = NO_HOOKS.into_iter().chain(["worktree", "add", "--quiet", "--lock", "--reason", "pm", "--"]);
        self.run(add.map(OsStr::new).chain([path.as_ref(), branch.as_ref()])).map(drop)
    }

    /// Follows another machine, whose commits have been through the hooks there.
    pub fn catch_up(&self, commit: &str) -> Result<()> {
        self.fast_forward_with(&NO_HOOKS, &["--no-verify-signatures", commit], PULLED)
    }

    pub fn set_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.run(["update-ref", "--create-reflog", "-m", PULLED, &head_ref(branch), commit]).map(drop)
    }

    pub fn first_commit(&self, tip: &str) -> Result<Option<String>> {
        Ok(self.run(["rev-list", "--first-parent", "--max-parents=0", tip, "--"])?.lines().last().map(Into::into))
    }
}

fn carried(machine: &str, key: &str) -> String {
    format!("refs/pm/sync/{machine}/{key}")
}
