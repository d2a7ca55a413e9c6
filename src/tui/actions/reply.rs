use super::{ATTACH, Action, RESTART};
use crate::model::agent::State;
use crate::tui::app::App;
use crate::tui::overlay::card::Card;
use crate::tui::overlay::reply::Reply;

pub const REPLY: Action = Action::on_row("reply", "Answer the agent, or tell it something", check, run);

fn check(app: &App) -> Result<(), String> {
    let (_, agent) = super::agent(app)?;
    let name = &agent.name;
    match agent.state {
        State::Stopped | State::Dead => {
            Err(format!("{name} is not running. Press {} to start it.", app.keys.first(&RESTART)))
        }
        State::Starting => Err(format!("{name} is still starting.")),
        State::Asking if agent.dialog.is_none() => {
            Err(format!("That can be answered only in its pane. Press {} to go there.", app.keys.first(&ATTACH)))
        }
        _ => Ok(()),
    }
}

fn run(app: &mut App) {
    let Ok((target, agent)) = super::agent(app) else { return };
    let Some(address) = target.address() else { return };
    match agent.dialog.clone() {
        Some(dialog) => app.open(Card::new(address, dialog, app)),
        None => app.open(Reply::new(address, target.scope.question.clone(), app)),
    }
}
