//! Starting an agent: what it is launched with, and the handoff to its runner.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::harness;
use crate::model::agent::{Conversation, Record};
use crate::model::config::Row;
use crate::model::journal::Change;
use crate::model::launch::{Arrival, Launch};
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::{Failure, IoContext, Result, name};
use crate::ops::context::{NAME_VARIABLE, WORKTREE_VARIABLE};
use crate::ops::{self, Context, session, sideline};
use crate::store::Project;
use crate::store::library::{Kind, Library};
use crate::sys::env::{self, Environment};
use crate::sys::handoff;
use crate::sys::lock::Lock;
use crate::sys::socket::{Connection, Listener};

/// A runner reports within 20 s of starting a harness, and preparing one can take a minute.
const ARRIVES_WITHIN: Duration = Duration::from_secs(120);

/// A launch that has passed every check that can be made without starting it.
pub struct Plan {
    launch: Launch,
    pub member: Member,
    /// What the person should know about how it is launched.
    pub notes: Vec<String>,
}

/// A runner that has its launch and has not yet said how it went.
pub struct Starting {
    runner: Connection,
    _in_hand: Lock,
    started: Started,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Started {
    pub name: String,
    pub scope: String,
    pub harness: String,
    pub outcome: Outcome,
    /// The screen that holds it up. It is left running, and its mail waits.
    pub held: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Fresh,
    Resumed,
    Forked,
    AlreadyRunning,
}

impl Plan {
    pub fn new(cx: &Context, project: &Project, scope: &Scope, name: &str, definition: &str) -> Result<Self> {
        name::check_agent(name)?;
        let (config, library) = (cx.config(Some(project))?, cx.library(Some(project))?);
        let settings = config.agent(definition).varied(&scope.variant.clone().unwrap_or_default());
        let harness = settings.harness().to_owned();
        ops::harness::check_chosen(cx, Some(project), &config, &settings)?;
        let is_orchestrator =
            scope.is_main() && ops::project::orchestrator(cx, project).is_ok_and(|first| first == name);
        let docs = is_orchestrator.then(|| project.docs().dir);
        let mut plan = Self {
            launch: Launch {
                agent: project.address(&scope.name, name),
                root: project.root.clone(),
                worktree: project.worktree(&scope.name),
                pm: env::own_program()?,
                custom: config.custom_harness(&harness).filter(|_| harness::built_in(&harness).is_none()).cloned(),
                harness: harness.clone(),
                model: Row::value(settings.model.as_ref()).map(Into::into),
                permissions: Row::value(settings.permissions.as_ref()).map(Into::into),
                instructions: instructions(&library, project, scope, name, definition)?,
                allowed: ops::unasked(is_orchestrator),
                shared_dirs: [project.summaries_dir(), project.attachments_dir()].into_iter().chain(docs).collect(),
                off_limits: (!scope.is_main()).then(|| project.worktree(MAIN)),
                skills: library.skills(is_orchestrator && config.is_home(&project.name))?,
                commands: library.all_prose(Kind::Command)?,
                has_tools: config.first(|file| file.agents.mcp).unwrap_or(true),
                park_after: config.park_after(),
                retry_after: config.limit(|file| file.agents.retry_after, Duration::from_secs(30)),
                resume: None,
                fork: false,
                has_moved: false,
            },
            member: Member { name: name.into(), definition: definition.into(), harness, active: true },
            notes: settings.dropped,
        };
        plan.notes.extend(harness::adapter(&plan.launch.harness).vet(&plan.launch)?);
        plan.check_program().map(|()| plan)
    }

    /// The plan that a member of a team would be started with now.
    pub fn of(cx: &Context, project: &Project, scope: &Scope, member: &Member) -> Result<Self> {
        Self::new(cx, project, scope, &member.name, &member.definition)
    }

    pub fn differs_from(&self, running: &Record) -> bool {
        self.launch.fingerprint() != running.fingerprint
    }

    /// Goes on with the agent's last conversation, or notes why it cannot.
    pub fn resuming(mut self, cx: &Context, project: &Project) -> Self {
        let Launch { agent, .. } = &self.launch;
        let last = cx.or_warn(project.agent(&agent.scope, &agent.name).record()).flatten();
        // A conversation is tied to its directory, so in another it goes on as a copy.
        let has_moved = last.as_ref().is_some_and(|last| last.worktree != self.launch.worktree);
        match last.map(|last| self.conversation_of(last)) {
            Some(Ok((conversation, is_source))) => {
                // The source of a fork may be from before a move too.
                let has_moved = has_moved || is_source;
                self.launch = Launch { resume: Some(conversation), fork: has_moved, has_moved, ..self.launch };
            }
            Some(Err(why)) => self.notes.push(format!("{why}, so it starts a new one")),
            None => {}
        }
        self
    }

    pub fn forking(mut self, source: Option<Record>) -> Result<Self> {
        let conversation =
            source.ok_or_else(|| "it has never run".into()).and_then(|source| self.conversation_of(source));
        let refusal = |why| {
            Failure::conflict(format!("that agent cannot be forked: {why}"), "start a new one with `pm agent spawn`")
        };
        (self.launch.resume, self.launch.fork) = (Some(conversation.map_err(refusal)?.0), true);
        Ok(self)
    }

    fn conversation_of(&self, last: Record) -> Result<(Conversation, bool), String> {
        if last.harness != self.launch.harness {
            return Err(format!("its conversation was on {}, not {}", last.harness, self.launch.harness));
        }
        harness::continuation(&last).ok_or_else(|| "it has had no conversation to go on with".into())
    }

    fn check_program(&self) -> Result<()> {
        let Launch { harness, worktree, root, .. } = &self.launch;
        let program = harness::program(&self.launch);
        // A new feature's worktree is yet to be made, and will look like main.
        let dir = if worktree.exists() { worktree.clone() } else { root.join(MAIN) };
        which::which_in(program, std::env::var_os("PATH"), dir).map(drop).map_err(|_| {
            let other = harness::first_installed().unwrap_or("NAME");
            Failure::not_found(
                format!("cannot find `{program}`, which the harness {harness} runs"),
                format!(
                    "install it and put it on PATH, or use another: pm config set --global 'agents.harness.*' {other}"
                ),
            )
        })
    }

    /// Starts the runner of an agent that has none.
    pub fn start(self, cx: &Context, project: &Project, _in_hand: Lock) -> Result<Starting> {
        let Launch { agent, worktree, shared_dirs, .. } = &self.launch;
        if !worktree.is_dir() {
            return Err(Failure::not_found(
                format!("the worktree {} is gone", worktree.display()),
                format!("put it back, or remove the feature: pm feat delete {}", agent.scope),
            ));
        }
        shared_dirs.iter().try_for_each(|dir| std::fs::create_dir_all(dir).cannot_at("create", dir))?;
        let conduct = project.conduct(&agent.to_string());
        if self.launch.resume.is_none() && conduct.last_heard().is_some() {
            // A custom harness has no hook to say that its conversation is a new one.
            cx.or_warn(conduct.update(|conduct| conduct.talk = Default::default()));
        }
        let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;
        let argv = cx.pm_command(&["runner", &listener.path().to_string_lossy()])?;
        let (session, old) = session::open_for(cx, project, &agent.scope, &agent.name)?;
        match old.first() {
            Some(old) => cx.tmux.respawn(&old.pane.id, worktree, &argv)?,
            None => cx.tmux.new_window(&session.session, &agent.name, worktree, &argv)?,
        }
        let mut environment =
            sideline::environment(cx, project, &project.scopes().get(&agent.scope)?, &session.session_name)?;
        environment.set(NAME_VARIABLE, &agent.name);
        environment.set(WORKTREE_VARIABLE, worktree);
        let runner = handoff::give(&listener, &environment, &self.launch).cannot(format_args!("start {agent}"))?;
        let outcome = match self.launch.resume {
            Some(_) if self.launch.fork => Outcome::Forked,
            Some(_) => Outcome::Resumed,
            None => Outcome::Fresh,
        };
        let started = Started { notes: self.notes, ..Started::new(&agent.scope, &self.member, outcome) };
        Ok(Starting { runner, _in_hand, started })
    }

    /// Puts the agent on its team, as active and on this harness.
    pub fn enlist(self, project: &Project) -> Result<Self> {
        project.scopes().update(&self.launch.agent.scope, |scope| scope.enlist(self.member.clone())).map(|()| self)
    }

    /// Enlists the agent, starts it, and waits for it to come up.
    pub fn carry_out(self, cx: &Context, project: &Project, in_hand: Lock) -> Result<Started> {
        project.check_is_not_elsewhere(&project.scopes().get(&self.launch.agent.scope)?)?;
        let Member { name, harness, .. } = self.member.clone();
        cx.record(project, &self.launch.agent.scope, Change::AgentStarted { agent: name, harness })?;
        self.enlist(project)?.start(cx, project, in_hand)?.arrival()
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
    let of_sessions = harnesses.flat_map(|harness| harness.facts().session_variables).copied();
    let mut environment = Environment::current();
    for name in of_sessions.chain(crate::git::REDIRECTING_VARIABLES).chain(crate::sys::fault::VARIABLES).chain([
        NAME_VARIABLE,
        WORKTREE_VARIABLE,
        harness::RUNNER_VARIABLE,
        harness::Site::HATCH_VARIABLE,
    ]) {
        environment.remove(name);
    }
    environment
}

fn instructions(library: &Library, project: &Project, scope: &Scope, name: &str, definition: &str) -> Result<String> {
    let place = if scope.is_main() { "the main scope".into() } else { format!("the feature `{}`", scope.name) };
    let (baseline, role) = (library.baseline()?, library.definition(definition)?);
    Ok(format!("{baseline}\n{role}\n\nYour name is `{name}`. You work in {place} of the project `{}`.\n", project.name))
}
