use super::Action;
use crate::ops::session;
use crate::tui::app::App;
use crate::tui::attach::{self, Destination};

pub const ACTIONS: &[Action] = &[ATTACH];

pub const ATTACH: Action =
    Action::new("attach", "Go to the agent's pane", &["enter"], run).chip("attach").on_row(super::has_target);

fn run(app: &mut App) {
    let Some(target) = app.target() else { return };
    let (place, agent, key) = (target.place(), target.agent.map(|agent| agent.name.clone()), app.look.tmux_key.clone());
    app.jobs.start(
        "Attaching",
        move |cx| {
            let (project, scope) = cx.scope(&place)?;
            Destination::prepare(cx, session::entrance(cx, &project, &scope.name, agent.as_deref())?, &key)
        },
        |app, destination| match destination {
            Ok(destination) => app.errand = Some(Box::new(move |app, screen| attach::visit(app, screen, &destination))),
            Err(failure) => app.fail(failure),
        },
    );
}
