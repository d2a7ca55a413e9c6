use clap::Args;

use super::Linked;
use crate::git::Git;
use crate::model::pull_request::PullRequest;
use crate::model::scope::MAIN;
use crate::model::{Failure, Result};
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, Unasked};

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
        let (github, base) = (super::github(&project), scope.base.clone().unwrap_or_default());
        // Asked first, so that nothing is pushed if gh does not work.
        let open = github.open_pull_of(&scope.branch)?.map(|pull| pull.standing());
        let subjects = Git::at(project.worktree(MAIN)).subjects(&base, &scope.branch)?;
        let first = subjects.first().ok_or_else(|| {
            Failure::conflict(format!("`{}` has no commit that `{base}` lacks", scope.name), "commit its work first")
        })?;
        // GitHub must have the base, which for a stacked feature may not have been pushed.
        for parent in project.scopes().all()?.iter().flatten() {
            if parent.branch == base && !parent.is_main() && parent.pr.is_none() {
                super::push(cx, &project, parent)?;
            }
        }
        super::push(cx, &project, &scope)?;
        let pull = match open {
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
