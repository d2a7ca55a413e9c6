//! The process in a `hook` or `run` window. It runs one script, and stays on screen if that fails.

use std::path::Path;
use std::process::Command;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::model::launch::Sideline;
use crate::model::{Failure, IoContext, Result};
use crate::ops::sideline::note_hook;
use crate::store::Project;
use crate::sys::{self, handoff};
use crate::tmux::{self, Tag, Tmux};

/// A hook that one of these ends may have left its worktree half set up.
const ENDINGS: [i32; 3] = [SIGHUP, SIGINT, SIGTERM];

pub fn run(socket: &Path) -> Result<()> {
    let (Sideline { project, root, scope, hook, window, script }, starter) =
        handoff::take(socket).cannot("collect the script")?;
    let pane = tmux::own_pane().ok_or_else(|| Failure::invalid("this needs a tmux pane", "use `pm feat run`"))?;
    let tmux = Tmux::of(&pane);
    tmux.claim(&pane.id, &Tag::agent(&root, &scope, &window))?;
    let project = Project { name: project, root };
    if let Some(hook) = hook.clone() {
        let (project, scope, mut signals) =
            (project.clone(), scope.clone(), Signals::new(ENDINGS).cannot("watch for signals")?);
        sys::detach(move || {
            let Some(signal) = signals.forever().next() else { return };
            let fault = format!("was cut short; run `pm feat hook {hook}`");
            let _ = project.check_is_here().and_then(|()| note_hook(&project, &scope, &hook, Some(fault)));
            let _ = emulate_default_handler(signal);
        });
    }
    drop(starter);

    let status = Command::new("sh").args(["-c", &script]).status().cannot("run sh")?;
    let Some(hook) = hook else { return Ok(()) };
    let fault =
        (!status.success()).then(|| format!("failed ({status}); see its hook window, then run `pm feat hook {hook}`"));
    note_hook(&project, &scope, &hook, fault)?;
    if status.success() { tmux.release(&pane.id) } else { Ok(()) }
}
