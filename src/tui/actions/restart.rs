use super::Action;
use crate::ops::{Operation, agent};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;

pub const RESTART: Action =
    Action::on_row("restart", "Restart the agent on its conversation", |app| super::agent(app).map(drop), run);

fn run(app: &mut App) {
    let Ok((target, agent)) = super::agent(app) else { return };
    let (label, restart) = (
        format!("{} in {}", agent.name, target.label()),
        agent::Restart { name: Some(agent.name.clone()), place: target.place(), ..Default::default() },
    );
    let caution = if agent.state.is_working() { "What it is doing now is interrupted.\n" } else { "" };
    app.open(Confirm::new(
        format!("Restart {label}?"),
        format!("{caution}It comes back on the same conversation."),
        move |app| {
            app.jobs.start(
                format!("Restarting {label}"),
                move |cx| restart.run(cx).map(|_| format!("Restarted {label}.")),
                App::report,
            );
        },
    ));
}
