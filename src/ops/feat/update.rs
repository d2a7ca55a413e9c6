use std::fmt;

use clap::Args;
use serde::Serialize;

use super::guard::{self, Standing};
use super::{OnFeature, check_team_is_quiet, contact, extent, hand_back};
use crate::git::Forecast;
use crate::model::config::MergeStyle;
use crate::model::journal::Change;
use crate::model::{Failure, Result, text};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked, forecast, harness};

/// Merge a feature's base into it. Any conflict is left in its worktree, and its team is told to resolve it
///
/// It refuses, changing nothing, while the feature has uncommitted work or one of its agents is at work.
#[derive(Args)]
pub struct Update {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Updated {
    pub name: String,
    pub base: String,
    /// False if it had all of its base already.
    pub was_behind: bool,
    pub conflicts: Vec<String>,
    /// The agent that was asked to resolve them.
    pub told: Option<String>,
}

impl Operation for Update {
    const NAME: &'static str = "feat update";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Updated;

    fn run(self, cx: &Context) -> Result<Updated> {
        let (project, scope) = self.feature.find(cx)?;
        let hold = Hold::take(cx, &project)?;
        let scope = project.scopes().get(&scope.name)?;
        let standing = Standing::of(&hold, &scope)?;
        let ((tip, base_tip), own) = (standing.tips()?, &standing.own);
        let (name, base) = (scope.name.clone(), standing.base.to_owned());
        if standing.main.is_ancestor(&base_tip, &tip)? {
            return Ok(Updated { name, base, was_behind: false, conflicts: Vec::new(), told: None });
        }
        standing.check_can_be_changed()?;
        if !cx.is_agent_of(&project, &name) {
            check_team_is_quiet(&project, &scope)?;
        }
        let source = extent::counterpart(own, &scope, &base_tip, &tip)?;
        if let (None, Forecast::Conflicts(files)) = (contact(cx, &project, &scope), own.forecast(&tip, &source)?) {
            return Err(Failure::conflict(
                format!(
                    "`{name}` conflicts with `{base}` in {}, and has no agent to resolve that",
                    text::some_of(&files)
                ),
                format!(
                    "add one with `pm agent spawn`, or run `{}` in its worktree",
                    extent::way_to_catch_up(own, &scope, MergeStyle::Commit)
                ),
            ));
        }
        harness::remove_copies(&own.dir, &own.in_the_way_of("HEAD", &base_tip)?)?;
        guard::check_can_take(own, &base_tip)?;
        let conflicts = own.take_in(&source, &format!("Merge branch '{base}' into {}", scope.branch))?;
        cx.record(&project, &name, Change::FeatureUpdated { base: base.clone(), conflicts: conflicts.clone() })?;
        let task = format!(
            "A merge of `{base}` into your branch has been started in your worktree, and these conflict: {}.\n\
            `git status` lists them all. Resolve each so that both sides' work survives, run the tests, and commit the merge.",
            text::some_of(&conflicts)
        );
        let ask = || {
            project.scopes().update(&name, forecast::note_told).and_then(|()| hand_back(cx, &project, &scope, &task))
        };
        let told = if conflicts.is_empty() { None } else { ask()? };
        Ok(Updated { name, base, was_behind: true, conflicts, told })
    }
}

impl fmt::Display for Updated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, base, conflicts, .. } = self;
        match &self.told {
            Some(agent) => write!(
                f,
                "{name} conflicts with {base} in {}. {agent} has been asked to finish the merge.",
                text::some_of(conflicts)
            ),
            None if self.was_behind => write!(f, "Merged {base} into {name}."),
            None => write!(f, "{name} already has all of {base}."),
        }
    }
}
