//! The forms for a task.

use super::Backlog;
use super::keys::{said, selected};
use crate::model::memory::id::Named;
use crate::model::memory::note::Audience;
use crate::model::memory::task::Task;
use crate::ops::context::InProject;
use crate::ops::task::{self, Fields, OnTask};
use crate::ops::{Operation, comment};
use crate::tui::app::App;
use crate::tui::browser;
use crate::tui::overlay::form::{self, Complaint, Form, Part};

fn parts(task: &Task) -> [Part; 8] {
    [
        Part::line("Title", "What is to be done").holding(&task.title),
        Part::words("Kind", task.kind),
        Part::words("Priority", task.priority),
        Part::text("Description", "Why, and anything else that its team should know").holding(&task.description),
        Part::text("Criteria", "What must be true when it is done, one to a line").holding(&task.criteria.join("\n")),
        Part::line("Files", "That it is expected to touch, with commas between").holding(&task.files.join(", ")),
        Part::line("Points", "").holding(&task.points.map_or_default(|points| points.to_string())),
        Part::line("Part of", "A task's id").holding(task.parent.as_deref().unwrap_or_default()),
    ]
}

/// The change that the edited parts come to.
fn update(
    [title, kind, priority, description, criteria, files, points, parent]: [Option<String>; 8],
) -> Result<task::Update, Complaint> {
    let replaced = [
        (&criteria, task::Part::Criteria),
        (&files, task::Part::Files),
        (&points, task::Part::Points),
        (&parent, task::Part::Parent),
    ];
    let clear = replaced.into_iter().filter(|(text, _)| text.is_some()).map(|(_, part)| part).collect();
    let points = points.filter(|points| !points.is_empty()).map(|points| points.parse());
    title.as_ref().map_or(Ok(()), |title| form::required("Title", title, "The task needs a title."))?;
    let fields = Fields {
        kind: kind.as_deref().and_then(Part::word),
        priority: priority.as_deref().and_then(Part::word),
        description,
        criteria: form::items(criteria.as_ref(), '\n'),
        files: form::items(files.as_ref(), ','),
        points: points.transpose().map_err(|_| Complaint("Points", "Give a whole number.".into()))?,
        parent: parent.filter(|parent| !parent.is_empty()),
        ..Fields::default()
    };
    Ok(task::Update { title, fields, clear, ..Default::default() })
}

pub fn add(app: &mut App, is_inside: bool) {
    let Some(project) = browser::project(app) else { return };
    let parent = selected(app).and_then(|(_, card, _)| if is_inside { Some(card.id) } else { card.parent });
    let title = format!("New task in {}", project.name);
    let submit = move |values: [String; 8], app: &mut App| {
        let task::Update { title, fields, .. } = update(values.map(Some))?;
        let mut view = app.views.get::<Backlog>();
        view.browser.awaits = Some(app.cx.now());
        fields.parent.iter().for_each(|parent| _ = view.folded.remove(parent));
        let add = task::Add {
            title: title.unwrap_or_default(),
            fields,
            within: InProject::named(&project.name),
            ..Default::default()
        };
        form::task("Adding the task", |cx| add.run(cx).map(|added| format!("Added {}.", added.card.label())))
    };
    Form::new(title, "add", parts(&Task { parent, ..Task::default() }), submit).open(app);
}

pub fn change(app: &mut App) {
    let Some((project, card, _)) = selected(app) else { return };
    let task = match project.shelf::<Task>().get(&card.id) {
        Ok(task) => task,
        Err(failure) => return app.fail(failure),
    };
    let title = format!("Edit task {}", card.id);
    let submit = move |changes, _: &mut App| {
        let update = task::Update { task: OnTask::named(&project.name, &card.id), ..update(changes)? };
        form::task("Saving the task", |cx| update.run(cx).map(said))
    };
    Form::of_changes(title, "save", parts(&task), submit).open(app);
}

pub fn comment(app: &mut App) {
    let Some((project, card, _)) = selected(app) else { return };
    let (title, task) = (format!("Comment on {}", card.label()), OnTask::named(&project.name, &card.id));
    let submit = move |[text]: [String; 1], _: &mut App| {
        form::required("Comment", &text, "The comment is empty.")?;
        let add = comment::Add { task: task.clone(), text, audience: Audience::Agent, tags: Vec::new() };
        form::task("Commenting", |cx| add.run(cx).map(|_| "Left the comment.".into()))
    };
    Form::new(title, "comment", [Part::text("Comment", "For whoever works on it, now or later")], submit).open(app);
}
