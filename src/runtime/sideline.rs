//! The process in a `hook` or `run` window. It runs one script, and stays on screen if that fails.

use std::path::Path;
use std::process::Command;

use crate::model::launch::Sideline;
use crate::model::{Failure, IoContext, Result};
use crate::ops::sideline::note_hook;
use crate::store::Project;
use crate::sys::handoff;
use crate::tmux::{self, Tag, Tmux};

pub fn run(socket: &Path) -> Result<()> {
    let (Sideline { project, root, scope, hook, window, script }, starter) =
        handoff::take(socket).cannot("collect the script")?;
    let pane = tmux::own_pane().ok_or_else(|| Failure::invalid("this needs a tmux pane", "use `pm feat run`"))?;
    let tmux = Tmux::of(&pane);
    tmux.claim(&pane.id, &Tag::agent(&root, &scope, &window))?;
    drop(starter);

    let status = Command::new("sh").args(["-c", &script]).status().cannot("run sh")?;
    let Some(hook) = hook else { return Ok(()) };
    let fault =
        (!status.success()).then(|| format!("failed ({status}); see its hook window, then run `pm feat hook {hook}`"));
    note_hook(&Project { name: project, root }, &scope, &hook, fault)?;
    if status.success() { tmux.release(&pane.id) } else { Ok(()) }
}
