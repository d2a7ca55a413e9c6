use super::reader::{Reader, Source, Subject};
use crate::model::transcript::Window;
use crate::model::{Failure, Result};
use crate::ops::call::{Excerpt, Reading};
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

fn read(cx: &Context, Subject { project, scope, agent, is_afar }: &Subject, window: Window) -> Result<Excerpt> {
    let Some(agent) = agent else { return Ok(Excerpt::default()) };
    if *is_afar {
        return read_afar(cx, (&project.name, scope, &agent.name), window);
    }
    let page = agent::page(agent, window)?;
    let screen = window.holding.is_none().then(|| agent::telling_screen(project, scope, agent, &page)).flatten();
    Ok(Excerpt { screen, page, conversation: None })
}

fn read_afar(cx: &Context, (project, scope, agent): (&str, &str, &str), window: Window) -> Result<Excerpt> {
    if window.holding.is_some() {
        return Err(Failure::conflict(
            "another machine is not searched from here",
            format!("use `pm search --project {project}`"),
        ));
    }
    let (around, limit) = (window.around.map(|position| position.to_string()), Some(window.reach.to_string()));
    let read = |before, from| {
        Reading::Transcript { scope: scope.into(), agent: agent.into(), before, from, limit: limit.clone() }
            .of::<Excerpt>(cx, project)
    };
    let earlier = read(around.clone(), None)?;
    let Some(mut later) = around.map(|middle| read(None, Some(middle))).transpose()? else { return Ok(earlier) };
    later.page.passages.splice(..0, earlier.page.passages);
    later.page.more_before = earlier.page.more_before;
    Ok(later)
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
