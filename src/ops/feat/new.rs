use clap::Args;
use serde::{Deserialize, Serialize};

use super::create::{self, Created, Team};
use crate::forge::GitHub;
use crate::git::{Branches, Git};
use crate::model::scope::{MAIN, Scope, Variant};
use crate::model::{Failure, IoContext, Result, name};
use crate::ops::context::InProject;
use crate::ops::task::features::{self, Assignment};
use crate::ops::{Context, Operation, Unasked, cost, schedule};
use crate::store::Project;

/// Start a feature: a branch, a worktree, a tmux session and, given a brief or a workflow, a team
#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct New {
    /// The branch to create. With `/` as `-`, it names the feature too [default: from --task or --issue]
    #[arg(required_unless_present_any = ["issue", "task"])]
    pub name: Option<String>,
    #[command(flatten)]
    pub team: Team,
    /// Take the brief from this GitHub issue, after any --context
    #[arg(long, value_name = "N")]
    pub issue: Option<u64>,
    /// Brief the team with this task, after any --context. It closes when the work reaches the main branch
    #[arg(long, value_name = "TASK")]
    pub task: Option<String>,
    /// Dispatch the task although what it depends on is not done
    #[arg(long, requires = "task")]
    pub force: bool,
    /// Start no agents for the task
    #[arg(long, requires = "task", conflicts_with_all = ["workflow", "context", "issue"])]
    pub no_team: bool,
    /// The feature or branch to start from and merge into [default: the one you are in]
    #[arg(long, value_name = "NAME")]
    pub base: Option<String>,
    /// Start from the remote's main branch, fetched now
    #[arg(long, conflicts_with_all = ["base", "no_fresh"])]
    pub fresh: bool,
    /// Start from the local main branch although project.fresh_base is set
    #[arg(long)]
    pub no_fresh: bool,
    /// If project.max_features or the budget leaves no place, start it as soon as there is one
    #[arg(long)]
    pub queue: bool,
    /// Try the brief several ways: a number, or with commas between each HARNESS, MODEL or HARNESS:MODEL
    #[arg(long, value_delimiter = ',', value_name = "WAYS", conflicts_with_all = ["queue", "no_team"])]
    pub variants: Vec<String>,
    #[command(flatten)]
    #[serde(skip)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Dispatched {
    One(Created),
    Variants(Vec<Created>),
    /// Its place among those that wait, from 1.
    Waiting {
        name: String,
        waiting: usize,
    },
}

impl Operation for New {
    const NAME: &'static str = "feat new";
    const UNASKED: Unasked = Unasked::Orchestrator;
    type Output = Dispatched;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.team.context.as_mut()
    }

    fn run(mut self, cx: &Context) -> Result<Dispatched> {
        let project = cx.project(&self.within)?;
        let overrun = cost::objection(cx, &project)?;
        let has_place = || {
            Ok::<_, Failure>(
                overrun.is_none()
                    && create::room(cx, &project)? > 0
                    && project.landing().schedule()?.waiting.iter().all(|other| other.fault.is_some()),
            )
        };
        if self.queue && !has_place()? {
            let (branch, base, _) = self.resolve(cx, &project)?;
            let name = name::feature_of_branch(&branch)?;
            // Its base may be waiting too.
            if !name::feature_of_branch(&base).is_ok_and(|base| schedule::is_waiting(cx, &project, &base)) {
                self.check_branches(&Git::at(project.worktree(MAIN)), (&branch, &base))?;
            }
            self.team.check(cx, &project).and_then(|()| create::workflow(cx, &project, &self.team))?;
            self.team.attach = self
                .team
                .attach
                .iter()
                .map(|file| file.canonicalize().cannot_at("find", file))
                .collect::<Result<_>>()?;
            let order = Self { name: Some(branch), base: Some(base), ..self };
            return schedule::enqueue(cx, &project, &name, &order).map(|waiting| Dispatched::Waiting { name, waiting });
        }
        match overrun {
            Some(overrun) if !cx.caller.is_person() => return Err(overrun),
            overrun => overrun.into_iter().for_each(|overrun| cx.warn(overrun)),
        }
        if self.variants.is_empty() {
            return self.create(cx, &project, None).map(Dispatched::One);
        }
        let (stem, ..) = self.resolve(cx, &project)?;
        super::variants::create(cx, &project, &self, &stem).map(Dispatched::Variants)
    }
}

impl New {
    /// Its branch, the branch of its base, and its task.
    fn resolve(&self, cx: &Context, project: &Project) -> Result<(String, String, Option<Assignment>)> {
        let task = self.task.as_ref().map(|task| features::assignment(cx, project, task, self.force)).transpose()?;
        let of_issue = self.issue.map(|number| format!("issue-{number}"));
        let branch = self
            .name
            .clone()
            .or(of_issue)
            .or_else(|| task.as_ref().map(|task| name_for(project, &task.title, &format!("task-{}", task.id))));
        let named = self.base.as_deref().or(cx.own_scope(project).filter(|_| !self.fresh)).unwrap_or(MAIN);
        Ok((branch.unwrap_or_default(), create::base_branch(project, named)?, task))
    }

    /// Makes the one feature now.
    pub fn create(mut self, cx: &Context, project: &Project, variant: Option<Variant>) -> Result<Created> {
        // That other variants have the task too is no news.
        let quietly = cx.apart();
        let (branch, base, task) = self.resolve(if variant.is_some() { &quietly } else { cx }, project)?;
        let name = name::feature_of_branch(&branch)?;
        if let Some(number) = self.issue {
            let issue = GitHub { dir: project.worktree(MAIN) }.issue(&number.to_string())?;
            let quoted = format!(
                "Resolve issue #{number}, {}\n\n{}",
                issue.url,
                crate::ops::pr::outside_text(&issue.title, &issue.body)
            );
            self.team.context = Some(self.team.context.into_iter().chain([quoted]).collect::<Vec<_>>().join("\n\n"));
        }
        let tasks = task.iter().map(|task| task.id.clone()).collect();
        self.team.task_brief = task.map(|task| task.brief).filter(|_| !self.no_team);
        let scope = Scope { base: Some(base.clone()), tasks, variant, ..Scope::new(&name, &branch, cx.now()) };
        create::create(cx, project, scope, &self.team, |git, scope| {
            scope.start = Some(self.starting_point(cx, project, git, (&branch, &base))?);
            Ok(scope.start.clone())
        })
    }

    /// Returns the base's tip.
    fn check_branches(&self, git: &Git, (branch, base): (&str, &str)) -> Result<String> {
        match &git.tips(&[branch, base])?[..] {
            [None, Some(commit)] => Ok(commit.clone()),
            [Some(_), _] => {
                Err(create::taken(format!("the branch `{branch}`")).hint("choose another name, or use `pm feat adopt`"))
            }
            _ => {
                let hint = if self.base.is_some() {
                    "name a feature or a local branch"
                } else {
                    "make the repository's first commit"
                };
                Err(Failure::not_found(format!("there is no commit on a branch `{base}` to start from"), hint))
            }
        }
    }

    fn starting_point(
        &self,
        cx: &Context,
        project: &Project,
        git: &Git,
        (branch, base): (&str, &str),
    ) -> Result<String> {
        let local = self.check_branches(git, (branch, base))?;
        if self.fresh {
            return git.fetch_upstream(base).map_err(|failure| failure.hint("retry, or leave out --fresh"));
        }
        let by_default = cx.config(Some(project))?.first(|file| file.project.fresh_base) == Some(true);
        if !by_default || self.no_fresh || base != project.scopes().get(MAIN)?.branch {
            return Ok(local);
        }
        let fetched = git
            .fetch_upstream(base)
            .map_err(|failure| failure.hint(format!("the feature starts from the local `{base}`")));
        Ok(cx.or_warn(fetched).unwrap_or(local))
    }
}

/// The first words of `text`, or else `fallback`, with a number if that is taken.
pub fn name_for(project: &Project, text: &str, fallback: &str) -> String {
    let words = Some(name::suggest(text)).filter(|words| name::feature_of_branch(words).is_ok());
    let (stem, branches) = (words.unwrap_or_else(|| fallback.into()), Branches::of(project.worktree(MAIN)));
    let is_free = |name: &String| create::check_name_is_free(project, name).is_ok() && branches.tip(name).is_none();
    [stem.clone()].into_iter().chain((2..100).map(|number| format!("{stem}-{number}"))).find(is_free).unwrap_or(stem)
}
