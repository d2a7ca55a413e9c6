//! Who is calling, and from where.

mod target;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::Timestamp;

pub use self::target::{InProject, InScope, OnAgent};
use super::machine::{self, Links};
use crate::model::address::Address;
use crate::model::config::Config;
use crate::model::journal::{Change, Entry};
use crate::model::scope::{MAIN, Scope};
use crate::model::transcript::Kind;
use crate::model::{Failure, Result, address, name, text};
use crate::store::library::Library;
use crate::store::registry::Registry;
use crate::store::{Dirs, Project, config};
use crate::sys::env;
use crate::tmux::Tmux;
use crate::{git, harness};

pub const NAME_VARIABLE: &str = "PM_AGENT_NAME";
pub const WORKTREE_VARIABLE: &str = "PM_AGENT_WORKTREE";

#[derive(Clone, Debug)]
pub struct Context {
    pub dirs: Dirs,
    pub tmux: Tmux,
    pub caller: Caller,
    pub links: Links,
    /// Canonical. An agent is where it was launched, wherever its shell has gone since.
    origin: PathBuf,
    here: OnceLock<Result<Option<Here>>>,
    warnings: Arc<Mutex<Vec<Failure>>>,
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub name: String,
    pub is_agent: bool,
    /// A custom agent's conversation, which its own calls to pm make up.
    pub transcript: Option<PathBuf>,
    /// The harness, if it is a session of one that pm did not start.
    pub visiting_from: Option<String>,
}

impl Caller {
    fn named(name: String) -> Self {
        Self { name, is_agent: false, transcript: None, visiting_from: None }
    }

    /// Each session has a name of its own.
    pub fn visitor(harness: &str, session: &str) -> Self {
        let name = format!("{}-{}", name::of_person(text::head(harness, 40)), &text::digest(session)[..6]);
        Self { visiting_from: Some(harness.into()), ..Self::named(name) }
    }

    pub fn is_person(&self) -> bool {
        !self.is_agent && self.visiting_from.is_none()
    }
}

#[derive(Clone, Debug)]
pub struct Here {
    pub project: Project,
    pub scope: String,
}

impl Context {
    pub fn from_env() -> Result<Self> {
        let agent = env::var(NAME_VARIABLE);
        if let Some(agent) = &agent {
            name::check_agent(agent).map_err(|failure| failure.context(NAME_VARIABLE))?;
        }
        let caller = match (agent, harness::surrounding_session()) {
            (Some(name), _) => Caller {
                is_agent: true,
                transcript: env::var(harness::TRANSCRIPT_VARIABLE).map(Into::into),
                ..Caller::named(name)
            },
            (None, Some((harness, session))) => Caller::visitor(harness, &session),
            (None, None) => Caller::named(person()),
        };
        let origin = env::var(WORKTREE_VARIABLE).unwrap_or_else(|| ".".into());
        // A shell can be left in a worktree that is gone; commands that name their target still work.
        let origin = Path::new(&origin).canonicalize().unwrap_or_default();
        Ok(Self {
            dirs: Dirs::from_env()?,
            tmux: Tmux::from_env(),
            caller,
            links: Links::default(),
            origin,
            here: OnceLock::new(),
            warnings: Arc::default(),
        })
    }

    /// The same machine, with someone who is no agent as the caller.
    pub fn acting_as(&self, name: &str) -> Self {
        self.moved(Caller::named(name.into()), PathBuf::new())
    }

    /// The same machine, with another caller in a canonical directory.
    pub fn moved(&self, caller: Caller, origin: PathBuf) -> Self {
        Self { caller, origin, here: OnceLock::new(), ..self.clone() }
    }

    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// The same caller, with warnings of its own.
    pub fn apart(&self) -> Self {
        Self { warnings: Arc::default(), ..self.clone() }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    /// Notes a failure that the operation goes on without.
    pub fn warn(&self, failure: Failure) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&failure) {
            warnings.push(failure);
        }
    }

    /// The value, or a warning in its place.
    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|failure| self.warn(failure)).ok()
    }

    /// What could be read of several files, with a warning for each of the others.
    pub fn readable<T>(&self, results: impl IntoIterator<Item = Result<T>>) -> Vec<T> {
        results.into_iter().filter_map(|result| self.or_warn(result)).collect()
    }

    /// The warnings so far, for the front end to show.
    pub fn take_warnings(&self) -> Vec<Failure> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn registry(&self) -> Registry<'_> {
        Registry(&self.dirs)
    }

    pub fn config(&self, project: Option<&Project>) -> Result<Config> {
        config::load(&self.dirs, project)
    }

    pub fn library<'a>(&'a self, project: Option<&'a Project>) -> Result<Library<'a>> {
        Ok(Library { dirs: &self.dirs, project, disabled: self.config(None)?.global.bundled.disable })
    }

    /// This program, followed by `args`.
    pub fn pm_command(&self, args: &[&str]) -> Result<Vec<String>> {
        let pm = env::own_program()?;
        Ok([&*pm.to_string_lossy()].iter().chain(args).map(|word| (*word).into()).collect())
    }

    /// The project and scope that the caller is in, if any.
    pub fn here(&self) -> Result<Option<&Here>> {
        self.here.get_or_init(|| self.find_here()).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub fn project(&self, flag: &InProject) -> Result<Project> {
        match &flag.project {
            Some(name) => self.registry().get(name).map_err(|missing| machine::explain(self, name, missing))?.checked(),
            None => self.here()?.map(|here| here.project.clone()).ok_or_else(|| {
                Failure::not_found(
                    "this directory is not in a pm project",
                    "name one with --project, or run `pm register` in a git repository",
                )
            }),
        }
    }

    /// For what also makes sense outside every project.
    pub fn project_if_any(&self, flag: &InProject) -> Result<Option<Project>> {
        (flag.project.is_some() || self.here()?.is_some()).then(|| self.project(flag)).transpose()
    }

    /// The project that is meant, or with `all` or outside one, every project.
    pub fn one_or_all(&self, flag: &InProject, all: bool) -> Result<Vec<Project>> {
        let one = if all { None } else { self.project_if_any(flag)? };
        one.map_or_else(|| self.projects(), |project| Ok(vec![project]))
    }

    /// Every project on this machine, with a warning for each that cannot be opened.
    pub fn projects(&self) -> Result<Vec<Project>> {
        Ok(self.readable(self.registry().on_this_machine()?))
    }

    /// The caller's own scope, if the caller is in `project`.
    pub fn own_scope(&self, project: &Project) -> Option<&str> {
        self.here().ok()?.filter(|here| here.project == *project).map(|here| here.scope.as_str())
    }

    /// The scope that the flags name, else the caller's own, else `main`.
    pub fn scope(&self, flags: &InScope) -> Result<(Project, Scope)> {
        let project = self.project(&flags.within)?;
        let scope = project.scopes().get(flags.scope.as_deref().or(self.own_scope(&project)).unwrap_or(MAIN))?;
        Ok((project, scope))
    }

    /// The scope and name of an agent written as `name`, `name@scope` or `name@scope@project`.
    pub fn agent(&self, written: &str, flags: &InScope) -> Result<(Project, Scope, String)> {
        let (name, scope, project) = address::split(written);
        let within = project.map_or_else(|| flags.within.clone(), InProject::named);
        let (project, scope) = self.scope(&InScope { within, ..flags.clone() }.or_feature(scope.map(Into::into)))?;
        Ok((project, scope, name.into()))
    }

    /// Outside every project the caller counts as in `main` of none.
    pub fn own_address(&self) -> Address {
        match self.here() {
            Ok(Some(here)) => here.project.address(&here.scope, &self.caller.name),
            _ => Address { name: self.caller.name.clone(), scope: MAIN.into(), project: String::new() },
        }
    }

    /// Whether the caller is an agent of `scope`, and would end with it.
    pub fn is_agent_of(&self, project: &Project, scope: &str) -> bool {
        self.caller.is_agent && self.own_scope(project) == Some(scope)
    }

    pub fn is_agent(&self, project: &Project, scope: &str, name: &str) -> bool {
        self.is_agent_of(project, scope) && self.caller.name == name
    }

    /// The caller as the journal names it.
    pub fn actor(&self, project: &Project) -> String {
        if self.caller.is_agent { self.own_address().seen_from(&project.name) } else { self.caller.name.clone() }
    }

    pub fn record(&self, project: &Project, scope: &str, change: Change) -> Result<()> {
        project.record(&self.dirs, &Entry { at: self.now(), by: self.actor(project), scope: scope.into(), change })
    }

    /// Adds to the caller's conversation, if it is a custom agent.
    pub fn narrate(&self, kind: Kind, text: impl FnOnce() -> String) {
        if let Some(transcript) = &self.caller.transcript {
            harness::append_entry(transcript, kind, &text());
        }
    }

    fn find_here(&self) -> Result<Option<Here>> {
        let (projects, unreadable): (Vec<_>, Vec<_>) = self.registry().all()?.into_iter().partition(Result::is_ok);
        let projects: Vec<_> = projects.into_iter().flatten().collect();
        // Projects can nest, so the nearest directory decides.
        let owner = |dir: &Path| {
            let bases = projects
                .iter()
                .flat_map(|project| [(project.root.clone(), project), (project.worktree(MAIN), project)]);
            bases.filter(|(base, _)| dir.starts_with(base)).max_by_key(|(base, _)| base.as_os_str().len())
        };
        let found = owner(&self.origin).or_else(|| owner(&git::main_checkout(&self.origin)?));
        let Some((_, project)) = found else {
            return unreadable.into_iter().next().transpose().map(|_| None);
        };
        let below_root = self.origin.strip_prefix(&project.root).ok().and_then(|rest| rest.iter().next()?.to_str());
        let scope = below_root.filter(|name| project.scopes().exists(name)).unwrap_or(MAIN).into();
        Ok(Some(Here { project: project.clone().checked()?, scope }))
    }
}

/// The name of the person at this machine.
pub fn person() -> String {
    name::of_person(&env::var("USER").unwrap_or_default())
}
