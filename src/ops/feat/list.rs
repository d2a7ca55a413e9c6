use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::pull_request::PullRequest;
use crate::model::scope::Status;
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};

/// List the features with their branches
#[derive(Args)]
pub struct List {
    /// List those of every project
    #[arg(long, conflicts_with = "project")]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub branch: String,
    pub base: String,
    pub worktree: PathBuf,
    pub project: String,
    pub status: Status,
    pub workflow: Option<String>,
    pub pr: Option<PullRequest>,
}

impl Operation for List {
    const NAME: &'static str = "feat list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let projects = if self.all { cx.projects()? } else { vec![cx.project(&self.within)?] };
        let mut features = Vec::new();
        for project in projects {
            features.extend(cx.readable(project.scopes().all()?).into_iter().filter_map(|scope| {
                Some(Listed {
                    base: scope.base?,
                    worktree: project.worktree(&scope.name),
                    name: scope.name,
                    branch: scope.branch,
                    project: project.name.clone(),
                    status: scope.status,
                    workflow: scope.workflow,
                    pr: scope.pr,
                })
            }));
        }
        Ok(features)
    }
}
