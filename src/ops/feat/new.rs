use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::retire;
use crate::git::Git;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::workflow::{ORCHESTRATOR, SOLO, Workflow};
use crate::model::{Failure, Result, message, name, text};
use crate::ops::agent::Started;
use crate::ops::agent::launch::{Plan, Starting};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked, harness, msg, session, snapshot};
use crate::store::project::Guarded;
use crate::store::{Project, file};

/// Start a feature: a branch, a worktree, a tmux session and, given a brief or a workflow, a team
#[derive(Args, Clone, Default)]
pub struct New {
    /// The branch to create. With `/` as `-`, it names the feature too
    pub name: String,
    /// The team to start; see `pm workflow list` [default with a brief: solo]
    #[arg(long, value_name = "NAME")]
    pub workflow: Option<String>,
    /// The brief for the team; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub context: Option<String>,
    /// The feature or branch to start from and merge into [default: the one you are in]
    #[arg(long, value_name = "NAME")]
    pub base: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Created {
    pub name: String,
    pub branch: String,
    pub base: String,
    pub worktree: PathBuf,
    pub workflow: Option<String>,
    pub agents: Vec<Started>,
}

impl Operation for New {
    const NAME: &'static str = "feat new";
    const UNASKED: Unasked = Unasked::Orchestrator;
    type Output = Created;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.context.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Created> {
        let name = name::feature_of_branch(&self.name)?;
        Git::check_branch_name(&self.name)?;
        self.context.as_deref().map_or(Ok(()), message::check_body)?;
        let project = cx.project(&self.within)?;
        let (base, workflow) = (self.base(cx, &project)?, self.workflow(cx, &project)?);
        let mut scope = Scope::new(&name, &self.name, cx.now());
        let team = workflow.iter().flat_map(|workflow| &workflow.team.agents);
        let plans = team.map(|agent| Plan::new(cx, &project, &scope, agent, agent)).collect::<Result<Vec<_>>>()?;
        scope.team = plans.iter().map(|plan| plan.member.clone()).collect();
        (scope.base, scope.workflow) = (Some(base.clone()), workflow.as_ref().map(|workflow| workflow.name.clone()));

        let lock = project.lock(Guarded::Lifecycle)?;
        check_room(cx, &project)?;
        let commit = starting_point(&project, &scope, &base)?;
        let build = || {
            Git::at(project.worktree(MAIN)).add_worktree(&project.worktree(&name), &scope.branch, &commit)?;
            harness::copy_customs(&project, &scope)?;
            let in_hand: Result<Vec<_>> =
                scope.team.iter().map(|member| project.agent(&name, &member.name).take_in_hand()).collect();
            let _in_hand = in_hand?;
            project.scopes().create(&scope)?;
            drop(lock);
            if let Some((workflow, brief)) = workflow.as_ref().zip(self.context.as_ref()) {
                workflow
                    .team
                    .briefed()
                    .iter()
                    .try_for_each(|agent| msg::notify(cx, &project, (&name, agent), &name, brief))?;
            }
            session::open(cx, &project, &name)?;
            let starting = plans.into_iter().map(|plan| plan.start(cx, &project)).collect::<Result<Vec<_>>>()?;
            starting.into_iter().map(Starting::arrival).collect::<Result<_>>()
        };
        let agents = build().inspect_err(|_| {
            cx.or_warn(
                retire::roll_back(cx, &project, &scope, &commit).map_err(|left| left.context("cannot clean up")),
            );
        })?;
        cx.record(
            &project,
            &name,
            Change::FeatureCreated { branch: scope.branch.clone(), base: base.clone(), commit },
        )?;
        Ok(Created {
            worktree: project.worktree(&name),
            name,
            branch: scope.branch,
            base,
            workflow: scope.workflow,
            agents,
        })
    }
}

impl New {
    fn base(&self, cx: &Context, project: &Project) -> Result<String> {
        let named = self.base.as_deref().or(cx.own_scope(project)).unwrap_or(MAIN);
        let is_scope = name::check_word("feature", named).is_ok() && project.scopes().exists(named);
        if is_scope { Ok(project.scopes().get(named)?.branch) } else { Ok(named.into()) }
    }

    fn workflow(&self, cx: &Context, project: &Project) -> Result<Option<Workflow>> {
        let name = self.workflow.as_deref().or(self.context.as_ref().map(|_| SOLO));
        if name == Some(ORCHESTRATOR) {
            return Err(Failure::invalid("the orchestrator workflow is for `main` alone", "see `pm workflow list`"));
        }
        let workflow = name.map(|name| cx.library(Some(project))?.workflow(name)).transpose()?;
        match workflow.as_ref().and_then(|workflow| workflow.unavailable.clone()) {
            Some(why) => Err(Failure::conflict(why, "choose another workflow, or give it that definition")),
            None => Ok(workflow),
        }
    }
}

fn check_room(cx: &Context, project: &Project) -> Result<()> {
    let Some(limit) = cx.config(Some(project))?.first(|file| file.project.max_features) else { return Ok(()) };
    let live = snapshot::live_features(project)?;
    if live.len() < limit {
        return Ok(());
    }
    Err(Failure::conflict(
        format!("project.max_features is {limit}, and these are open: {}", text::some_of(&live)),
        "merge or delete one, or raise the limit with `pm config set project.max_features N`",
    ))
}

/// The commit to branch from, once it is certain that nothing of the feature exists yet.
fn starting_point(project: &Project, scope: &Scope, base: &str) -> Result<String> {
    let (name, worktree) = (&scope.name, project.worktree(&scope.name));
    let taken = |what: String| Err(Failure::conflict(format!("{what} already exists"), "choose another name"));
    if project.scopes().exists(name) {
        return taken(format!("the feature `{name}`"));
    }
    if file::is_occupied(&worktree) {
        return taken(worktree.display().to_string());
    }
    if project.summary(name)?.text()?.is_some() {
        return Err(Failure::conflict(
            format!("the summary of an earlier `{name}` has not been triaged"),
            format!("choose another name, or read it and run `pm feat summary clear {name}`"),
        ));
    }
    match &Git::at(project.worktree(MAIN)).tips(&[&scope.branch, base])?[..] {
        [None, Some(commit)] => Ok(commit.clone()),
        [Some(_), _] => taken(format!("the branch `{}`", scope.branch)),
        _ => Err(Failure::not_found(
            format!("there is no commit on a branch `{base}` to start from"),
            "make the repository's first commit, or name another branch with --base",
        )),
    }
}
