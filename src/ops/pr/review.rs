use clap::Args;

use crate::git::Git;
use crate::model::scope::{MAIN, Scope};
use crate::model::workflow::PR_REVIEW;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::feat::{Created, Team, create};
use crate::ops::{Context, Operation, Unasked};

/// Check out a pull request as the feature pr-N, and have a reviewer report on it to you
#[derive(Args)]
pub struct Review {
    /// Its number or address
    pub pr: String,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Review {
    const NAME: &'static str = "feat review";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Created;

    fn run(self, cx: &Context) -> Result<Created> {
        let project = cx.project(&self.within)?;
        let (pull, main_branch) = (super::github(&project).pull(&self.pr)?, project.scopes().get(MAIN)?.branch);
        let (pr, git) = (pull.standing(), Git::at(project.worktree(MAIN)));
        let (name, remote, target) = (format!("pr-{}", pr.number), git.remote_of(&main_branch)?, &pull.base_ref_name);
        if project.scopes().exists(&name) {
            let again = format!("to review its latest commits, run `pm feat delete {name}` first");
            return Err(create::taken(format!("the feature `{name}`")).hint(again));
        }
        // The local base may be far behind, and would make others' commits look like this one's.
        let their_base = git.fetch(&remote, &format!("refs/heads/{target}"))?;
        let brief = format!(
            "Review pull request #{}, {}\nIt is checked out here. Its change is `git diff {their_base}...HEAD`.\n\n{}",
            pr.number,
            pr.url,
            super::outside_text(&pull.title, &pull.body)
        );
        let base = if git.tip(target)?.is_some() { target.clone() } else { main_branch };
        let scope = Scope { base: Some(base), pr: Some(pr.clone()), ..Scope::new(&name, &name, cx.now()) };
        create::create(
            cx,
            &project,
            scope,
            &Team { workflow: Some(PR_REVIEW.into()), context: Some(brief), ..Team::default() },
            |git, scope| {
                if git.tip(&name)?.is_some() {
                    return Err(create::taken(format!("the branch `{name}`")).hint("rename or delete it, then retry"));
                }
                scope.start = Some(git.fetch(&remote, &pr.reference())?);
                if scope.start.as_ref() != Some(&pr.head) {
                    return Err(Failure::conflict(
                        format!("pull request {} on {remote} is not the commit that {} has", pr.number, pr.url),
                        "name a pull request of this project's repository, or retry if it has just changed",
                    ));
                }
                Ok(scope.start.clone())
            },
        )
    }
}

/// Whether it holds someone else's pull request.
pub fn is_review(scope: &Scope) -> bool {
    scope.workflow.as_deref() == Some(PR_REVIEW) && scope.pr.is_some()
}

pub fn check_is_no_review(scope: &Scope) -> Result<()> {
    let cause = || format!("`{}` is a review of someone else's pull request", scope.name);
    (!is_review(scope)).ok_or_else(|| Failure::conflict(cause(), "use gh to change that"))
}
