use clap::Args;

use super::guard::Standing;
use super::{OnFeature, Removed, retire};
use crate::model::Result;
use crate::model::failure::Kind;
use crate::model::intent::{Fate, Retirement};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

/// Remove a feature without merging it. `pm undo` brings it back whole
///
/// It refuses if the feature has work that is nowhere else.
#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    pub feature: OnFeature,
    /// Remove it even with uncommitted or unmerged work, or if pre-delete.sh fails
    #[arg(long)]
    pub force: bool,
}

impl Operation for Delete {
    const NAME: &'static str = "feat delete";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Removed;

    fn run(self, cx: &Context) -> Result<Removed> {
        let (project, scope) = self.feature.find(cx)?;
        let hold = Hold::take(cx, &project)?;
        let scope = project.scopes().get(&scope.name)?;
        if !self.force {
            Standing::committed(&hold, &scope).and_then(|standing| standing.check_landed(&project)).map_err(
                |refusal| {
                    if refusal.kind == Kind::Conflict {
                        refusal.also("or discard the work with --force")
                    } else {
                        refusal
                    }
                },
            )?;
        }
        let fate = if self.force { Fate::Discarded } else { Fate::Deleted };
        retire::retire(
            &hold,
            &scope,
            Retirement { feature: scope.name.clone(), fate, by: cx.actor(&project), landing: None },
        )
    }
}
