//! Running a sandboxed agent's pm commands for it, outside the sandbox.
//!
//! The sandbox thus needs no access to pm's state, and what comes out of it runs as this agent and
//! only if it is on the list of what the agent may do unasked.

use std::path::PathBuf;
use std::process::Command;

use super::Runner;
use super::events::{Event, Sources};
use crate::model::request::{Printed, Relayed};
use crate::model::{IoContext, Result};
use crate::store::agent::AgentFiles;
use crate::sys::{detach, hatch};

pub fn open(files: &AgentFiles, sources: &Sources) -> Result<PathBuf> {
    let (dir, send) = (files.launch_dir().join("hatch"), sources.sender());
    hatch::open(&dir, move |command, caller| send(Event::Relayed(command, caller))).cannot_at("open", &dir)?;
    Ok(dir)
}

impl Runner {
    pub(super) fn relay(&mut self, Relayed { args, stdin, dir }: Relayed, caller: hatch::Caller) {
        let (answer, answers) = std::sync::mpsc::channel();
        detach(move || {
            let refusal =
                "error: pm does not run that for a sandbox\n  hint: ask for leave to run it outside the sandbox\n";
            let _ = caller.answer(&answers.recv().unwrap_or(Printed {
                stderr: refusal.into(),
                code: 1,
                ..Printed::default()
            }));
        });
        if self.launch.allows(&args) {
            let done = move |stdout, stderr, code| drop(answer.send(Printed { stdout, stderr, code }));
            let dir = dir.filter(|dir| dir.is_dir()).unwrap_or_else(|| self.launch.worktree.clone());
            let _ = self.family.run_beside(Command::new(&self.launch.pm).args(args).current_dir(dir), stdin, done);
        }
    }
}
