use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::model::machine::Machine;
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::ops::context::{InProject, WORKTREE_VARIABLE};
use crate::sys::{env, ssh};

/// A pm command, to be run in a process of its own.
#[derive(Serialize, Deserialize)]
pub struct Invocation {
    pub args: Vec<String>,
    /// The project and the scope in whose worktree to run it.
    pub place: Option<(String, String)>,
}

impl Invocation {
    pub fn of(args: Vec<String>) -> Self {
        Self { args, place: None }
    }

    /// For running it on this machine.
    pub fn command_here(&self, cx: &Context) -> Result<Command> {
        let worktree = |(project, scope): &(String, String)| {
            cx.project(&InProject::named(project)).map(|project| project.worktree(scope))
        };
        let dir = self.place.as_ref().map_or_else(|| Ok(cx.dirs.home.clone()), worktree)?;
        let mut pm = Command::new(env::own_program()?);
        pm.args(&self.args).env_remove(WORKTREE_VARIABLE).current_dir(dir);
        Ok(pm)
    }

    /// The ssh command that runs it on `machine`.
    pub fn command(&self, machine: &Machine, has_terminal: bool) -> Command {
        let packed = hex::encode(serde_json::json!(self).to_string());
        ssh::command(&machine.target, &[&machine.program, "remote", "--run", &packed], has_terminal)
    }

    /// What [`Self::command`] packed.
    pub fn unpack(packed: &str) -> Result<Self> {
        let invocation = hex::decode(packed).ok().and_then(|json| serde_json::from_slice(&json).ok());
        invocation
            .ok_or_else(|| Failure::invalid("those are not arguments from another pm", "update pm on both machines"))
    }
}
