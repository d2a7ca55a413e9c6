//! The home project, and the supervisor in it that looks after the whole machine.

mod survey;

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

pub use self::survey::{Found, Survey};
use super::agent::{Spawn, Started};
use super::context::InScope;
use super::hold::hold_registry;
use super::{Context, Operation, Unasked, harness, msg, project, session, tmux};
use crate::git::Git;
use crate::model::agent::Pane;
use crate::model::scope::MAIN;
use crate::model::{Failure, IoContext, Result};
use crate::store::{Project, config, file};

pub const SUPERVISOR: &str = "supervisor";
/// The second is for a person who has a project named like the first.
const NAMES: [&str; 2] = ["home", "pm-home"];
const WELCOME: &str =
    "The person has just run `pm onboard` and is looking at you. Onboard them, as your pm-admin skill says.";

/// Set this machine up, and talk to the supervisor: one agent that looks after every project
///
/// It reports on the harnesses, offers to add pm to your tmux config, makes the home project and takes you to
/// its session. After that it just opens home.
#[derive(Args, Default)]
pub struct Onboard {
    /// The harness that the supervisor runs on [default: ask, if there is a choice]
    #[arg(long, value_name = "NAME")]
    pub harness: Option<String>,
    /// Add the plugin's line to your tmux config without asking
    #[arg(long)]
    pub tmux_line: bool,
    /// What a front end has found already, in order to ask its questions.
    #[arg(skip)]
    pub survey: Option<Survey>,
}

#[derive(Debug, Serialize)]
pub struct Onboarded {
    /// None if home was there already.
    #[serde(flatten)]
    pub survey: Option<Survey>,
    pub tmux_line: Option<LineAdded>,
    pub name: String,
    pub root: PathBuf,
    pub supervisor: Started,
    #[serde(skip)]
    pub pane: Pane,
}

#[derive(Debug, Serialize)]
pub struct LineAdded {
    pub path: PathBuf,
    pub backup: Option<PathBuf>,
}

impl Operation for Onboard {
    const NAME: &'static str = "onboard";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Onboarded;

    fn run(self, cx: &Context) -> Result<Onboarded> {
        let known = home(cx)?;
        let survey = known.is_none().then(|| self.survey.map_or_else(|| Survey::of(cx), Ok)).transpose()?;
        let chosen = self.harness.map(Ok).or_else(|| survey.as_ref().map(Survey::likeliest)).transpose()?;
        chosen.as_ref().map_or(Ok(()), |name| choose_harness(cx, name))?;
        let tmux_line = self.tmux_line.then(|| cx.or_warn(add_tmux_line(cx))).flatten().flatten();
        let home = known.map_or_else(|| set_up_home(cx), Ok)?;

        let name = project::orchestrator(cx, &home)?;
        let supervisor = Spawn { name, agent: None, place: InScope::named(&home.name, MAIN) }.start(cx)?;
        if let Some(chosen) = chosen.filter(|chosen| *chosen != supervisor.harness) {
            let hint =
                format!("`pm agent restart {}@main@{}` moves it, to a new conversation", supervisor.name, home.name);
            cx.warn(Failure::conflict(format!("the supervisor is not yet on {chosen}"), hint));
        }
        cx.or_warn(project::open_sessions(cx, &home));
        let pane = session::entrance(cx, &home, MAIN, Some(&supervisor.name))?;
        Ok(Onboarded { survey, tmux_line, name: home.name, root: home.root, supervisor, pane })
    }
}

/// The home project, if this machine has been onboarded.
pub fn home(cx: &Context) -> Result<Option<Project>> {
    let named = cx.config(None)?.global.home.map(|name| cx.registry().find(&name)).transpose()?.flatten();
    named.filter(Project::is_here).map(Project::checked).transpose()
}

/// Home's agents see every project, but features are for each project's own orchestrator to start.
pub fn check_may_dispatch(cx: &Context, project: &Project) -> Result<()> {
    let own = cx.here().ok().flatten().filter(|here| cx.caller.is_agent && here.project != *project);
    if own.is_some_and(|here| cx.config(None).is_ok_and(|config| config.is_home(&here.project.name))) {
        let (orchestrator, name) = (project::orchestrator(cx, project)?, shell_words::quote(&project.name));
        return Err(Failure::conflict(
            "the supervisor does not start features in other projects",
            format!("ask its orchestrator to: pm msg send {orchestrator} --project {name} 'the brief'"),
        ));
    }
    Ok(())
}

fn choose_harness(cx: &Context, name: &str) -> Result<()> {
    harness::check_known(&cx.config(None)?, name)?;
    if let Some(Err(_)) = crate::harness::built_in(name).map(|known| which::which(known.facts().program)) {
        return Err(Failure::not_found(format!("{name} is not installed"), "install it, or choose another harness"));
    }
    config::edit(&cx.dirs, None, &["agents", "harness", SUPERVISOR].map(String::from), Some(&name.into()))
}

/// Each step can be taken again, and the setting comes last.
fn set_up_home(cx: &Context) -> Result<Project> {
    let lock = hold_registry(cx)?;
    let home = place_home(cx)?;
    let checkout = Git::at(home.worktree(MAIN));
    if !file::is_occupied(&checkout.dir.join(".git")) {
        checkout.init()?;
    }
    if checkout.head().is_err() {
        checkout.commit_nothing_plainly("Start the project")?;
    }
    if cx.registry().find(&home.name)?.as_ref() != Some(&home) || !home.is_here() {
        project::enrol(cx, &home, &project::main_branch(&checkout.dir)?)?;
    }
    drop(lock);
    home.seat_supervisor()?;
    msg::notify(cx, &home, (MAIN, &project::orchestrator(cx, &home)?), MAIN, WELCOME)?;
    config::edit(&cx.dirs, None, &["home".into()], Some(&home.name.as_str().into())).map(|()| home)
}

/// One that was restored or half made, or else a new one.
fn place_home(cx: &Context) -> Result<Project> {
    let (root, registry) = (cx.dirs.home_project(), cx.registry());
    let is_home = |project: &Project| {
        root.canonicalize().is_ok_and(|root| root == project.root)
            || project::orchestrator(cx, project).is_ok_and(|first| first == SUPERVISOR)
    };
    if let Some(home) = registry.all()?.into_iter().flatten().find(|project| project.is_here() && is_home(project)) {
        return home.checked();
    }
    for name in NAMES {
        match registry.find(name)? {
            Some(other) if other.is_here() => continue,
            Some(_) if registry.remote_of(name)?.is_some() => {
                return Err(Failure::conflict(
                    format!("the project `{name}` is on another machine"),
                    format!("bring it here with `pm restore {name}`, or forget it with `pm delete {name}`; then retry"),
                ));
            }
            _ => std::fs::create_dir_all(root.join(MAIN)).cannot_at("create", &root)?,
        }
        return Ok(Project { name: name.into(), root: root.canonicalize().cannot_at("resolve", &root)? });
    }
    Err(Failure::conflict(
        format!("there are projects named {} already", NAMES.join(" and ")),
        "delete one, then retry",
    ))
}

fn add_tmux_line(cx: &Context) -> Result<Option<LineAdded>> {
    let Some(path) = cx.dirs.tmux_config_to_extend()? else { return Ok(None) };
    let backup = cx.dirs.extend_tmux_config(&path)?;
    // The server has read its config already.
    cx.or_warn(tmux::Init {}.run(cx));
    Ok(Some(LineAdded { path, backup }))
}
