use clap::Args;

use super::Linked;
use crate::git::Git;
use crate::model::pull_request::{PullRequest, State};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::ops::feat::{OnFeature, extent, guard};
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// Push a feature and open a draft pull request against its base, or link the one that is open
///
/// A feature that it is stacked on is pushed too, unless that has a pull request.
#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    pub feature: OnFeature,
    /// [default: the subject of its first commit]
    #[arg(long)]
    pub title: Option<String>,
    /// The description; `-` reads standard input [default: a list of its commits]
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub body: Option<String>,
    /// Open it as ready for review
    #[arg(long)]
    pub ready: bool,
}

impl Operation for Create {
    const NAME: &'static str = "feat pr create";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Linked;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.body.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Linked> {
        let (project, scope) = self.feature.find(cx)?;
        super::review::check_is_no_review(&scope)?;
        let (github, base) = (super::github(&project), scope.base.clone().unwrap_or_default());
        // Asked first, so that nothing is pushed if gh does not work.
        let pr = super::current(&project, &scope)?;
        let git = Git::at(project.worktree(MAIN));
        let (tip, base_tip) = guard::tips(&git, &scope)?;
        let subjects = extent::subjects(&git, &scope, &base_tip, &tip)?;
        let first = subjects.first().ok_or_else(|| {
            Failure::conflict(format!("`{}` has no commit that `{base}` lacks", scope.name), "commit its work first")
        })?;
        if let Some(pr) =
            pr.as_ref().filter(|pr| pr.state == State::Merged && git.is_ancestor(&tip, &pr.head) == Ok(true))
        {
            let hint = format!("commit more, or run `pm feat sync` and `pm feat delete {}`", scope.name);
            return Err(Failure::conflict(format!("PR #{} was merged with all of its commits", pr.number), hint));
        }
        push_parent(cx, &project, &scope)?;
        super::push(cx, &project, &scope)?;
        if let Some(fork) = git.merge_base(&base_tip, &tip)?
            && !git.is_on_remote(&fork, &base)?
        {
            let cause = format!("the pull request also has commits of `{base}` that were never pushed");
            cx.warn(Failure::conflict(cause, format!("push `{base}` to take them out of it")));
        }
        let pull = match pr.filter(|pr| pr.ending().is_none()) {
            Some(PullRequest { number, is_draft, .. }) => {
                if self.title.is_some() || self.body.is_some() {
                    github.edit_pull(number, self.title.as_deref(), self.body.as_deref())?;
                }
                (self.ready && is_draft).then(|| github.mark_ready(number)).transpose()?;
                github.pull(&number.to_string())?
            }
            // The summary is a note to the orchestrator, and not for publishing.
            None => {
                let body =
                    self.body.unwrap_or_else(|| subjects.iter().map(|subject| format!("- {subject}\n")).collect());
                github.create_pull((&scope.branch, &base), self.title.as_ref().unwrap_or(first), &body, !self.ready)?
            }
        };
        super::link(cx, &project, &scope, pull.standing())
    }
}

/// GitHub must have the base, which for a stacked feature may not have been pushed.
fn push_parent(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let scopes: Vec<_> = project.scopes().all()?.into_iter().flatten().collect();
    let Some(parent) = scope.ancestors(&scopes).next().filter(|parent| !parent.is_main()) else { return Ok(()) };
    match &parent.pr {
        None => super::push(cx, project, parent),
        Some(pr) if pr.state == State::Merged => Err(Failure::conflict(
            format!("its base `{}` was merged as PR #{}", parent.name, pr.number),
            format!("run `pm feat delete {}`, which moves `{}` onto what that went into", parent.name, scope.name),
        )),
        Some(_) => Ok(()),
    }
}
