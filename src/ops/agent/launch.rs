//! Starting an agent: what it is launched with, and the handoff to its runner.

use std::time::Duration;

use serde::Serialize;

use crate::harness;
use crate::model::config::Config;
use crate::model::journal::Change;
use crate::model::launch::{Arrival, Launch};
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::{Failure, IoContext, Result, name, text};
use crate::ops::context::{NAME_VARIABLE, WORKTREE_VARIABLE};
use crate::ops::{self, Context, session};
use crate::store::{Project, config};
use crate::sys::env::{self, Environment};
use crate::sys::handoff;
use crate::sys::socket::{Connection, Listener};

/// Names the socket on which an agent's hooks reach its runner.
pub const RUNNER_VARIABLE: &str = "PM_RUNNER";

/// A runner reports within 20 s even of a harness that shows nothing.
const ARRIVES_WITHIN: Duration = Duration::from_secs(40);

/// A launch that has passed every check that can be made without starting it.
pub struct Plan {
    launch: Launch,
    pub member: Member,
    notes: Vec<String>,
}

/// A runner that has its launch and has not yet said how it went.
pub struct Starting {
    runner: Connection,
    started: Started,
}

#[derive(Debug, Serialize)]
pub struct Started {
    pub name: String,
    pub scope: String,
    pub harness: String,
    pub outcome: Outcome,
    /// The screen that holds it up. It is left running, and its mail waits.
    pub held: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Fresh,
    Resumed,
    AlreadyRunning,
}

impl Plan {
    pub fn new(cx: &Context, project: &Project, scope: &Scope, name: &str, definition: &str) -> Result<Self> {
        name::check_agent(name)?;
        let config = config::load(&cx.dirs, Some(project))?;
        let settings = config.agent(definition);
        check_harness(&config, &settings.harness, definition)?;
        let is_orchestrator = scope.is_main() && name == ops::project::orchestrator(cx, project)?;
        let docs = is_orchestrator.then(|| project.state().join("docs"));
        let mut plan = Self {
            launch: Launch {
                agent: project.address(&scope.name, name),
                root: project.root.clone(),
                worktree: project.worktree(&scope.name),
                pm: env::own_program().cannot("find pm's own program")?,
                custom: config.custom_harness(&settings.harness).cloned(),
                harness: settings.harness.clone(),
                model: settings.model,
                permissions: settings.permissions,
                instructions: instructions(cx, project, scope, name, definition)?,
                allowed: ops::unasked(is_orchestrator),
                shared_dirs: [project.summaries_dir()].into_iter().chain(docs).collect(),
                resume: None,
            },
            member: Member {
                name: name.into(),
                definition: definition.into(),
                harness: settings.harness,
                active: true,
            },
            notes: settings.dropped,
        };
        plan.check_program()?;
        if scope.member(name).is_ok() {
            plan.resume_if_possible(cx, project);
        }
        Ok(plan)
    }

    fn check_program(&self) -> Result<()> {
        let Launch { harness, worktree, root, .. } = &self.launch;
        let program = harness::adapter(harness).program(&self.launch);
        // A new feature's worktree is yet to be made, and will look like main.
        let dir = if worktree.exists() { worktree.clone() } else { root.join(MAIN) };
        which::which_in(program, std::env::var_os("PATH"), dir).map(drop).map_err(|_| {
            Failure::not_found(
                format!("cannot find `{program}`, which the harness {harness} runs"),
                "install it and put it on PATH, or choose another harness under [agents.harness] in config.toml",
            )
        })
    }

    fn resume_if_possible(&mut self, cx: &Context, project: &Project) {
        let Launch { agent, harness, resume, .. } = &mut self.launch;
        let Some(last) = cx.or_warn(project.agent(&agent.scope, &agent.name).record()).flatten() else { return };
        if last.harness != *harness {
            self.notes.push(format!("its conversation was on {}, so it starts a new one", last.harness));
            return;
        }
        *resume = last.evidence.conversation.filter(|conversation| harness::adapter(harness).can_resume(conversation));
        if resume.is_none() {
            self.notes.push("it had no conversation to resume, so it starts a new one".into());
        }
    }

    /// Starts the runner. The caller has the agent in hand, and no runner of it lives.
    pub fn start(self, cx: &Context, project: &Project) -> Result<Starting> {
        let Launch { agent, worktree, shared_dirs, .. } = &self.launch;
        if !worktree.is_dir() {
            return Err(Failure::not_found(
                format!("the worktree {} is gone", worktree.display()),
                format!("put it back, or remove the feature: pm feat delete {}", agent.scope),
            ));
        }
        shared_dirs.iter().try_for_each(|dir| std::fs::create_dir_all(dir).cannot_at("create", dir))?;
        let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;
        let argv = cx.pm_command(&["runner", &listener.path().to_string_lossy()])?;
        let session = session::open(cx, project, &agent.scope)?;
        match session::agent_pane(cx, project, &agent.scope, &agent.name)? {
            Some(old) => cx.tmux.respawn(&old.pane.id, worktree, &argv)?,
            None => cx.tmux.new_window(&session.session, &agent.name, worktree, &argv)?,
        }
        let environment = self.environment(project, &session.session_name);
        let runner = handoff::give(&listener, &environment, &self.launch).cannot(format_args!("start {agent}"))?;
        let outcome = if self.launch.resume.is_some() { Outcome::Resumed } else { Outcome::Fresh };
        let started = Started { notes: self.notes, ..Started::new(&agent.scope, &self.member, outcome) };
        Ok(Starting { runner, started })
    }

    /// Puts the agent on its team, starts it, and waits for it to come up.
    pub fn carry_out(self, cx: &Context, project: &Project) -> Result<Started> {
        let (scope, Member { name, harness, .. }) = (self.launch.agent.scope.clone(), self.member.clone());
        project.scopes().update(&scope, |scope| scope.enlist(self.member.clone()))?;
        cx.record(project, &scope, Change::AgentStarted { agent: name, harness })?;
        self.start(cx, project)?.arrival()
    }

    fn environment(&self, project: &Project, session: &str) -> Environment {
        let Launch { agent, worktree, pm, .. } = &self.launch;
        let feature = if agent.scope == MAIN { "" } else { &agent.scope };
        let mut environment = neutral_environment();
        for (name, value) in [
            (NAME_VARIABLE, &*agent.name),
            ("PM_SCOPE", &agent.scope),
            ("PM_FEATURE", feature),
            ("PM_SESSION", session),
        ] {
            environment.set(name, value);
        }
        let (root, main) = (&project.root, &project.worktree(MAIN));
        for (name, dir) in [
            (WORKTREE_VARIABLE, worktree),
            ("PM_WORKTREE", worktree),
            ("PWD", worktree),
            ("PM_PROJECT_ROOT", root),
            ("PM_MAIN_WORKTREE", main),
        ] {
            environment.set(name, dir);
        }
        environment.lead_path_with(pm.parent().unwrap_or(pm));
        environment
    }
}

impl Starting {
    pub fn arrival(mut self) -> Result<Started> {
        let who = format!("{}@{}", self.started.name, self.started.scope);
        match self.runner.receive(Some(ARRIVES_WITHIN)).cannot(format_args!("hear from the runner of {who}"))? {
            Arrival::Up => Ok(self.started),
            Arrival::Held(stoppage) => Ok(Started { held: Some(stoppage.reason), ..self.started }),
            Arrival::Exited(stoppage) => Err(Failure::system(
                format!("{who} did not start: {}\n{}", stoppage.reason, stoppage.screen).trim_end(),
                "fix what it reports, then retry",
            )),
        }
    }
}

impl Started {
    pub fn new(scope: &str, member: &Member, outcome: Outcome) -> Self {
        let (name, harness) = (member.name.clone(), member.harness.clone());
        Self { name, scope: scope.into(), harness, outcome, held: None, notes: Vec::new() }
    }

    /// Fails if the agent has not come up, for a caller whose whole job was to bring it up.
    pub fn or_held(self) -> Result<Self> {
        let Some(reason) = &self.held else { return Ok(self) };
        Err(Failure::conflict(
            format!("{}@{} has not come up: {reason}", self.name, self.scope),
            "it is left running and its mail waits; run `pm`, and press enter on it to answer",
        ))
    }
}

/// The caller's environment, without what makes the caller a particular agent or session.
pub fn neutral_environment() -> Environment {
    let harnesses = harness::BUILT_IN.into_iter().chain([harness::adapter("")]);
    let of_sessions = harnesses.flat_map(|harness| harness.session_variables()).copied();
    let mut environment = Environment::current();
    for name in
        of_sessions.chain(crate::git::REDIRECTING_VARIABLES).chain([NAME_VARIABLE, WORKTREE_VARIABLE, RUNNER_VARIABLE])
    {
        environment.remove(name);
    }
    environment
}

fn check_harness(config: &Config, harness: &str, definition: &str) -> Result<()> {
    if harness::built_in(harness).is_some() || config.custom_harness(harness).is_some() {
        return Ok(());
    }
    let custom = [&config.project, &config.global].into_iter().flat_map(|file| file.harness.custom.keys());
    let known: Vec<_> = harness::BUILT_IN.iter().map(|known| known.name()).chain(custom.map(String::as_str)).collect();
    Err(Failure::invalid(
        format!("[agents.harness] gives `{definition}` the unknown harness `{harness}`"),
        format!("use one of {}, or define it under [harness.custom.{harness}]", text::some_of(&known)),
    ))
}

fn instructions(cx: &Context, project: &Project, scope: &Scope, name: &str, definition: &str) -> Result<String> {
    let library = cx.library(Some(project));
    let place = if scope.is_main() { "the main scope".into() } else { format!("the feature `{}`", scope.name) };
    let (baseline, role) = (library.baseline()?, library.definition(definition)?);
    Ok(format!("{baseline}\n{role}\n\nYour name is `{name}`. You work in {place} of the project `{}`.\n", project.name))
}
