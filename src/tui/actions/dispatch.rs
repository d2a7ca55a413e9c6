//! The forms for a new feature: from a brief, for a task, or from a branch that exists.

use std::path::PathBuf;

use serde::de::IgnoredAny;

use super::{Action, given};
use crate::git::Git;
use crate::model::memory::id::Named;
use crate::model::memory::task::Card;
use crate::model::scope::MAIN;
use crate::model::{name, text};
use crate::ops::call::{self, Offer, Reading};
use crate::ops::context::InProject;
use crate::ops::{Operation, feat};
use crate::present::Present;
use crate::store::Project;
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::overlay::form::{self, Complaint, Form, Part, Paths};
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] =
    &[NEW, Action::new("adopt", "Make a feature of a branch that exists", &[], adopt).on_row(super::has_target)];

pub const NEW: Action = Action::new("new", "Dispatch a feature in the selected project", &["n"], dispatch)
    .chip("new")
    .on_row(super::has_target)
    .also_afar();

const USUAL_WORKFLOW: &str = "implement-and-review";
const NO_TEAM: &str = "no agents";

fn dispatch(app: &mut App) {
    let Some((project, is_afar)) = app.target().map(|target| (target.project.name.clone(), target.is_afar())) else {
        return;
    };
    let brief = Part::text("Brief", "What should the team do, and how will it know that it is done?");
    let name = Part::line("Name", "").suggesting(|values| name::suggest(&values[0]));
    let title = format!("New feature in {project}");
    if is_afar {
        return dispatch_afar(app, (title, project), [brief, name]);
    }
    new_form(app, (title, project), [brief, name], None).into_iter().for_each(|form| form.open(app));
}

/// It has no files, which would be this machine's.
fn dispatch_afar(app: &mut App, (title, project): (String, String), [brief, name]: [Part; 2]) {
    let asked = project.clone();
    let open = move |app: &mut App, offers| {
        let [workflow, base] = match offers {
            Ok(offers) if app.overlays.is_empty() => choices_among(app, &project, offers),
            Ok(_) => return,
            Err(failure) => return app.fail(failure),
        };
        let submit = move |[brief, branch, workflow, base]: [String; 4], app: &mut App| {
            let (feat::Team { workflow, context, .. }, branch) =
                (team(workflow, (brief, false), "", app)?, branch.replace(' ', "-"));
            form::required("Name", &branch, "The feature needs a name.")?;
            let (feature, project) = (claim(app, &project, ("Name", &branch))?, project.clone());
            let new =
                call::Action::Dispatch { name: Some(branch), brief: context, workflow, base: Some(base), task: None };
            form::task(format!("Starting {feature}"), move |cx| {
                new.on(cx, &project).map(|IgnoredAny| format!("Started {feature} in {project}."))
            })
        };
        Form::new(title, "dispatch", [brief, name, workflow.holding(USUAL_WORKFLOW), base], submit).open(app);
    };
    app.jobs.start("Asking for the workflows", move |cx| Reading::Workflows {}.of(cx, &asked), open);
}

/// `caution` is what speaks against it. The person has then been told, so it is not refused.
pub fn for_task(app: &mut App, project: String, task: &Card, caution: Option<String>) {
    let brief = Part::text("Brief", "The team gets the task, its criteria, comments and decisions. Anything else?");
    let form = new_form(
        app,
        (format!("Dispatch {}", task.label()), project),
        [brief, Part::line("Name", "From its title")],
        Some(task.id.clone()),
    );
    form.into_iter().for_each(|form| form.introduced(Role::Warning, caution.clone()).open(app));
}

fn new_form(
    app: &mut App,
    (title, project): (String, String),
    [brief, name]: [Part; 2],
    task: Option<String>,
) -> Option<Form<5>> {
    let [workflow, base] = choices(app, &project)?;
    let files = Part::path("Files", "To go with the brief: type paths, or drop files here", Paths::Files);
    let submit = move |[brief, branch, workflow, base, files]: [String; 5], app: &mut App| {
        let (team, branch) = (team(workflow, (brief, task.is_some()), &files, app)?, branch.replace(' ', "-"));
        let label = match (&task, &*branch) {
            (Some(id), "") => format!("task {id}"),
            _ => form::required("Name", &branch, "The feature needs a name.")
                .and_then(|()| claim(app, &project, ("Name", &branch)))?,
        };
        let new = feat::New {
            name: given(branch),
            no_team: team.workflow.is_none(),
            team,
            force: task.is_some(),
            task: task.clone(),
            base: Some(base),
            within: InProject::named(&project),
            ..Default::default()
        };
        form::task(format!("Starting {label}"), |cx| {
            new.run(cx).map(|dispatched| match dispatched {
                feat::Dispatched::One(created) => started(created),
                other => other.present(),
            })
        })
    };
    Some(Form::new(title, "dispatch", [brief, name, workflow.holding(USUAL_WORKFLOW), base, files], submit))
}

fn adopt(app: &mut App) {
    let Some(view) = app.target().map(|target| target.project) else { return };
    let (project, taken): (_, Vec<_>) =
        (Project::of(view), view.scopes.iter().map(|scope| scope.branch.clone()).collect());
    let git = Git::at(project.worktree(MAIN));
    app.jobs.start(
        "Listing the branches",
        move |_| git.branches_by_age(),
        move |app, branches| {
            let mut branches = match branches {
                Ok(branches) => branches,
                Err(failure) => return app.fail(failure),
            };
            branches.retain(|(branch, _)| !taken.contains(branch));
            if branches.is_empty() {
                return app.refuse("Every branch is a feature already. Fetch one, or dispatch a new feature.");
            }
            let Some([workflow, base]) = choices(app, &project.name).filter(|_| app.overlays.is_empty()) else {
                return;
            };
            let parts = [
                Part::choice("Branch", branches),
                workflow.holding(NO_TEAM),
                base,
                Part::text("Brief", "For the team, if it gets one"),
            ];
            let title = format!("Adopt a branch in {}", project.name);
            let submit = move |[branch, workflow, base, brief]: [String; 4], app: &mut App| {
                let (team, feature) =
                    (team(workflow, (brief, false), "", app)?, claim(app, &project.name, ("Branch", &branch))?);
                let adopt =
                    feat::Adopt { branch, name: None, team, base: Some(base), within: InProject::named(&project.name) };
                form::task(format!("Adopting {feature}"), |cx| adopt.run(cx).map(started))
            };
            Form::new(title, "adopt", parts, submit).open(app);
        },
    );
}

/// The workflows and the bases. They are a few small files, read here so that the keys typed next reach the form.
fn choices(app: &mut App, project: &str) -> Option<[Part; 2]> {
    let cx = app.cx.apart();
    let offers = cx.or_warn(Reading::Workflows {}.of(&cx, project));
    app.warn(cx.take_warnings());
    Some(choices_among(app, project, offers?))
}

fn choices_among(app: &App, project: &str, offers: Vec<Offer>) -> [Part; 2] {
    let none = (NO_TEAM.into(), "Only a branch, a worktree and a shell".into());
    let workflows = offers.into_iter().map(|offer| (offer.name, offer.description)).chain([none]).collect();
    let scopes = app.snapshot.scopes().filter(|(view, _)| view.name == project);
    let bases = scopes.map(|(_, scope)| (scope.name.clone(), format!("Start from {} and merge into it", scope.branch)));
    [Part::choice("Workflow", workflows), Part::choice("Base", bases.collect())]
}

fn team(workflow: String, (brief, has_task): (String, bool), files: &str, app: &App) -> Result<feat::Team, Complaint> {
    let files = shell_words::split(files).map_err(|_| Complaint("Files", "A quote is not closed.".into()))?;
    let attach: Vec<PathBuf> = files.iter().map(|file| app.cx.dirs.expand(file.as_ref())).collect();
    if let Some(missing) = attach.iter().find(|file| !file.is_file()) {
        return Err(Complaint("Files", format!("{} is not a file.", missing.display())));
    }
    let workflow = Some(workflow).filter(|workflow| workflow != NO_TEAM);
    match workflow {
        Some(_) if has_task => {}
        Some(_) => form::required("Brief", &brief, "The team needs a brief.")?,
        None if brief.is_empty() && attach.is_empty() => {}
        None => return Err(Complaint("Workflow", "With no agents, nobody would read the brief.".into())),
    }
    Ok(feat::Team { workflow, context: given(brief), attach, task_brief: None })
}

/// The name of the feature for a branch, which the cursor is to go to once it exists.
fn claim(app: &mut App, project: &str, (label, branch): (&'static str, &str)) -> Result<String, Complaint> {
    let feature = name::feature_of_branch(branch).map_err(|failure| Complaint(label, failure.to_string()))?;
    if app.snapshot.scope(project, &feature).is_some() {
        return Err(Complaint(label, format!("There is a feature `{feature}` already.")));
    }
    app.list.select_when_it_appears(Row::of_scope(project, &feature));
    Ok(feature)
}

fn started(created: feat::Created) -> String {
    format!("Started {} with {}.", created.name, text::count(created.agents.len(), "agent"))
}
