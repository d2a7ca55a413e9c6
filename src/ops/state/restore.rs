use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::rebuild::{self, Source};
use super::{Outstanding, Replica, branches, pull, replica};
use crate::git::Git;
use crate::model::ask::Ask;
use crate::model::scope::{MAIN, Scope, Status};
use crate::model::sync::branch_key;
use crate::model::sync::gate::Pending;
use crate::model::{Failure, Result, name, text};
use crate::ops::agent::Started;
use crate::ops::context::InProject;
use crate::ops::feat::create;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked, msg, project};
use crate::store::{Project, file};

/// Rebuild a project on this machine from its remotes: its checkout, state, worktrees and agents
///
/// In a project that is here, it pulls, and brings the features that have no worktree. Agents start on
/// new conversations, and are told where their work stands.
#[derive(Args, Default)]
#[command(group = clap::ArgGroup::new("which").args(["name", "project"]))]
pub struct Restore {
    /// The project [default: every one in the registry]
    pub name: Option<String>,
    /// Its state's remote, for a project that the registry does not have
    #[arg(long, value_name = "URL", requires = "which")]
    pub remote: Option<String>,
    /// Make this its root, instead of where it was on the other machine
    #[arg(long, value_name = "DIR", requires = "which")]
    pub into: Option<PathBuf>,
    /// Start no session and no agent; `pm open` does that later
    #[arg(long)]
    pub no_open: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    pub name: String,
    pub root: PathBuf,
    /// Those that have been given their worktrees.
    pub scopes: Vec<String>,
    pub agents: Vec<Started>,
    /// What could not be restored.
    pub failures: Vec<Failure>,
    #[serde(flatten)]
    pub outstanding: Outstanding,
}

impl Operation for Restore {
    const NAME: &'static str = "restore";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Restored>;

    fn run(self, cx: &Context) -> Result<Vec<Restored>> {
        if let Some(name) = self.name.as_ref().or(self.within.project.as_ref()) {
            return self.restore(cx, name).map(|restored| vec![restored]);
        }
        let restore = |Project { name, root }| {
            let failed =
                |failure| Restored { name: name.clone(), root, failures: vec![failure], ..Restored::default() };
            self.restore(cx, &name).unwrap_or_else(failed)
        };
        Ok(cx.readable(cx.registry().all()?).into_iter().map(restore).collect())
    }
}

impl Restore {
    fn restore(&self, cx: &Context, name: &str) -> Result<Restored> {
        let project = self.project(cx, name)?;
        let replica = Replica::of(cx, Some(project.clone()));
        let mut restored = Restored { name: name.into(), root: project.root.clone(), ..Restored::default() };
        let lock = replica.store().lock()?;
        let url = replica.repository.url()?;
        if url.is_some() {
            pull::pull(&replica).and_then(|_| replica.register())?;
        }
        let mut missing = cx.readable(project.scopes().all()?);
        missing.retain(|scope| project.is_elsewhere(scope) || !file::is_occupied(&project.worktree(&scope.name)));
        if let Some(url) = url.as_ref().filter(|_| !missing.is_empty()) {
            fetch_everything(cx, &project, url)?;
        }
        for scope in &missing {
            match bring(&replica, &Hold::take(cx, &project)?, scope) {
                Ok(()) => restored.scopes.push(scope.name.clone()),
                Err(failure) => restored.failures.push(failure),
            }
        }
        url.map(|_| branches::follow(&replica, &project)).transpose()?;
        drop(lock);

        // Without a permission row that is held, an agent might be allowed more than it is meant to be.
        let then_open = |failure: Failure| {
            let hint = format!("{}, then run `pm open {}`", failure.hint, shell_words::quote(name));
            failure.context("no agent was started").hint(hint)
        };
        let may_start = || super::check_accepted(cx, &project, Pending::is_about_agents).map_err(then_open);
        if !self.no_open && !restored.scopes.is_empty() && cx.or_warn(may_start()).is_some() {
            restored.agents = project::open_scopes(cx, &project, |scope| restored.scopes.contains(&scope.name))?.agents;
        }
        Ok(Restored { outstanding: Outstanding::of(&replica)?, ..restored })
    }

    /// The project, with a checkout.
    fn project(&self, cx: &Context, name: &str) -> Result<Project> {
        name::check_project(name)?;
        let (registry, quoted) = (cx.registry(), shell_words::quote(name));
        let known = registry.find(name)?;
        if let Some(project) = known.clone().filter(Project::is_here) {
            let given = self.remote.as_deref().map(replica::resolve_url).transpose()?;
            if self.into.is_some() || (given.is_some() && given != Replica::of(cx, known).repository.url()?) {
                return Err(Failure::conflict(
                    format!("a project named `{name}` is already at {}", project.root.display()),
                    format!("restore under another name, or run `pm state init --remote URL --project {quoted}`"),
                ));
            }
            return project.checked();
        }
        let url = self.remote.clone().or(registry.remote_of(name)?).ok_or_else(|| {
            Failure::not_found(
                format!("no remote is known for the state of `{name}`"),
                format!(
                    "run `pm restore {quoted} --remote URL`; or, where it is, `pm state init --remote URL`, \
                    `pm state push` and `pm state push --global`, and here `pm state pull --global`"
                ),
            )
        })?;
        let source = Source::fetch(cx, replica::resolve_url(&url)?)?;
        source.rebuild(cx, name, self.into.clone(), known.map(|project| project.root))
    }
}

/// Also what this machine once sent, and what was pushed by hand.
fn fetch_everything(cx: &Context, project: &Project, state_url: &str) -> Result<()> {
    let (git, main) = (Git::at(project.worktree(MAIN)), project.scopes().get(MAIN)?.branch);
    cx.readable(git.code_remote(&main)?.map(|(remote, _)| git.fetch_all(&remote)));
    branches::fetch(&git, (&main, state_url), &project.machines()?).into_iter().for_each(|failure| cx.warn(failure));
    Ok(())
}

/// Gives a scope its branch and its worktree. It counts as here once its team's mail is waiting.
fn bring(replica: &Replica, hold: &Hold, scope: &Scope) -> Result<()> {
    let (&Hold { cx, project, .. }, main) = (hold, hold.git(MAIN));
    let (home, machines) = (project.worktree(&scope.name), project.machines()?);
    if main.tip(&scope.branch)?.is_none() {
        main.set_branch(&scope.branch, &rebuild::furthest(&main, scope, machines.values())?)?;
        cx.readable(main.remote_branch(&scope.branch)?.map(|(upstream, ..)| main.follow(&scope.branch, &upstream)));
    }
    let scopes = cx.readable(project.scopes().all()?);
    if let Some(base) = scope.base.as_ref().filter(|base| scopes.iter().all(|other| other.branch != **base))
        && let (None, Some((.., tip))) = (main.tip(base)?, main.remote_branch(base)?)
    {
        main.create_branch(base, &tip)?;
    }
    if !scope.is_main() {
        check_out(hold, scope)?;
        create::furnish(cx, project, scope)?;
        replica.store().update_ledger(|ledger| ledger.unprepared.insert(scope.id.clone()))?;
    }
    if !project.is_elsewhere(scope) {
        return Ok(());
    }
    let left: Vec<_> = machines.values().filter_map(|machine| machine.left_behind.get(branch_key(scope))).collect();
    let left = (!left.is_empty()).then(|| text::some_of(&left));
    if let Some(work) = &left {
        let cause = format!("`{}` has work that stayed on another machine: {work}", scope.name);
        cx.warn(Failure::conflict(cause, "commit it and run `pm state push` there, then `pm state pull` here"));
    }
    msg::notify_team(cx, project, scope, &briefing(project, &Git::at(home), scope, left)?)?;
    project.set_elsewhere(&scope.id, false)
}

fn check_out(hold: &Hold, scope: &Scope) -> Result<()> {
    let (main, home) = (hold.git(MAIN), hold.project.worktree(&scope.name));
    match main.worktrees()?.into_iter().find(|worktree| worktree.path == home) {
        // An attempt that was cut short made it.
        Some(_) if home.exists() => return Ok(()),
        Some(gone) => main.forget_worktree(&gone, &scope.id)?,
        None if file::is_occupied(&home) => {
            return Err(Failure::conflict(format!("{} is in the way", home.display()), "move it away, then retry"));
        }
        None => {}
    }
    main.add_worktree_without_hooks(&home, &scope.branch)
}

/// All that an agent with no conversation needs in order to go on.
fn briefing(project: &Project, own: &Git, scope: &Scope, left_behind: Option<String>) -> Result<String> {
    let mut parts = vec![
        "This work has moved here from another machine. Your conversation, mail and attachments did not.".to_owned(),
    ];
    let Some(base) = &scope.base else {
        parts.push("`pm status` and `pm recap` say where things stand. Nothing is asked of you yet.".into());
        return Ok(parts.join("\n\n"));
    };
    let commits = own.tip(base)?.map(|base| own.subjects(&base, "HEAD")).transpose()?.unwrap_or_default();
    parts
        .push(format!("Its commits on top of `{base}`: {}. `pm feat diff` shows the change.", text::some_of(&commits)));
    parts.extend(left_behind.map(|work| format!("This stayed on the other machine: {work}.")));
    parts.extend(scope.tasks.first().map(|id| format!("`pm task show {id}` has its task as it stands now.")));
    parts.extend(project.summary(&scope.name)?.text()?.map(|_| "`pm feat summary show` has its summary.".into()));
    let ask = project.shelf::<Ask>().all()?.into_iter().flatten().find(|ask| ask.scope.id == scope.id);
    parts.push(match (scope.status, ask.map(|ask| ask.question).or(scope.reason.clone())) {
        (_, Some(question)) => format!("It waits for the person's answer to: {question}\nEnd your turn."),
        (Status::Wip, None) => "It is unfinished. Go on if by `pm workflow show` the next step is yours, and else end \
            your turn: each of your team has this message."
            .into(),
        (status, None) => format!("It is {status}, and waits for the person. End your turn."),
    });
    parts.extend(project.brief(scope)?.map(|brief| format!("The team's brief was:\n\n{brief}")));
    Ok(parts.join("\n\n"))
}
