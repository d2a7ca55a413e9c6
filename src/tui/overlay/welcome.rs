//! The first screen in a repository that is not yet a project.

use super::confirm::Confirm;
use crate::ops::Operation;
use crate::ops::project::{Proposal, Register};
use crate::tui::actions::NEW;
use crate::tui::app::App;
use crate::tui::list::Row;

pub fn offer(app: &mut App) {
    let register = Register { path: ".".into(), name: None, move_inside: false, no_main: false };
    if app.options.banner.is_some() || crate::git::main_checkout(&register.path).is_none() {
        return;
    }
    let Proposal { project, checkout, main_branch } = match register.propose(&app.cx) {
        Ok(proposal) => proposal,
        Err(failure) => return app.fail(failure.context("`pm register` cannot take this repository as it is")),
    };
    let short = |path| app.cx.dirs.abbreviate(path).display().to_string();
    let (name, registry) = (project.name.clone(), app.cx.registry().dir());
    let plan = [
        format!(
            "{} stays where it is, and no file in it changes. Its main branch is {main_branch}.\n",
            short(&checkout)
        ),
        "pm will create:".into(),
        format!("• {}, for its own state and each feature's worktree", short(&project.root)),
        format!("• an entry in {}", short(&registry)),
        format!("• the tmux session {name}/main, with an agent that dispatches features for you"),
    ];
    let confirm = Confirm::new(format!("Make {name} a pm project?"), plan.join("\n"), move |app| {
        let next = format!("Press {} to dispatch a feature, or tell main what you want.", app.keys.first(&NEW));
        app.list.select_when_it_appears(Row::of_scope(&name, crate::model::scope::MAIN));
        app.jobs.start(format!("Setting up {name}"), |cx| register.run(cx).map(|_| next), App::report);
    });
    app.open(confirm.otherwise(|app| app.is_leaving = app.snapshot.projects.is_empty()));
}
