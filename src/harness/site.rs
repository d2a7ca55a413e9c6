//! Where an agent is being started, and what every adapter does there.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::guidance;
use crate::model::Result;
use crate::model::agent::Pane;
use crate::model::launch::Launch;
use crate::store::{file, skills};

/// Names the socket on which an agent's hooks reach its runner.
pub const RUNNER_VARIABLE: &str = "PM_RUNNER";

/// Lets an adapter's threads send it an [`super::Input::Own`].
pub type Post = Arc<dyn Fn(serde_json::Value) + Send + Sync>;

pub struct Site<'a> {
    pub launch: &'a Launch,
    pub pane: &'a Pane,
    /// The adapter's own directory for this agent.
    pub dir: PathBuf,
    /// The runner's socket.
    pub socket: &'a Path,
    /// The directory through which pm commands leave a sandbox, for a harness that has one.
    pub hatch: Option<&'a Path>,
    pub post: Post,
}

impl Site<'_> {
    /// Names [`Self::hatch`].
    pub const HATCH_VARIABLE: &'static str = "PM_HATCH";

    /// The harness's program, in the worktree and able to reach the runner.
    pub fn command(&self) -> Command {
        let mut command = Command::new(super::program(self.launch));
        command.current_dir(&self.launch.worktree).env(RUNNER_VARIABLE, self.socket);
        command.envs(self.hatch.map(|dir| (Self::HATCH_VARIABLE, dir)));
        command
    }

    /// `pm hook` with `args`, for a shell.
    pub fn hook_command(&self, args: &[&str]) -> String {
        guidance::command(&self.launch.pm, &[&["hook"], args].concat())
    }

    /// `pm guide`, for a shell.
    pub fn guide_command(&self) -> String {
        guidance::command(&self.launch.pm, &["guide", &self.launch.harness])
    }

    /// Replaces the directory `name` with `files`, whose paths are below it.
    pub fn lay_out(&self, name: &str, files: impl IntoIterator<Item = (PathBuf, String)>) -> Result<PathBuf> {
        let dir = self.dir.join(name);
        file::remove_tree(&dir)?;
        files.into_iter().try_for_each(|(place, text)| file::write_derived(&dir.join(place), &text)).map(|()| dir)
    }

    pub fn write_instructions(&self) -> Result<PathBuf> {
        let path = self.dir.join("instructions.md");
        file::write(&path, &self.launch.instructions).map(|()| path)
    }

    /// Fills `dir` with a folder for each of the launch's skills.
    pub fn lay_out_skills<'d>(&self, dir: &'d Path) -> Result<&'d Path> {
        skills::lay_out(&self.launch.skills, dir).map(|()| dir)
    }
}
