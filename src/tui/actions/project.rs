//! Adding, opening and closing projects, and their notes.

use std::path::{Path, PathBuf};

use super::dispatch::NEW;
use super::{Action, given};
use crate::harness;
use crate::model::agent::State;
use crate::model::config::{DEFAULT_HARNESS, EVERY_AGENT};
use crate::model::scope::MAIN;
use crate::model::snapshot::ScopeView;
use crate::model::{IoContext, Result, text};
use crate::ops::context::InProject;
use crate::ops::project::{Added, Close, Init, Notes, OnProjects, Open, Proposal, Register};
use crate::ops::{Context, Operation, config};
use crate::sys::interactive;
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Complaint, Form, Part, Paths};
use crate::tui::theme::Role;
use crate::tui::{attach, views};

pub const ACTIONS: &[Action] = &[
    NEW_PROJECT,
    NOTES,
    OPEN,
    Action::new("close", "End the project's agents and sessions, keeping all else", &[], close)
        .on_row(super::has_target),
];

pub const NEW_PROJECT: Action =
    Action::new("new-project", "Add a project: a repository, any directory, or a clone", &["N"], new);
pub const NOTES: Action = Action::new("notes", "Edit the project's notes", &["w"], notes).on_row(super::has_target);
pub const OPEN: Action =
    Action::new("open", "Bring back this project, and dead agents everywhere, as after a reboot", &["o"], open)
        .on_row(super::has_target);

/// The first screen in a repository that is not yet a project.
pub fn welcome(app: &mut App) {
    if app.options.banner.is_some() || attach::is_in_popup() || crate::git::main_checkout(Path::new(".")).is_none() {
        return;
    }
    match offer_to_register(app, ".".into()) {
        Ok(offer) => app.open(offer.otherwise(|app| app.is_leaving = app.snapshot.projects.is_empty())),
        Err(failure) => app.fail(failure.context("`pm register` cannot take this repository as it is")),
    }
}

fn new(app: &mut App) {
    let parts = [
        Part::line("Clone from", "A URL, if the repository is not on this machine"),
        Part::path("Directory", "", Paths::Directory).holding("~/"),
    ];
    let submit = |[url, typed]: [String; 2], app: &mut App| {
        form::required("Directory", &typed, "Name a directory.")?;
        let expand = |typed: String| app.cx.dirs.expand(typed.as_ref());
        let (path, url) = (expand(typed), given(url).map(|url| expand(url).display().to_string()));
        let is_empty = !path.is_file() && !path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let offer = match url {
            _ if path == app.cx.dirs.home => {
                return Err(Complaint("Directory", "Go on to a directory inside your home.".into()));
            }
            _ if path.is_file() => return Err(Complaint("Directory", "That is a file.".into())),
            Some(_) if !is_empty => {
                return Err(Complaint("Directory", "A clone needs a new or empty directory.".into()));
            }
            url if is_empty => offer_to_start(app, path, url),
            _ => offer_to_register(app, path).map_err(|failure| Complaint("Directory", failure.to_string()))?,
        };
        app.open(offer);
        Ok(None)
    };
    let intro = "A git repository stays where it is. Any other directory, also a new one, can be made one.";
    Form::new("New project", "go on", parts, submit)
        .introduced(Role::Muted, Some(intro.into()))
        .focused_on(1)
        .open(app);
}

fn offer_to_start(app: &App, path: PathBuf, git: Option<String>) -> Confirm {
    let short = app.cx.dirs.abbreviate(&path).display().to_string();
    let first = git.as_ref().map_or_else(|| "run git init".into(), |url| format!("clone {url}"));
    let plan = format!("pm will {first} in main/ inside it, and keep its own state and the worktrees beside that.");
    let init = Init { path: Some(path), git, ..Init::default() };
    offer(app, format!("Start a project in {short}?"), plan, |cx| init.run(cx))
}

fn offer_to_register(app: &App, path: PathBuf) -> Result<Confirm> {
    let (register, short) = (Register { path, git_init: true, ..Register::default() }, |path: &Path| {
        app.cx.dirs.abbreviate(path).display().to_string()
    });
    let (question, plan) = if register.lacks_repository() {
        let plan = "It is not a git repository. pm will make it one, with an empty first commit, and make that a project.\n\n\
            Its files stay as they are. Commit those that features should start with.";
        (format!("Run git init in {}?", app.cx.dirs.abbreviate(&register.path).display()), plan.into())
    } else {
        let Proposal { project, checkout, main_branch } = register.propose(&app.cx)?;
        let plan = [
            format!(
                "{} stays where it is, and no file in it changes. Its main branch is {main_branch}.\n",
                short(&checkout)
            ),
            "pm will create:".into(),
            format!("• {}, for its own state and each feature's worktree", short(&project.root)),
            format!("• an entry in {}", short(&app.cx.registry().dir())),
            format!("• the tmux session {}/main, with an agent that dispatches features for you", project.name),
        ];
        (format!("Make {} a pm project?", project.name), plan.join("\n"))
    };
    Ok(offer(app, question, plan, |cx| register.run(cx)))
}

/// With no harness chosen and the usual one missing, it includes choosing one that is installed.
fn offer(
    app: &App,
    question: String,
    plan: String,
    add: impl FnOnce(&Context) -> Result<Added> + Send + 'static,
) -> Confirm {
    let is_unchosen = app.cx.config(None).is_ok_and(|config| config.global.agents.harness.is_empty());
    let other = harness::first_installed().filter(|name| is_unchosen && *name != DEFAULT_HARNESS);
    let choice =
        other.map(|name| format!("\n\nClaude Code is not installed, so pm will set its agents to run on {name}."));
    let choose = other.map(|name| config::Set {
        key: format!("agents.harness.{EVERY_AGENT}"),
        value: name.into(),
        file: config::InFile { global: true, within: InProject::default() },
    });
    let add = |cx: &Context| choose.map(|choose| choose.run(cx)).transpose().and_then(|_| add(cx));
    Confirm::new(question, plan + &choice.unwrap_or_default(), |app| set_up(app, add)).also_by_enter()
}

fn set_up(app: &mut App, add: impl FnOnce(&Context) -> Result<Added> + Send + 'static) {
    views::show(app, views::agents::TITLE);
    app.jobs.start("Setting up the project", add, |app, added| {
        let next = format!("Press {} to dispatch a feature, or tell main what you want.", app.look.keys.first(&NEW));
        if let Ok(added) = &added {
            app.list.select_when_it_appears(Row::of_scope(&added.name, MAIN));
        }
        app.report(added.map(|_| next));
    });
}

fn notes(app: &mut App) {
    let Some(name) = app.target().map(|target| target.project.name.clone()) else { return };
    let (notes, cx) = (Notes { name: Some(name), within: InProject::default() }, app.cx.clone());
    app.lend(move || notes.path(&cx).and_then(|path| interactive::edit(&path).cannot_at("edit", &path)));
}

/// Another project that was closed on purpose stays so: its agents are stopped, not dead.
fn open(app: &mut App) {
    let Some(selected) = app.target().map(|target| &target.project.name) else { return };
    let has_dead = |scope: &ScopeView| scope.agents.iter().any(|agent| agent.state == State::Dead);
    let wanted = app.snapshot.own_projects().filter(|view| view.name == *selected || view.scopes.iter().any(has_dead));
    let each: Vec<_> = wanted.map(|view| Open { projects: named(&view.name) }).collect();
    app.perform("Opening", |cx| {
        let opened = cx.readable(each.into_iter().map(|open| open.run(cx)));
        Ok(format!(
            "Brought back {}.",
            text::count(opened.iter().flatten().map(|project| project.agents.len()).sum(), "agent")
        ))
    });
}

fn close(app: &mut App) {
    let Some(name) = app.target().map(|target| target.project.name.clone()) else { return };
    let consequence = format!(
        "All its agents and sessions end. {} brings them back on their conversations.",
        app.look.keys.first(&OPEN)
    );
    let (close, done) = (Close { projects: named(&name) }, format!("Closed {name}."));
    app.open(Confirm::of_work(format!("Close {name}?"), consequence, format!("Closing {name}"), |cx| {
        close.run(cx).map(|_| done)
    }));
}

fn named(project: &str) -> OnProjects {
    OnProjects { name: Some(project.into()), ..OnProjects::default() }
}
