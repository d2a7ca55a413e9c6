use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::{OnFeature, extent};
use crate::git::Git;
use crate::model::Result;
use crate::model::scope::MAIN;
use crate::model::snapshot::ScopeView;
use crate::ops::{Context, Operation, Unasked, snapshot};
use crate::store::ports;

/// Show all that pm and git know of one feature
#[derive(Args)]
pub struct Info {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Described {
    #[serde(flatten)]
    pub scope: ScopeView,
    pub worktree: PathBuf,
    pub port: u16,
    /// The subjects of the commits that its base lacks.
    pub commits: Vec<String>,
    pub size: Option<String>,
    /// How many of the base's commits it lacks.
    pub behind: Option<usize>,
    pub uncommitted: Vec<String>,
    pub children: Vec<String>,
    pub has_summary: bool,
}

impl Operation for Info {
    const NAME: &'static str = "feat info";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Described;

    fn run(self, cx: &Context) -> Result<Described> {
        let (project, scope) = self.feature.find(cx)?;
        let (git, worktree) = (Git::at(project.worktree(MAIN)), project.worktree(&scope.name));
        let tips = git.tips(&[scope.base.as_deref().unwrap_or_default(), &scope.branch])?;
        let ends = tips[0].as_ref().zip(tips[1].as_ref());
        let others = cx.readable(project.scopes().all()?).into_iter();
        Ok(Described {
            port: ports::of(&cx.dirs, &scope)?,
            commits: ends
                .and_then(|(base, tip)| cx.or_warn(extent::subjects(&git, &scope, base, tip)))
                .unwrap_or_default(),
            size: ends
                .and_then(|(base, tip)| {
                    cx.or_warn(git.size_of_change(&extent::fork(&git, &scope, base, tip).ok()??, tip))
                })
                .filter(|size| !size.is_empty()),
            behind: ends.and_then(|(base, tip)| Some(cx.or_warn(git.subjects(tip, base))?.len())),
            uncommitted: worktree
                .join(".git")
                .exists()
                .then(|| Git::at(&worktree).uncommitted())
                .transpose()?
                .unwrap_or_default(),
            children: others
                .filter(|other| other.base.as_ref() == Some(&scope.branch))
                .map(|other| other.name)
                .collect(),
            has_summary: project.summary(&scope.name)?.text()?.is_some(),
            scope: snapshot::of_scope(cx, &project, scope),
            worktree,
        })
    }
}
