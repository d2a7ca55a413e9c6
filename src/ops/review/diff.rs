use std::path::Path;

use clap::Args;
use serde::Serialize;

use crate::git::{Forecast, Git};
use crate::model::diff::FileChange;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::ops::feat::{OnFeature, extent, guard};
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// Print what a feature changes against where it left its base, uncommitted work included
#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    pub feature: OnFeature,
    /// Only the files, with their counts
    #[arg(long)]
    pub stat: bool,
    /// Only what has changed since your last review
    #[arg(long)]
    pub since_review: bool,
    /// Only this file or directory, from the top of the repository; may be given several times
    #[arg(long, value_name = "PATH")]
    pub file: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Diffed {
    #[serde(flatten)]
    pub comparison: Comparison,
    /// None with --stat.
    pub patch: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// The commit at which it left its base.
    pub fork: String,
    /// The commit or tree that it is compared with.
    pub from: String,
    /// A tree of its files.
    pub to: String,
    pub files: Vec<FileChange>,
}

impl Operation for Diff {
    const NAME: &'static str = "feat diff";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Diffed;

    fn run(self, cx: &Context) -> Result<Diffed> {
        let (project, scope) = self.feature.find(cx)?;
        let mut comparison = compare(&project, &scope, self.since_review)?;
        let is_wanted =
            |path: &String| self.file.iter().any(|wanted| Path::new(path).starts_with(wanted.trim_start_matches("./")));
        comparison.files.retain(|file| self.file.is_empty() || file.from.iter().chain([&file.path]).any(is_wanted));
        let Comparison { from, to, files, .. } = &comparison;
        if files.is_empty() && !self.file.is_empty() {
            cx.warn(Failure::not_found(
                format!("nothing has changed in {}", self.file.join(", ")),
                "--stat lists the files that have",
            ));
        }
        // With both of its paths, a rename stays one.
        let paths =
            files.iter().filter(|_| !self.file.is_empty()).flat_map(|file| file.from.iter().chain([&file.path]));
        let paths: Vec<_> = paths.map(String::as_str).collect();
        let patch = || {
            if files.is_empty() { Ok(String::new()) } else { Git::at(project.worktree(MAIN)).patch(from, to, &paths) }
        };
        Ok(Diffed { patch: (!self.stat).then(patch).transpose()?, comparison })
    }
}

/// Before a first review, `since_review` makes no difference.
pub fn compare(project: &Project, scope: &Scope, since_review: bool) -> Result<Comparison> {
    let (git, own) = (Git::at(project.worktree(MAIN)), Git::at(project.worktree(&scope.name)));
    let (tip, base_tip) = guard::tips(&git, scope)?;
    let unrelated = || {
        Failure::conflict(
            format!("`{}` has no commit in common with its base", scope.name),
            "give it another with `pm feat base`",
        )
    };
    let fork = extent::fork(&git, scope, &base_tip, &tip)?.ok_or_else(unrelated)?;
    let to = if own.dir.join(".git").exists() { own.present_tree()? } else { git.tree_of(&tip)? };
    let reviewed = if since_review { project.landing().review(scope)?.reviewed } else { None };
    // What the base has brought in since is not the team's doing.
    let from = match reviewed.map(|reviewed| (git.forecast(&fork, &reviewed), reviewed)) {
        Some((Ok(Forecast::Clean { tree }), _)) => tree,
        Some((_, reviewed)) => reviewed,
        None => fork.clone(),
    };
    Ok(Comparison { files: git.changed_files(&from, &to)?, fork, from, to })
}
