use super::Action;
use crate::model::agent::State;
use crate::ops::context::OnAgent;
use crate::ops::{Operation, agent};
use crate::tui::app::App;

pub const INTERRUPT: Action = Action {
    in_footer: false,
    ..Action::on_row("interrupt", "End the agent's turn, as Esc in its pane would", check, run)
};

fn check(app: &App) -> Result<(), String> {
    let (_, agent) = super::agent(app)?;
    (matches!(agent.state, State::Busy | State::Asking) || agent.retries_at.is_some())
        .then_some(())
        .ok_or_else(|| format!("{} is not in a turn.", agent.name))
}

fn run(app: &mut App) {
    let Some(address) = app.target().and_then(|target| target.address()) else { return };
    let interrupt = agent::Interrupt { agent: OnAgent::at(&address) };
    app.jobs.start("Interrupting", move |cx| interrupt.run(cx).map(|_| format!("Interrupted {address}.")), App::report);
}
