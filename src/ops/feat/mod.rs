//! Features, from dispatch to merge.

mod adopt;
mod announce;
mod base;
mod checkpoints;
pub(super) mod create;
mod delete;
pub mod extent;
pub(super) mod guard;
mod handback;
mod hook;
mod info;
mod list;
mod merge;
mod new;
mod rename;
pub(super) mod retire;
mod rewind;
mod run;
mod snooze;
pub mod spare;
mod status;
pub mod summary;
mod update;
pub mod variants;

pub use adopt::Adopt;
pub use announce::{announce_ready, note_answer, tell_orchestrator};
pub use base::{Base, Based};
pub use checkpoints::{Checkpoints, save_checkpoint};
pub use create::{Created, Team, resume_creation};
pub use delete::Delete;
pub use handback::{contact, hand_back};
pub use hook::{HookStarted, RunHook};
pub use info::{Described, Info};
pub use list::{List, Listed};
pub(super) use merge::{Attempt, attempt_merge, land};
pub use merge::{Merge, Merged, resume_merge};
pub use new::{Dispatched, New, name_for};
pub use rename::{Rename, Renamed, resume_rename};
pub use retire::{Removed, finish_retirement, resume_retirement};
pub use rewind::{Rewind, Rewound};
pub use run::{Run, Running};
pub use snooze::{Snooze, Snoozed, end_snoozes};
pub use status::{Status, set as set_status, unblock};
pub use update::{Update, Updated};

use clap::Args;

use super::context::InScope;
use super::{Context, snapshot};
use crate::model::scope::Scope;
use crate::model::snapshot::AgentView;
use crate::model::{Failure, Result};
use crate::store::Project;

// The argument and flags of every command that works on one feature.
#[derive(Args, Clone, Debug, Default)]
pub struct OnFeature {
    /// The feature [default: the one you are in]
    pub feature: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

impl OnFeature {
    pub fn at(place: InScope) -> Self {
        Self { feature: None, place }
    }

    /// Never `main`.
    pub fn find(&self, cx: &Context) -> Result<(Project, Scope)> {
        let (project, scope) = cx.scope(&self.place.clone().or_feature(self.feature.clone()))?;
        if scope.is_main() {
            return Err(Failure::invalid("`main` is not a feature", "name a feature, or run this in its worktree"));
        }
        Ok((project, scope))
    }
}

/// For a change that would pull the files away from under a turn.
pub(super) fn check_team_is_quiet(project: &Project, scope: &Scope) -> Result<()> {
    let mut team = scope.team.iter().map(|member| snapshot::glance(project, &scope.name, member));
    let Some(AgentView { name, state, .. }) = team.find(AgentView::is_occupied) else {
        return Ok(());
    };
    Err(Failure::conflict(
        format!("{name}@{} is {state}", scope.name),
        "wait for it, or use `pm agent interrupt` or `pm agent stop`",
    ))
}
