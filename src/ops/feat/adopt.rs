use clap::Args;

use super::create::{self, Created, Team};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, name};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};

/// Make a feature of a branch that exists, here or on a remote
#[derive(Args)]
pub struct Adopt {
    pub branch: String,
    /// The feature's name [default: the branch's]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub team: Team,
    /// The feature or branch to merge into [default: the one you are in]
    #[arg(long, value_name = "NAME")]
    pub base: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Adopt {
    const NAME: &'static str = "feat adopt";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Created;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.team.context.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Created> {
        let project = cx.project(&self.within)?;
        let (git, base) = (
            crate::git::Git::at(project.worktree(MAIN)),
            self.base.as_deref().or(cx.own_scope(&project)).unwrap_or(MAIN),
        );
        let missing = || {
            Failure::not_found(
                format!("there is no branch `{}`", self.branch),
                "fetch it, or start it with `pm feat new`",
            )
        };
        let remote = git
            .tip(&self.branch)?
            .is_none()
            .then(|| git.remote_branch(&self.branch)?.ok_or_else(missing))
            .transpose()?;
        let branch = remote.as_ref().map_or(&self.branch, |(_, local, _)| local);
        let base = create::base_branch(&project, base)?;
        let owner =
            project.scopes().all()?.into_iter().flatten().find(|scope| scope.branch == *branch).map(|scope| scope.name);
        if let Some(owner) = owner.or_else(|| (*branch == base).then(|| "its own base".into())) {
            return Err(Failure::conflict(format!("`{branch}` is the branch of {owner}"), "adopt another branch"));
        }
        let name = name::feature_of_branch(self.name.as_ref().unwrap_or(branch))
            .map_err(|failure| failure.hint("give it a name with --name"))?;
        let scope = Scope { base: Some(base.clone()), ..Scope::new(&name, branch, cx.now()) };
        let created =
            create::create(cx, &project, scope, &self.team, |git, _| match &git.tips(&[branch, &base])?[..] {
                [_, None] => Err(Failure::not_found(
                    format!("there is no branch `{base}` to merge into"),
                    "name another with --base",
                )),
                [local, _] => Ok(remote.as_ref().filter(|_| local.is_none()).map(|(.., commit)| commit.clone())),
                _ => Ok(None),
            })?;
        remote.as_ref().and_then(|(upstream, ..)| cx.or_warn(git.follow(branch, upstream)));
        Ok(created)
    }
}
