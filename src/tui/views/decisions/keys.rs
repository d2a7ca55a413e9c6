//! The actions of the Decisions view, and their forms.

use super::{Decisions, TITLE};
use crate::model::memory::Record;
use crate::model::memory::decision::{Card, Decision};
use crate::model::memory::id::Named;
use crate::ops::Operation;
use crate::ops::context::InProject;
use crate::ops::decision::{self, Decided, Grounds, OnDecision};
use crate::store::Project;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Complaint, Form, Part};
use crate::tui::{browser, views};

pub const ACTIONS: &[Action] = &[
    Action::new("decisions", "Show what the project has decided", &["4"], |app| views::show(app, TITLE)),
    NEW,
    EDIT,
    on_decision("supersede", "Record a decision that replaces this one", &["s"], |app| decide(app, selected(app)))
        .chip("supersede"),
    Action::new("show-decisions", "Show the decisions of one status, or all", &["f"], |app| {
        app.views.get::<Decisions>().show_next_status()
    })
    .only_in(TITLE)
    .chip("show"),
    on_decision("remove-decision", "Remove the decision", &["d"], remove).chip("remove"),
    Action::new("decisions-project", "Show another project's decisions", &["p"], browser::choose_project)
        .only_in(TITLE)
        .when(browser::has_project),
];

pub const NEW: Action = Action::new("decide", "Record a decision", &["n"], |app| decide(app, None))
    .only_in(TITLE)
    .chip("new")
    .when(browser::has_project);
pub const EDIT: Action =
    on_decision("edit-decision", "Edit the decision, or accept a proposed one", &["e", "enter"], edit).chip("edit");

const fn on_decision(
    name: &'static str,
    about: &'static str,
    keys: &'static [&'static str],
    run: fn(&mut App),
) -> Action {
    Action::new(name, about, keys, run)
        .only_in(TITLE)
        .when(|app| selected(app).map(drop).ok_or_else(|| "Select a decision first.".into()))
}

fn selected(app: &App) -> Option<(Project, Card)> {
    let view = app.views.get::<Decisions>();
    let (shown, id) = view.shown.as_ref().zip(view.browser.chosen.as_ref())?;
    Some((shown.question.0.clone(), shown.value.iter().find(|card| card.id == *id)?.clone()))
}

fn parts(decision: &Decision) -> [Part; 5] {
    [
        Part::line("Decision", "What was decided").holding(&decision.title),
        Part::words("Status", decision.status),
        Part::text("Reasoning", "Why, and what else was considered").holding(&decision.reasoning),
        Part::text("Action", "What to do, or never to do, because of it").holding(&decision.action),
        Part::line("Tags", "With commas between").holding(&decision.tags.join(", ")),
    ]
}

/// The change that the edited parts come to.
fn update([title, status, reasoning, action, tags]: [Option<String>; 5]) -> Result<decision::Update, Complaint> {
    title.as_ref().map_or(Ok(()), |title| form::required("Decision", title, "Say what was decided."))?;
    let (status, clear) = (status.as_deref().and_then(Part::word), tags.iter().map(|_| decision::Part::Tags).collect());
    let grounds = Grounds { status, reasoning, action, tags: form::items(tags.as_ref(), ','), ..Grounds::default() };
    Ok(decision::Update { title, grounds, clear, ..Default::default() })
}

fn said(Decided(decision): Decided) -> String {
    format!("Recorded {}.", decision.card().label())
}

fn decide(app: &mut App, replaced: Option<(Project, Card)>) {
    let (Some(project), replaced) = (browser::project(app), replaced.map(|(_, card)| card)) else { return };
    let title = replaced
        .as_ref()
        .map_or_else(|| format!("New decision in {}", project.name), |old| format!("In place of {}", old.label()));
    let tags = replaced.as_ref().map_or_default(|old| old.tags.clone());
    let submit = move |values: [String; 5], app: &mut App| {
        let decision::Update { title, grounds, .. } = update(values.map(Some))?;
        let grounds = Grounds { supersedes: replaced.iter().map(|old| old.id.clone()).collect(), ..grounds };
        let decide = decision::Decide {
            first: title.unwrap_or_default(),
            second: None,
            grounds,
            within: InProject::named(&project.name),
        };
        app.views.get::<Decisions>().browser.awaits = Some(app.cx.now());
        // Not as from the feature that the dashboard happens to be opened in.
        form::task("Recording the decision", |cx| decide.run(&cx.acting_as(&cx.caller.name)).map(said))
    };
    Form::new(title, "record", parts(&Decision { tags, ..Decision::default() }), submit).open(app);
}

fn edit(app: &mut App) {
    let Some((project, Card { id, .. })) = selected(app) else { return };
    let decision = match project.shelf::<Decision>().get(&id) {
        Ok(decision) => decision,
        Err(failure) => return app.fail(failure),
    };
    let submit = move |changes, _: &mut App| {
        let update = decision::Update {
            decision: OnDecision { id: id.clone(), within: InProject::named(&project.name) },
            ..update(changes)?
        };
        form::task("Saving the decision", |cx| update.run(cx).map(said))
    };
    Form::of_changes(format!("Edit decision {}", decision.id), "save", parts(&decision), submit).open(app);
}

fn remove(app: &mut App) {
    let Some((project, card)) = selected(app) else { return };
    let question = format!("Remove {}?", card.label());
    let remove = decision::Remove { decision: OnDecision { id: card.id, within: InProject::named(&project.name) } };
    let consequence = "An undo brings it back. If you have changed your mind, supersede it instead.";
    app.open(Confirm::of_work(question, consequence, "Removing".into(), |cx| {
        remove.run(cx).map(|gone| format!("Removed {}.", gone.what))
    }));
}
