use clap::Args;
use serde::Serialize;

use super::OnFeature;
use super::guard::Standing;
use crate::model::scope::Scope;
use crate::model::trash::What;
use crate::model::{Failure, Result};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked};

const NOTE: &str = "Before a rewind";

/// Return a feature's files, index and branch to a checkpoint. `pm undo` takes that back
///
/// Ignored files stay as they are, and so do the agents' conversations.
#[derive(Args)]
pub struct Rewind {
    /// Its number in `pm feat checkpoints`
    pub checkpoint: u64,
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Rewound {
    pub name: String,
    pub checkpoint: u64,
}

impl Operation for Rewind {
    const NAME: &'static str = "feat rewind";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Rewound;

    fn run(self, cx: &Context) -> Result<Rewound> {
        let (project, scope) = self.feature.find(cx)?;
        let hold = Hold::take(cx, &project)?;
        let wanted = hold
            .git(&scope.name)
            .checkpoints(&scope.id)?
            .into_iter()
            .find(|checkpoint| checkpoint.number == self.checkpoint);
        let missing = || {
            Failure::not_found(
                format!("`{}` has no checkpoint {}", scope.name, self.checkpoint),
                "see `pm feat checkpoints`",
            )
        };
        let to = wanted.ok_or_else(missing)?.commit;
        let from = Self::save_present(&hold, &scope, &to)?;
        let bin = project.trash().plan(cx.now(), cx.actor(&project), &project.name, |_| What::Rewind {
            feature: (&scope).into(),
            from,
            to,
        });
        hold.fill(&bin).map_err(|failure| failure.also("`pm undo` takes back whatever was rewound"))?;
        Ok(Rewound { name: scope.name, checkpoint: self.checkpoint })
    }
}

impl Rewind {
    /// Makes sure that the worktree can go to the checkpoint `target`, and returns one of how it is now.
    pub fn save_present(hold: &Hold, scope: &Scope, target: &str) -> Result<String> {
        super::check_team_is_quiet(hold.project, scope)?;
        let standing = Standing::of(hold, scope)?;
        standing.check_on_its_branch()?;
        let present = standing.own.save_checkpoint(&scope.id, NOTE)?.commit;
        standing.own.check_restorable(&present, target).map(|()| present)
    }

    /// Goes to `target` from what should be the checkpoint `expected`. It saves again first, because
    /// work may have gone on since, also after an attempt that was cut short.
    pub fn travel(hold: &Hold, scope: &Scope, expected: &str, target: &str) -> Result<()> {
        let own = hold.git(&scope.name);
        Standing::of(hold, scope)?.check_on_its_branch()?;
        let present = own.save_checkpoint(&scope.id, NOTE)?;
        own.check_restorable(&present.commit, target)?;
        if !own.is_same_state(&present.commit, expected)? && !own.is_same_state(&present.commit, target)? {
            hold.cx.warn(Failure::conflict(
                format!("`{}` had changed meanwhile; that is kept as checkpoint {}", scope.name, present.number),
                format!("`pm feat rewind {} {}` returns to it", present.number, scope.name),
            ));
        }
        own.restore_checkpoint(&present.commit, target)
    }
}
