//! Which features will conflict, with their bases and with each other.

mod memo;
mod survey;
mod warn;

use clap::Args;
use serde::Serialize;

pub use survey::refresh;
pub use warn::{note_told, warn_teams};

use super::feat::OnFeature;
use super::{Context, Operation, Unasked};
use crate::model::Result;
use crate::model::forecast::Conflict;

/// Work out which features will conflict with their base or with each other, and in which files
///
/// It counts each feature's commits and its last checkpoint, and touches no worktree.
#[derive(Args)]
#[command(mut_arg("feature", |feature| feature.help("Only this feature [default: the one you are in; in main, all]")))]
pub struct Conflicts {
    #[command(flatten)]
    pub only: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Forecasted {
    pub name: String,
    pub conflicts: Vec<Conflict>,
}

impl Operation for Conflicts {
    const NAME: &'static str = "feat conflicts";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Forecasted>;

    fn run(self, cx: &Context) -> Result<Vec<Forecasted>> {
        let (project, own) = cx.scope(&self.only.place.or_feature(self.only.feature))?;
        let mut outlooks = refresh(cx, &project)?;
        let wanted = project.scopes().all()?.into_iter().flatten().filter(|scope| own.is_main() || scope.id == own.id);
        Ok(wanted
            .filter_map(|scope| Some(Forecasted { conflicts: outlooks.remove(&scope.id)?.conflicts, name: scope.name }))
            .collect())
    }
}
