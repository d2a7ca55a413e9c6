pub mod land;

use clap::Args;
use serde::Serialize;

use super::guard::Standing;
use super::{OnFeature, Removed, retire};
use crate::model::config::MergeStyle;
use crate::model::intent::{Fate, Intent, Merging, Retirement};
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope};
use crate::model::trash::Landing;
use crate::model::{Failure, Result};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

/// Merge a feature into its base, then remove its agents, session, worktree and branch
///
/// It refuses, changing nothing, if the feature has uncommitted work, conflicts with its base, or
/// would overwrite a file in the base's checkout. `pm undo` takes a merge back.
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
}

#[derive(Debug, Serialize)]
pub struct Merged {
    pub base: String,
    /// The base's new tip, or none if it had all the work already.
    pub commit: Option<String>,
    #[serde(flatten)]
    pub removed: Removed,
}

impl Operation for Merge {
    const NAME: &'static str = "feat merge";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Merged;

    fn run(self, cx: &Context) -> Result<Merged> {
        let (project, scope) = self.feature.find(cx)?;
        let flags =
            [(self.commit, MergeStyle::Commit), (self.squash, MergeStyle::Squash), (self.rebase, MergeStyle::Rebase)];
        let by_default = cx.config(Some(&project))?.first(|file| file.merge.style).unwrap_or_default();
        let style = flags.into_iter().find(|(is_given, _)| *is_given).map_or(by_default, |(_, style)| style);

        let hold = Hold::take(cx, &project)?;
        let scope = project.scopes().get(&scope.name)?;
        let standing = Standing::of(&hold, &scope)?;
        standing.check_committed()?;
        let mut merging = describe(&hold, &scope, &standing)?;
        hold.intend(&Intent::Merge(merging.clone()))?;
        let after = land::land(&hold, &scope, &standing, &mut merging, style).inspect_err(|_| {
            cx.or_warn(resume_merge(&hold, &merging));
        })?;

        let commit = (after != merging.before).then(|| after.clone());
        let removed = retire::retire(&hold, &scope, landed(&hold, &merging, after)?)
            .map_err(|failure| failure.context(format!("merged into `{}`, but kept the feature", merging.base)))?;
        Ok(Merged { base: merging.base, commit, removed })
    }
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

fn describe(hold: &Hold, scope: &Scope, standing: &Standing) -> Result<Merging> {
    let (name, base) = (&scope.name, standing.base);
    let tip = standing.tip.clone().ok_or_else(|| {
        Failure::not_found(format!("the branch `{}` is gone", scope.branch), format!("run `pm feat delete {name}`"))
    })?;
    let before = standing.base_tip.clone().ok_or_else(|| standing.lost_base())?;
    Ok(Merging {
        feature: name.clone(),
        by: hold.cx.actor(hold.project),
        tip,
        base: base.into(),
        before,
        staging: None,
    })
}
