use super::Action;
use crate::model::text;
use crate::ops::Operation;
use crate::ops::project::{OnProjects, Open};
use crate::tui::app::App;

pub const OPEN: Action =
    Action::plain("open", "Bring back every project's sessions and agents, as after a reboot", run);

fn run(app: &mut App) {
    let open = |cx: &_| {
        let opened = Open { projects: OnProjects { all: true, ..OnProjects::default() } }.run(cx)?;
        Ok(format!("Brought back {}.", text::count(opened.iter().map(|project| project.agents.len()).sum(), "agent")))
    };
    app.jobs.start("Opening", open, App::report);
}
