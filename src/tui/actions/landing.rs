//! Checks, bringing the base in, and the merge queue.

use super::Action;
use crate::model::{Result, text};
use crate::ops::checks::{self, Check, Suggestion};
use crate::ops::context::{InProject, InScope};
use crate::ops::feat::{self, OnFeature};
use crate::ops::{Context, Operation, queue};
use crate::store::Project;
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Form, Part};
use crate::tui::overlay::notice::Notice;
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] = &[QUEUE, CHECK, CHECK_LOG, UPDATE];

pub const QUEUE: Action =
    Action::new("queue", "Queue the feature for merging, or those marked; or take it out again", &["Q"], queue).on_row(
        |app| {
            if app.list.marked.is_empty() { super::has_feature(app) } else { Ok(()) }
        },
    );
const CHECK: Action =
    Action::new("check", "Run the project's checks on the feature now", &["T"], check).on_row(super::has_feature);
pub const CHECK_LOG: Action =
    Action::new("check-log", "Show the end of the feature's last checks", &["O"], log).on_row(super::has_feature);
pub const UPDATE: Action =
    Action::new("update", "Merge the base into the feature, handing any conflict to its team", &["U"], update)
        .on_row(super::has_feature);

const LOG_LINES: usize = 200;

fn queue(app: &mut App) {
    let marked = app.list.marked.iter().filter(|agent| agent.scope != crate::model::scope::MAIN);
    let mut all: Vec<_> = marked.map(|agent| (agent.project.clone(), agent.scope.clone())).collect();
    if let (true, Ok(target)) = (all.is_empty(), super::feature(app)) {
        if target.scope.queued.is_some() {
            let remove = queue::Remove { features: vec![target.scope.name.clone()], within: target.place().within };
            return app.perform("Leaving the queue", |cx| {
                Ok(format!("Took {} out of the queue.", text::some_of(&remove.run(cx)?.removed)))
            });
        }
        all.push((target.project.name.clone(), target.scope.name.clone()));
    }
    all.sort();
    all.dedup();
    if all.is_empty() {
        return app.refuse("Mark features; main stays.");
    }
    let labels = text::some_of(&all.iter().map(|(project, name)| format!("{project}/{name}")).collect::<Vec<_>>());
    let has_checks = |name: &String| {
        let config = app.cx.project(&InProject::named(name)).and_then(|project| app.cx.config(Some(&project)));
        config.is_ok_and(|config| config.recipe().is_some())
    };
    let gates = if all.iter().all(|(project, _)| has_checks(project)) {
        "If it conflicts, or the checks fail on the merged result, it goes back to its team.".into()
    } else {
        format!(
            "If it conflicts, it goes back to its team.\nThe project has no checks, so nothing is tested. {} sets them up.",
            app.look.keys.first(&CHECK)
        )
    };
    let consequence = format!("It lands as it is now and is then cleaned up. {gates}");
    app.open(Confirm::new(format!("Queue {labels} for merging?"), consequence, move |app| {
        app.list.marked.clear();
        app.list.select_next_need();
        app.perform("Queueing", move |cx| {
            for own in all.chunk_by(|one, next| one.0 == next.0) {
                let features = own.iter().map(|(_, name)| name.clone()).collect();
                queue::Add { features, within: InProject::named(&own[0].0), knows_of_checks: true }.run(cx)?;
            }
            Ok(format!("Queued {labels}."))
        });
    }));
}

/// On first use it asks for the command.
fn check(app: &mut App) {
    let Some((project, place, label)) =
        app.target().map(|target| (Project::of(target.project), target.place(), target.label()))
    else {
        return;
    };
    let progress = format!("Checking {label}");
    if !app.cx.config(Some(&project)).is_ok_and(|config| config.recipe().is_none()) {
        return app.perform(progress, |cx| run_checks(cx, place, None));
    }
    let Suggestion { command, setup } = checks::suggest(&project).unwrap_or_default();
    let parts = [
        Part::line("Set-up", "If any, such as npm ci").holding(&setup),
        Part::line("Command", "Your test command").holding(&command),
    ];
    let submit = move |[setup, command]: [String; 2], _: &mut App| {
        form::required("Command", &command, "Name the command that runs the tests.")?;
        let place = place.clone();
        form::task(progress.clone(), |cx| run_checks(cx, place, Some(Suggestion { command, setup })))
    };
    let intro = "pm runs this with a shell, in a checkout of its own, whenever a feature is ready and before the queue lands one.";
    Form::new(format!("The checks of {}", project.name), "save and run", parts, submit)
        .introduced(Role::Muted, Some(intro.into()))
        .focused_on(1)
        .open(app);
}

fn run_checks(cx: &Context, place: InScope, adopts: Option<Suggestion>) -> Result<String> {
    let judged = Check { feature: OnFeature::at(place), adopts }.run(cx)?;
    let verdict = format!("The checks of {} {}.", judged.name, judged.verdict);
    Ok(judged.fault.map_or(verdict.clone(), |fault| format!("{verdict}\n{}.\n\n{}", fault.ending, fault.log)))
}

fn log(app: &mut App) {
    let Some((log, label)) = app.target().map(|target| (checks::Log { feature: target.feature() }, target.label()))
    else {
        return;
    };
    app.jobs.start(
        "Reading",
        |cx| log.run(cx),
        move |app, logged| match logged {
            Ok(logged) => app.open_behind(
                Notice::of_text(&format!("The last checks of {label}"), &text::tail(&logged.text, LOG_LINES))
                    .at_its_end(),
            ),
            Err(failure) => app.refuse(format!("{}.", failure.cause)),
        },
    );
}

fn update(app: &mut App) {
    let Some(target) = app.target() else { return };
    let (label, base) = (target.label(), target.scope.base.clone().unwrap_or_default());
    let update = feat::Update { feature: target.feature() };
    let work = |cx: &Context| update.run(cx).map(|updated| updated.to_string());
    let consequence = "Any conflict is left in its worktree for its team to resolve.";
    app.open(Confirm::of_work(format!("Merge {base} into {label}?"), consequence, format!("Updating {label}"), work));
}
