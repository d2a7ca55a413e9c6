use clap::Args;

use super::context::InProject;
use super::decision::Recall;
use super::memory::Memory;
use super::{Context, Operation, Unasked};
use crate::model::Result;
use crate::model::memory::recap::{self, Gist};
use crate::model::memory::task::Card;

/// Print the work under way, the next steps and the latest decisions, in at most 4,000 bytes
#[derive(Args, Default)]
pub struct Recap {
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for Recap {
    const NAME: &'static str = "recap";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = recap::Recap;

    fn run(self, cx: &Context) -> Result<recap::Recap> {
        let memory = Memory::open(cx, &self.within)?;
        let (config, recall) = (cx.config(Some(&memory.project))?, Recall::of(&memory, &[])?);
        let (own, held) = (memory.actor()?.claim(), memory.own_scope().map_or_default(|scope| scope.tasks));
        let is_own = |card: &Card| {
            held.contains(&card.id) || card.claim.as_ref().is_some_and(|claim| claim.is_of_the_same_as(&own))
        };
        let (mut recap, holding) = (
            recap::Recap::of(&memory.backlog()?, cx.own_scope(&memory.project), is_own),
            recall.newest(|card| recall.holds(card)),
        );
        recap.counts.decisions = holding.len();
        recap.decisions = recall.read(holding.into_iter().take(recap::DECISIONS)).iter().map(Gist::from).collect();
        Ok(recap::Recap {
            project: memory.project.name.clone(),
            code: config.code(),
            description: config.description(),
            ..recap
        })
    }
}
