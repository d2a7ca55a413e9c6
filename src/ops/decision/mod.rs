//! Decisions: recording them, and finding them again.

mod decide;
mod recall;
mod why;

use clap::Args;

pub use self::decide::{Decide, Decided, Grounds, Part, Update};
pub use self::recall::Recall;
pub use self::why::{Answer, Why};
use super::context::InProject;
use super::memory::{Memory, Removed};
use super::{Context, Operation, Unasked};
use crate::model::Result;
use crate::model::memory::Record;
use crate::model::memory::decision::{Decision, Standing};
use crate::model::memory::id::Named;

// The argument and flag of every command that works on one decision.
#[derive(Args, Clone, Debug, Default)]
pub struct OnDecision {
    /// The decision's id, or enough of its start
    #[arg(value_name = "DECISION")]
    pub id: String,
    #[command(flatten)]
    pub within: InProject,
}

/// Print a decision in full, also an archived one
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub decision: OnDecision,
}

impl Operation for Show {
    const NAME: &'static str = "decision show";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Standing;

    fn run(self, cx: &Context) -> Result<Standing> {
        let memory = Memory::open(cx, &self.decision.within)?;
        Recall::of(&memory, &[])?.with_archive(&[])?.get(&self.decision.id)
    }
}

/// Remove a decision that should never have been recorded. `pm undo` brings it back
#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    pub decision: OnDecision,
}

impl Operation for Remove {
    const NAME: &'static str = "decision rm";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Removed;

    fn run(self, cx: &Context) -> Result<Removed> {
        let memory = Memory::open(cx, &self.decision.within)?;
        let card = memory.shelf::<Decision>().get(&memory.id_of::<Decision>(&self.decision.id)?)?.card();
        memory.remove::<Decision>(vec![card.id.clone()], format!("the decision {}", card.label()))
    }
}
