mod mentions;

use clap::Args;
use serde::Serialize;

use super::guard::Standing;
use super::{OnFeature, create};
use crate::git::{self, Git};
use crate::model::intent::Intent;
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::{Failure, Result, name};
use crate::ops::agent::{self, team};
use crate::ops::context::InScope;
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked, schedule, session, sideline};
use crate::store::{Project, file};

/// Rename a feature with its branch, worktree and session. Its agents restart on their conversations
#[derive(Args)]
#[command(override_usage = "pm feat rename [FEATURE] <NEW> [OPTIONS]")]
pub struct Rename {
    #[arg(hide = true, required = true, num_args = 1..=2, value_name = "NEW")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub place: InScope,
    /// Whether it follows another machine, whose pull has brought the summary under the new name already.
    #[arg(skip)]
    pub is_pulled: bool,
}

#[derive(Debug, Serialize)]
pub struct Renamed {
    pub from: String,
    pub name: String,
}

impl Operation for Rename {
    const NAME: &'static str = "feat rename";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Renamed;

    fn run(mut self, cx: &Context) -> Result<Renamed> {
        let branch = self.names.pop().unwrap_or_default();
        let (to, (project, scope)) =
            (name::feature_of_branch(&branch)?, OnFeature { feature: self.names.pop(), place: self.place }.find(cx)?);
        Git::check_branch_name(&branch)?;
        if cx.is_agent_of(&project, &scope.name) {
            return Err(Failure::conflict("an agent cannot rename its own feature", "ask the person to"));
        }
        if let Some(pr) = scope.pr.as_ref().filter(|pr| pr.ending().is_none()) {
            return Err(Failure::conflict(
                format!("PR #{} is open on its branch", pr.number),
                "rename it once that is merged or closed",
            ));
        }
        let hold = Hold::take(cx, &project)?;
        Self::check_is_free(cx, &project, &scope, (&to, &branch))?;
        if !self.is_pulled {
            create::check_no_summary_is_left(&project, &to)?;
        }
        super::check_team_is_quiet(&project, &scope)?;
        if let Some(Member { name, .. }) =
            scope.team.iter().find(|member| agent::has_draft(&project, &scope.name, &member.name))
        {
            let cause =
                format!("something may be typed in the pane of {name}@{}, and its restart would drop that", scope.name);
            return Err(Failure::conflict(cause, "leave its prompt showing and empty, then retry"));
        }
        sideline::check_no_hook_runs(cx, &project, &scope)?;
        Standing::of(&hold, &scope)?.check_on_its_branch()?;
        hold.carry_out(&Intent::Rename { from: scope.name.clone(), to: to.clone(), branch })?;
        Ok(Renamed { from: scope.name, name: to })
    }
}

impl Rename {
    /// Refuses a name or a branch that something else has.
    pub fn check_is_free(cx: &Context, project: &Project, scope: &Scope, (name, branch): (&str, &str)) -> Result<()> {
        create::check_place_is_free(project, name)?;
        schedule::check_none_waits_as(cx, project, name)?;
        if branch != scope.branch && Git::at(project.worktree(MAIN)).tip(branch)?.is_some() {
            return Err(create::taken(format!("the branch `{branch}`")));
        }
        Ok(())
    }
}

pub fn resume_rename(hold: &Hold, from: &str, to: &str, branch: &str) -> Result<()> {
    let Hold { cx, project, .. } = *hold;
    if let Some(old) = project.scopes().find(from)? {
        let main = hold.git(MAIN);
        // This is the one step that git may refuse, so nothing comes before it. It may also fail half way.
        if main.tip(branch)?.is_none() {
            let give_up_if_unchanged = |_: &Failure| drop((main.tip(branch) == Ok(None)).then(|| hold.done()));
            main.rename_branch(&old.branch, branch).inspect_err(give_up_if_unchanged)?;
        }
        move_over(hold, &old, &Scope { name: to.into(), branch: branch.into(), ..old.clone() })?;
    }
    cx.record(project, to, Change::FeatureRenamed { from: from.into() })?;
    let starting = team::start(cx, project, &project.scopes().get(to)?)?;
    session::close(cx, project, &session::panes(cx, project, from)?, to)?;
    hold.done().map(|()| drop(team::arrivals(cx, starting)))
}

fn move_over(hold: &Hold, old: &Scope, new: &Scope) -> Result<()> {
    let Hold { cx, project, .. } = *hold;
    let _in_hand = team::halt(project, old)?;
    let (main, from, to) = (hold.git(MAIN), project.worktree(&old.name), project.worktree(&new.name));
    file::relocate(&from, &to)?;
    let worktrees = main.worktrees()?;
    main.follow_move(&to, &git::nested_in(&from, &worktrees))?;
    // git renames a branch first, and then tells the worktree.
    if git::checkout_of(&worktrees, &old.branch).is_some_and(|worktree| worktree.head.is_none()) {
        main.beside(&to).attach_head(&new.branch)?;
    }
    file::relocate(&project.summary(&old.name)?.path, &project.summary(&new.name)?.path)?;
    for member in &old.team {
        let parts =
            project.belongings(&old.name, &member.name).into_iter().zip(project.belongings(&new.name, &member.name));
        parts.into_iter().try_for_each(|((_, from), (_, to))| file::relocate(&from, &to))?;
        project.agent(&old.name, &member.name).remove_lock()?;
    }
    mentions::follow(cx, project, old, new)?;
    project.scopes().create(new).and_then(|()| project.scopes().remove(&old.name))
}
