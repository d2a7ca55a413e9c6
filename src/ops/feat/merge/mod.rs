pub mod land;
mod plan;

use clap::Args;
use serde::Serialize;

use super::guard::{self, Standing};
use super::{OnFeature, Removed, retire};
use crate::git::Git;
use crate::model::config::MergeStyle;
use crate::model::intent::{Fate, Merging, Retirement};
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Landing;
use crate::model::{Failure, Result, text};
use crate::ops::hold::Hold;
use crate::ops::review::comment;
use crate::ops::{Context, Operation, Unasked, checks};
use crate::store::Project;

/// Merge a feature into its base, then remove its agents, session, worktree and branch
///
/// It refuses, changing nothing, if the feature has uncommitted work, has failed its checks, conflicts
/// with its base, or would overwrite a file in the base's checkout. `pm undo` takes a merge back.
#[derive(Args, Default)]
pub struct Merge {
    #[command(flatten)]
    pub feature: OnFeature,
    /// Make a merge commit [default, unless merge.style says otherwise]
    #[arg(long, group = "style")]
    pub commit: bool,
    /// Make one commit of all its changes
    #[arg(long, group = "style")]
    pub squash: bool,
    /// Put its commits on top of the base
    #[arg(long, group = "style")]
    pub rebase: bool,
    /// Merge it although its checks failed or are still running, or its pull request has more commits
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Serialize)]
pub struct Merged {
    pub base: String,
    /// The base's new tip, or none if it had all the work already.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub removed: Removed,
}

/// How far a merge got. Only the first changed anything.
pub enum Attempt {
    Merged(Merged),
    Conflicts(Vec<String>),
    /// It would have brought this onto the commit `before`.
    Withheld {
        before: String,
        plan: plan::Plan,
    },
}

impl Operation for Merge {
    const NAME: &'static str = "feat merge";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Merged;

    fn run(self, cx: &Context) -> Result<Merged> {
        let (project, scope) = self.feature.find(cx)?;
        let flags =
            [(self.commit, MergeStyle::Commit), (self.squash, MergeStyle::Squash), (self.rebase, MergeStyle::Rebase)];
        let config = cx.config(Some(&project))?;
        let style = flags.into_iter().find(|(is_given, _)| *is_given).map_or(config.merge_style(), |(_, style)| style);

        let hold = Hold::take(cx, &project)?;
        let scope = project.scopes().get(&scope.name)?;
        let unsent = comment::check_are_sent(&project, &scope);
        let vet = |tip: &str| if self.force { Ok(()) } else { Self::vet(cx, &project, &scope, tip) };
        let files = match attempt_merge(&hold, &scope, style, vet, |_| true)? {
            Attempt::Merged(merged) => {
                cx.or_warn(unsent.map_err(|failure| failure.hint("`pm undo` brings them back with the feature")));
                return Ok(merged);
            }
            Attempt::Conflicts(files) => files,
            Attempt::Withheld { .. } => unreachable!("every tree was allowed"),
        };
        let (name, base) = (&scope.name, scope.base.as_deref().unwrap_or_default());
        let hint = match style {
            MergeStyle::Rebase => {
                format!("rebase it yourself, or run `pm feat update {name}` and then merge it with --commit")
            }
            _ => format!("run `pm feat update {name}`, which hands the conflict to its team"),
        };
        Err(Failure::conflict(format!("`{name}` conflicts with `{base}` in {}", text::some_of(&files)), hint))
    }
}

impl Merge {
    /// Refuses as a merge would, short of trying it for conflicts.
    pub fn check(cx: &Context, feature: &OnFeature) -> Result<()> {
        let (project, scope) = feature.find(cx)?;
        let standing = Standing::seems_committed(&project, &scope)?;
        Self::vet(cx, &project, &scope, &standing.tips()?.0)
    }

    /// What --force passes over.
    fn vet(cx: &Context, project: &Project, scope: &Scope, tip: &str) -> Result<()> {
        checks::vet(cx, project, scope, tip, &cx.config(Some(project))?)?;
        guard::check_has_its_pull_request(&Git::at(project.worktree(MAIN)), scope)
    }
}

/// Merges and retires a feature, if `vet` has nothing against its tip and the base may have the resulting tree.
pub fn attempt_merge(
    hold: &Hold,
    scope: &Scope,
    style: MergeStyle,
    vet: impl FnOnce(&str) -> Result<()>,
    may_have: impl FnOnce(&str) -> bool,
) -> Result<Attempt> {
    let standing = Standing::committed(hold, scope)?;
    let (tip, before) = standing.tips()?;
    vet(&tip)?;
    let (feature, by, base) = (scope.name.clone(), hold.cx.actor(hold.project), standing.base.into());
    let mut merging = Merging { feature, by, tip, base, before: before.clone(), staging: None };
    let after = plan::plan(hold, (scope, &standing), &merging, style).and_then(|plan| match plan {
        Ok(plan) if may_have(&plan.tree) => land::land(hold, (scope, &standing), &mut merging, (plan, style)).map(Ok),
        Ok(plan) => Ok(Err(Attempt::Withheld { before, plan })),
        Err(files) => Ok(Err(Attempt::Conflicts(files))),
    });
    if !matches!(after, Ok(Ok(_))) {
        hold.cx.or_warn(resume_merge(hold, &merging));
    }
    let after = match after? {
        Ok(after) => after,
        Err(stopped) => return Ok(stopped),
    };
    let commit = (after != merging.before).then(|| after.clone());
    let removed = retire::retire(hold, scope, landed(hold, &merging, after)?)
        .map_err(|failure| failure.context(format!("merged into `{}`, but kept the feature", merging.base)))?;
    Ok(Attempt::Merged(Merged { base: merging.base, commit, removed }))
}

/// Goes on with a merge that reached the base, and takes back one that did not.
pub fn resume_merge(hold: &Hold, merging: &Merging) -> Result<()> {
    let main = hold.git(MAIN);
    let moved = main.tip(&merging.base)?.filter(|tip| *tip != merging.before);
    let after = match (moved, &merging.staging) {
        (Some(tip), Some((_, tree))) => main.successor_with_tree(&merging.before, &tip, tree)?,
        _ => None,
    };
    if let Some((checkout, tree)) = merging.staging.as_ref().filter(|(checkout, _)| checkout.is_dir()) {
        let checkout = main.beside(checkout);
        if after.is_some() { checkout.forget_finished_merge()? } else { checkout.abandon(tree)? }
    }
    land::remove_scratch(hold)?;
    match after {
        Some(after) => retire::resume_retirement(hold, &landed(hold, merging, after)?),
        None => hold.done(),
    }
}

fn landed(hold: &Hold, Merging { feature, by, tip, base, before, .. }: &Merging, after: String) -> Result<Retirement> {
    hold.cx.record(
        hold.project,
        feature,
        Change::FeatureMerged { base: base.clone(), before: before.clone(), after: after.clone() },
    )?;
    let landing = Landing { base: base.clone(), before: before.clone(), after, tip: tip.clone() };
    Ok(Retirement { feature: feature.clone(), fate: Fate::Merged, by: by.clone(), landing: Some(landing) })
}
