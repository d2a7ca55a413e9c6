//! The forms for a new feature: from a brief, or from a branch that exists.

use std::path::PathBuf;

use super::{Action, given};
use crate::git::Git;
use crate::model::scope::MAIN;
use crate::model::workflow::ORCHESTRATOR;
use crate::model::{name, text};
use crate::ops::context::InProject;
use crate::ops::{Operation, feat, workflow};
use crate::store::Project;
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::overlay::form::{self, Complaint, Form, Part, Paths};

pub const ACTIONS: &[Action] =
    &[NEW, Action::new("adopt", "Make a feature of a branch that exists", &[], adopt).on_row(super::has_target)];

pub const NEW: Action = Action::new("new", "Dispatch a feature in the selected project", &["n"], dispatch)
    .chip("new")
    .on_row(super::has_target);

const USUAL_WORKFLOW: &str = "implement-and-review";
const NO_TEAM: &str = "no agents";

fn dispatch(app: &mut App) {
    let Some(project) = app.target().map(|target| target.project.name.clone()) else { return };
    let Some([workflow, base]) = choices(app, &project) else { return };
    let parts = [
        Part::text("Brief", "What should the team do, and how will it know that it is done?"),
        Part::line("Name", "").suggesting(|values| name::suggest(&values[0])),
        workflow.holding(USUAL_WORKFLOW),
        base,
        Part::path("Files", "To go with the brief: type paths, or drop files here", Paths::Files),
    ];
    let title = format!("New feature in {project}");
    let submit = move |[brief, branch, workflow, base, files]: [String; 5], app: &mut App| {
        let (team, branch) = (team(workflow, brief, &files, app)?, branch.replace(' ', "-"));
        form::required("Name", &branch, "The feature needs a name.")?;
        let feature = claim(app, &project, ("Name", &branch))?;
        let new = feat::New {
            name: Some(branch),
            team,
            base: Some(base),
            within: InProject::named(&project),
            ..Default::default()
        };
        form::task(format!("Starting {feature}"), |cx| new.run(cx).map(started))
    };
    Form::new(title, "dispatch", parts, submit).open(app);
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
                    (team(workflow, brief, "", app)?, claim(app, &project.name, ("Branch", &branch))?);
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
    let workflows = cx.or_warn(workflow::List { within: InProject::named(project) }.run(&cx));
    cx.take_warnings().into_iter().for_each(|warning| app.fail(warning));
    let usable =
        workflows?.into_iter().filter(|workflow| workflow.name != ORCHESTRATOR && workflow.unavailable.is_none());
    let none = (NO_TEAM.into(), "Only a branch, a worktree and a shell".into());
    let workflows = usable.map(|workflow| (workflow.name, workflow.team.description)).chain([none]).collect();
    let scopes = app.snapshot.scopes().filter(|(view, _)| view.name == project);
    let bases = scopes.map(|(_, scope)| (scope.name.clone(), format!("Start from {} and merge into it", scope.branch)));
    Some([Part::choice("Workflow", workflows), Part::choice("Base", bases.collect())])
}

fn team(workflow: String, brief: String, files: &str, app: &App) -> Result<feat::Team, Complaint> {
    let files = shell_words::split(files).map_err(|_| Complaint("Files", "A quote is not closed.".into()))?;
    let attach: Vec<PathBuf> = files.iter().map(|file| app.cx.dirs.expand(file.as_ref())).collect();
    if let Some(missing) = attach.iter().find(|file| !file.is_file()) {
        return Err(Complaint("Files", format!("{} is not a file.", missing.display())));
    }
    let workflow = Some(workflow).filter(|workflow| workflow != NO_TEAM);
    match workflow {
        Some(_) => form::required("Brief", &brief, "The team needs a brief.")?,
        None if brief.is_empty() && attach.is_empty() => {}
        None => return Err(Complaint("Workflow", "With no agents, nobody would read the brief.".into())),
    }
    Ok(feat::Team { workflow, context: given(brief), attach })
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
