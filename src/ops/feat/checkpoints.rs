use clap::Args;

use super::OnFeature;
use crate::git::{Checkpoint, Git};
use crate::model::scope::MAIN;
use crate::model::{Result, text};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, snapshot};

/// List the states of a feature's worktree that were saved at the ends of its agents' turns
#[derive(Args)]
pub struct Checkpoints {
    #[command(flatten)]
    pub feature: OnFeature,
}

impl Operation for Checkpoints {
    const NAME: &'static str = "feat checkpoints";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Checkpoint>;

    fn run(self, cx: &Context) -> Result<Vec<Checkpoint>> {
        let (project, scope) = self.feature.find(cx)?;
        Git::at(project.worktree(MAIN)).checkpoints(&scope.id)
    }
}

/// Saves the calling agent's worktree, with what it last said as the note.
pub fn save_checkpoint(cx: &Context) -> Result<()> {
    let (project, scope) = OnFeature::at(InScope::default()).find(cx)?;
    let agent = snapshot::glance(&project, &scope.name, scope.member(&cx.caller.name)?);
    let note = format!("{}: {}", agent.name, text::fit(&agent.last_line.unwrap_or_default(), 100));
    Git::at(project.worktree(&scope.name)).save_checkpoint(&scope.id, &note).map(drop)
}
