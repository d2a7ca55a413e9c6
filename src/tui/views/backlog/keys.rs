//! The actions of the Backlog view.

use clap::ValueEnum;
use strum::IntoEnumIterator;

use super::{Backlog, Showing, Shown, TITLE, edit};
use crate::model::memory::id::Named;
use crate::model::memory::task::{Card, Status};
use crate::model::text;
use crate::ops::Operation;
use crate::ops::task::{self, Changed, Fields, OnTask};
use crate::store::Project;
use crate::tui::actions::{Action, dispatch, palette};
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::picker::{Item, Picker};
use crate::tui::{browser, views};

pub const ACTIONS: &[Action] = &[
    Action::new("backlog", "Show the project's tasks", &["3"], |app| views::show(app, TITLE)),
    on_task("dispatch-task", "Dispatch a feature for the task", &["x"], dispatch).chip("dispatch"),
    on_task("run-tasks", "Work off all that is in the task, each as a feature", &["R"], |app| {
        selected(app).into_iter().for_each(|(project, card, _)| views::runs::start(app, &project, &card))
    }),
    ADD,
    on_task("add-subtask", "Add a task inside the selected one", &["a"], |app| edit::add(app, true)).chip("add inside"),
    on_task("edit-task", "Edit the task", &["e"], edit::change).chip("edit"),
    on_task("task-status", "Finish, approve, retry, drop or promote the task", &["s"], status).chip("status"),
    SHOW,
    on_task("dependencies", "Add or remove what the task waits for", &["b"], dependencies).chip("waits for"),
    on_task("comment-task", "Leave a comment on the task", &["c"], edit::comment).chip("comment"),
    on_task("remove-task", "Remove the task, with those in it", &["d"], remove).chip("remove"),
    FOLD,
    on_task("task-feature", "Go to the feature that has the task", &["o"], go_to_feature),
    Action::new("backlog-project", "Show another project's tasks", &["p"], browser::choose_project)
        .only_in(TITLE)
        .when(browser::has_project),
];

pub const ADD: Action =
    Action::new("add-task", "Add a task beside the selected one", &["n"], |app| edit::add(app, false))
        .only_in(TITLE)
        .chip("new")
        .when(browser::has_project);

pub const SHOW: Action =
    Action::new("show-tasks", "Show the open, ready, started, untriaged or all tasks", &["f"], |app| {
        let mut view = app.views.get::<Backlog>();
        view.showing =
            Showing::iter().cycle().skip_while(|showing| *showing != view.showing).nth(1).unwrap_or_default();
    })
    .only_in(TITLE)
    .chip("show");

pub const FOLD: Action =
    on_task("fold-task", "Fold or unfold the task, or read one that has none in it", &["enter", "space"], |app| {
        let Some((_, Card { id, .. }, sheet)) = selected(app) else { return };
        let mut view = app.views.get::<Backlog>();
        let is_spread = sheet.value.tasks.place(&id).is_some_and(|place| sheet.value.tasks.node(place).size > 0)
            && !view.folded.contains(&id);
        view.go_across(if is_spread { -1 } else { 1 });
    });

const fn on_task(name: &'static str, about: &'static str, keys: &'static [&'static str], run: fn(&mut App)) -> Action {
    Action::new(name, about, keys, run)
        .only_in(TITLE)
        .when(|app| selected(app).map(drop).ok_or_else(|| "Select a task first.".into()))
}

/// The project, the task that the cursor is on, and all that is on screen.
pub(super) fn selected(app: &App) -> Option<(Project, Card, Shown)> {
    let view = app.views.get::<Backlog>();
    let sheet = view.sheet.clone()?;
    Some((sheet.question.project.clone(), sheet.value.tasks.get(view.browser.chosen.as_ref()?)?.clone(), sheet))
}

pub(super) fn said(Changed { card, remark }: Changed) -> String {
    format!("{} is {}. {}", card.label(), card.status, remark.unwrap_or_default()).trim().into()
}

fn dispatch(app: &mut App) {
    let Some((project, card, sheet)) = selected(app) else { return };
    if !card.status.is_open() || card.status == Status::Failed {
        return app.refuse(format!("That task is {}. Change its status first.", card.status));
    }
    let tasks = &sheet.value.tasks;
    let awaited = tasks.place(&card.id).map_or_default(|place| tasks.waits_for(place));
    let awaited: Vec<_> = awaited.into_iter().map(|id| tasks.get(&id).map_or(id, Named::label)).collect();
    let cautions = [
        (!awaited.is_empty()).then(|| format!("It still waits for {}.", text::some_of(&awaited))),
        card.holder().map(|holder| format!("{holder} is working on it already.")),
    ];
    dispatch::for_task(
        app,
        project.name,
        &card,
        cautions.into_iter().flatten().reduce(|one, other| one + " " + &other),
    );
}

fn status(app: &mut App) {
    fn item<O: Operation<Output: 'static> + Clone + Send + 'static>(
        label: &str,
        about: &str,
        operation: O,
        say: fn(O::Output) -> String,
    ) -> Item {
        Item::new(label, about, move |app| {
            let operation = operation.clone();
            app.perform("Changing the task", move |cx| operation.run(cx).map(say));
        })
    }
    let Some((project, card, _)) = selected(app) else { return };
    let task = OnTask::named(&project.name, &card.id);
    let review = |approve| task::Review { task: task.clone(), approve, reject: !approve, note: None };
    let mut items = match card.status {
        Status::Review => vec![
            item("approve", "It is done", review(true), said),
            item("reject", "It goes back to be worked on", review(false), said),
        ],
        Status::Failed => {
            vec![item("retry", "Give it another attempt", task::Retry { task: task.clone(), note: None }, said)]
        }
        _ => Vec::new(),
    };
    let is_reachable = |status: &&Status| match card.status {
        now if now == **status => false,
        Status::Todo | Status::Triage | Status::Doing => !(card.kind.is_group() && status.is_begun()),
        _ => matches!(status, Status::Todo | Status::Triage | Status::Dropped),
    };
    for &status in Status::value_variants().iter().filter(is_reachable) {
        let about = match status {
            Status::Triage => "It is yet to be accepted",
            Status::Todo => "Anyone may take it up",
            Status::Doing => "Claim it for yourself",
            Status::Review => "It waits to be approved",
            Status::Failed => "This attempt has failed",
            Status::Done => "It is finished",
            Status::Dropped => "It will not be done",
        };
        items.push(item(
            &status.to_string(),
            about,
            task::Update { task: task.clone(), status: Some(status), ..Default::default() },
            said,
        ));
    }
    if card.kind.is_quick() && card.status.is_open() {
        items.push(item("promote", "It has grown into an epic", task::Promote { task }, |done| {
            format!("{} is an epic.", done.epic.label())
        }));
    }
    app.open(Picker::new(format!("{} is {}", card.label(), card.status), items));
}

fn dependencies(app: &mut App) {
    let Some((project, card, sheet)) = selected(app) else { return };
    let (tasks, task) = (&sheet.value.tasks, OnTask::named(&project.name, &card.id));
    let item = |id: &String, is_awaited: bool| {
        let (title, task, ids) = (tasks.get(id).map_or("(gone)", |other| &other.title), task.clone(), vec![id.clone()]);
        let toggle = move |app: &mut App| {
            let (added, no_depends_on) = if is_awaited { (Vec::new(), ids.clone()) } else { (ids.clone(), Vec::new()) };
            let fields = Fields { depends_on: added, ..Fields::default() };
            let update = task::Update { task: task.clone(), fields, no_depends_on, ..Default::default() };
            let done = format!("It {} for {}.", if is_awaited { "no longer waits" } else { "now waits" }, ids[0]);
            app.perform("Changing the task", |cx| update.run(cx).map(|_| done));
        };
        Item { key: if is_awaited { "✓ remove".into() } else { String::new() }, ..Item::new(id, title, toggle) }
    };
    let others = tasks
        .cards()
        .iter()
        .filter(|other| other.status.is_open() && other.id != card.id && !card.depends_on.contains(&other.id));
    let items =
        card.depends_on.iter().map(|id| item(id, true)).chain(others.map(|other| item(&other.id, false))).collect();
    app.open(Picker::new(format!("What {} waits for", card.label()), items));
}

fn remove(app: &mut App) {
    let Some((project, card, sheet)) = selected(app) else { return };
    let inside = sheet.value.tasks.place(&card.id).map_or(&[][..], |place| sheet.value.tasks.below(place));
    let holder = inside.iter().chain([&card]).find_map(Card::holder);
    let remove = task::Remove { task: OnTask::named(&project.name, &card.id), force: holder.is_some() };
    let consequences = [
        (!inside.is_empty()).then(|| format!("That includes the {} in it.\n", text::count(inside.len(), "task"))),
        holder.map(|holder| format!("{holder} is working on it.\n")),
        Some("An undo brings it back.".into()),
    ];
    let (question, consequence) =
        (format!("Remove {}?", card.label()), consequences.into_iter().flatten().collect::<String>());
    app.open(Confirm::of_work(question, consequence, "Removing".into(), |cx| {
        remove.run(cx).map(|gone| format!("Removed {}.", gone.what))
    }));
}

fn go_to_feature(app: &mut App) {
    let Some((project, card, _)) = selected(app) else { return };
    let holder = app.snapshot.scopes().find(|(view, scope)| {
        let is_claimants = card.claim.as_ref().is_some_and(|claim| claim.scope.as_ref() == Some(&scope.id));
        view.name == project.name && (is_claimants || scope.tasks.contains(&card.id))
    });
    match holder.map(|(_, scope)| Row::of_scope(&project.name, &scope.name)) {
        Some(row) => palette::go_to(app, &row),
        None => app.refuse("No feature or agent has that task."),
    }
}
