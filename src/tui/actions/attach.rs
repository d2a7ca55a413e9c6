use super::Action;
use crate::ops::session;
use crate::tui::app::App;
use crate::tui::attach::Destination;

pub const ATTACH: Action = Action::on_row("attach", "Go to the agent's pane", |app| super::target(app).map(drop), run);

fn run(app: &mut App) {
    let Some(target) = app.target() else { return };
    let (place, agent, key) = (target.place(), target.agent.map(|agent| agent.name.clone()), app.tmux_key.clone());
    app.jobs.start(
        "Attaching",
        move |cx| {
            let (project, scope) = cx.scope(&place)?;
            Destination::prepare(cx, session::entrance(cx, &project, &scope.name, agent.as_deref())?, &key)
        },
        |app, destination| match destination {
            Ok(destination) => app.attach_to = Some(destination),
            Err(failure) => app.fail(failure),
        },
    );
}
