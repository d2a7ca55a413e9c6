use super::Action;
use crate::ops::context::InProject;
use crate::ops::{Operation, workflow};
use crate::tui::app::App;
use crate::tui::overlay::dispatch::Dispatch;

pub const NEW: Action =
    Action::on_row("new", "Dispatch a feature in the selected project", |app| super::target(app).map(drop), run);

fn run(app: &mut App) {
    let Some(project) = app.target().map(|target| target.project.to_owned()) else { return };
    // A few small files, read here so that the keys typed next reach the form.
    match (workflow::List { within: InProject::named(&project) }).run(&app.cx) {
        Ok(workflows) => app.open(Dispatch::new(project, workflows, app)),
        Err(failure) => app.fail(failure),
    }
    app.cx.take_warnings().into_iter().for_each(|warning| app.fail(warning));
}
