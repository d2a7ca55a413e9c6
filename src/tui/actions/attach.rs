use super::Action;
use crate::tui::app::App;
use crate::tui::attach::{self, Destination};

pub const ACTIONS: &[Action] = &[ATTACH];

pub const ATTACH: Action = Action::new("attach", "Go to the agent's pane", &["enter"], run)
    .chip("attach")
    .on_row(super::has_target)
    .also_afar();

fn run(app: &mut App) {
    let Some(target) = app.target() else { return };
    let (place, agent, key) = (target.place(), target.agent.map(|agent| agent.name.clone()), app.look.tmux_key.clone());
    if target.is_afar() {
        let (project, scope) = (target.project.name.clone(), target.scope.name.clone());
        app.errand = Some(Box::new(move |app, screen| {
            attach::visit_afar(&app.cx, screen, (&project, &scope), agent.as_deref())
        }));
        return;
    }
    app.jobs.start(
        "Attaching",
        move |cx| Destination::prepare(cx, &place, agent.as_deref(), &key),
        |app, destination| match destination {
            Ok(destination) => app.errand = Some(Box::new(move |app, screen| attach::visit(app, screen, &destination))),
            Err(failure) => app.fail(failure),
        },
    );
}
