//! Working in a scope's worktree oneself.

use super::Action;
use crate::model::IoContext;
use crate::ops::{Operation, feat};
use crate::sys::interactive;
use crate::tui::app::App;

pub const ACTIONS: &[Action] = &[
    Action::new("editor", "Open the worktree in $VISUAL or $EDITOR", &["e"], editor).on_row(has_worktree),
    Action::new("shell", "A shell in the worktree; exit comes back", &["t"], shell).on_row(has_worktree),
    Action::new("run", "Run the app in the scope's own window and ports", &["R"], run).on_row(has_worktree),
];

fn has_worktree(app: &App) -> Result<(), String> {
    super::target(app)?.worktree().is_dir().ok_or_else(|| "Its worktree is gone.".into())
}

fn editor(app: &mut App) {
    let Some(dir) = app.target().map(|target| target.worktree()) else { return };
    app.lend(move || interactive::edit(&dir).cannot_at("edit", &dir));
}

fn shell(app: &mut App) {
    let Some(dir) = app.target().map(|target| target.worktree()) else { return };
    app.lend(move || interactive::shell(&dir).map(drop).cannot("start your shell"));
}

fn run(app: &mut App) {
    let Some(run) = app.target().map(|target| feat::Run { feature: target.feature() }) else { return };
    app.perform("Starting the app", |cx| {
        run.run(cx)
            .map(|running| format!("It runs in the run window of {}, with PM_PORT={}.", running.scope, running.port))
    });
}
