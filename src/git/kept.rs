//! Commits that are kept from garbage collection, under refs that no branch listing shows.

use std::path::Path;

use super::Git;
use crate::model::Result;
use crate::sys::process;

impl Git {
    pub fn keep(&self, name: &str, commit: &str) -> Result<()> {
        self.keep_and_detach([(name.into(), commit)], None)
    }

    /// Keeps each commit under its name. The same transaction detaches the worktree that has `git_dir`,
    /// touching neither its index nor any file.
    pub fn keep_and_detach<'a>(
        &self,
        commits: impl IntoIterator<Item = (String, &'a str)>,
        git_dir: Option<&Path>,
    ) -> Result<()> {
        let keep = commits.into_iter().map(|(name, commit)| format!("update {} {commit}", kept_ref(&name)));
        // With a reftable, git would pass over an update of `worktrees/NAME/HEAD` without a word.
        let orders = keep.chain(git_dir.map(|_| "update HEAD HEAD".into()));
        self.update_refs(git_dir, &Vec::from_iter(orders).join("\n"))
    }

    /// Lets go of what is kept under `name`, or below it.
    pub fn release(&self, name: &str) -> Result<()> {
        self.update_refs(None, &self.run(["for-each-ref", "--format=delete %(refname)", &kept_ref(name)])?)
    }

    fn update_refs(&self, git_dir: Option<&Path>, orders: &str) -> Result<()> {
        if orders.is_empty() {
            return Ok(());
        }
        let mut command = self.command(["update-ref", "--no-deref", "--stdin"]);
        command.envs(git_dir.map(|dir| ("GIT_DIR", dir)));
        // Its input is taken and it prints nothing, so the lock goes along as its output.
        command.stdout(self.lock_as_stream());
        self.checked(process::output_given(&mut command, &format!("{orders}\n"))).map(drop)
    }
}

fn kept_ref(name: &str) -> String {
    format!("refs/pm/{name}")
}
