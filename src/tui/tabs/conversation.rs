use super::reader::{Excerpt, Reader, Source, Subject};
use crate::model::Result;
use crate::model::transcript::Window;
use crate::ops::{Context, agent};
use crate::runtime::watcher::Change;
use crate::tui::actions::{agent::SPAWN, attach::ATTACH, dispatch::NEW, reply::REPLY};
use crate::tui::app::App;
use crate::tui::list::Target;

pub const TITLE: &str = "Conversation";

pub fn open() -> Reader {
    Reader::of(&Source {
        title: TITLE,
        changes: Change::Transcript,
        is_of_an_agent: true,
        follows: true,
        read,
        invitation,
    })
}

fn read(_: &Context, Subject { project, scope, agent }: &Subject, window: Window) -> Result<Excerpt> {
    let Some(agent) = agent else { return Ok(Excerpt::default()) };
    let page = agent::page(agent, window)?;
    let screen = window.holding.is_none().then(|| agent::telling_screen(project, scope, agent, &page)).flatten();
    Ok(Excerpt { screen, page })
}

fn invitation(target: Target, app: &App) -> String {
    let key = |action| app.look.keys.first(action);
    match target.agent {
        None if target.is_main() => format!("No agent works here. Press {} to dispatch a feature.", key(&NEW)),
        None => format!("No agent works here. Press {} to add one, or {} for its shell.", key(&SPAWN), key(&ATTACH)),
        Some(_) if target.is_main() => {
            format!(
                "Press {} to tell main what you want, or {} to dispatch a feature yourself.",
                key(&REPLY),
                key(&NEW)
            )
        }
        Some(_) => format!("Nothing has been said yet. Press {} to say something.", key(&REPLY)),
    }
}
