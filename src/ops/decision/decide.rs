//! Recording a decision, and changing the record.

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::OnDecision;
use crate::model::memory::decision::{Decision, Status, Succession};
use crate::model::memory::id::Named;
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::task::Task;
use crate::model::memory::{self, Record};
use crate::model::scope::MAIN;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

// What can be said of a decision, when it is made and later.
#[derive(Args, Clone, Debug, Default)]
pub struct Grounds {
    /// Why; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub reasoning: Option<String>,
    /// What to do, or never to do, because of it
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub action: Option<String>,
    /// Whether it holds [default: accepted]
    #[arg(long, ignore_case = true)]
    pub status: Option<Status>,
    /// The situation that called for it
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub context: Option<String>,
    /// One thing that follows from it, good or bad; may be given several times
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub consequences: Vec<String>,
    /// Words to find it by, with commas between
    #[arg(long, visible_alias = "tag", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// The decisions that it replaces, with commas between
    #[arg(long, value_delimiter = ',', value_name = "DECISIONS")]
    pub supersedes: Vec<String>,
}

/// Record a decision, so that `pm why` finds it
///
/// Without a task it goes with the one that the agent has claimed, or else with that of the feature you are in.
#[derive(Args, Clone, Default)]
#[command(override_usage = "pm decide [TASK] <WHAT> [OPTIONS]")]
pub struct Decide {
    #[arg(hide = true, value_name = "WHAT")]
    pub first: String,
    #[arg(hide = true)]
    pub second: Option<String>,
    #[command(flatten)]
    pub grounds: Grounds,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Decided(pub Decision);

impl Operation for Decide {
    const NAME: &'static str = "decide";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Decided;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.grounds.reasoning.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Decided> {
        let memory = Memory::open(cx, &self.within)?;
        let (actor, title) = (memory.actor()?, memory::title(self.second.as_ref().unwrap_or(&self.first))?);
        let task = match self.second {
            Some(_) => Some(memory.id_of::<Task>(&self.first)?),
            None if memory.shelf::<Task>().has(&title.to_lowercase()) => {
                return Err(Failure::invalid(
                    format!("`{title}` is a task"),
                    "put what was decided after it, in quotes",
                ));
            }
            None => task_at_hand(&memory, &actor)?,
        };
        let (id, feature) = (memory.shelf::<Decision>().new_id(), actor.scope.filter(|scope| scope.name != MAIN));
        let mut decision = Decision { id, title, task, feature, created: actor.stamp, ..Decision::default() };
        self.grounds.apply(&memory, &mut decision)?;
        memory.shelf().create(&decision)?;
        memory.tell(&decision.created, format!("decided {}: {}", decision.id, decision.title));
        Ok(Decided(decision))
    }
}

fn task_at_hand(memory: &Memory, actor: &Actor) -> Result<Option<String>> {
    // A person may hold a task and be deciding about anything else.
    let (cards, own) = (if actor.is_agent() { memory.cards::<Task>()? } else { Vec::new() }, actor.claim());
    let claimed = cards
        .into_iter()
        .filter_map(|card| Some((card.claim.filter(|claim| claim.is_of_the_same_as(&own))?.since, card.id)));
    let of_feature = memory.own_scope().and_then(|scope| scope.tasks.into_iter().next());
    Ok(claimed.max().map(|(_, id)| id).or(of_feature))
}

/// Change the record of a decision. To change your mind, make a new one with --supersedes
#[derive(Args, Clone, Default)]
pub struct Update {
    #[command(flatten)]
    pub decision: OnDecision,
    /// What was decided, in other words
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub title: Option<String>,
    /// The task that it goes with
    #[arg(long, value_name = "TASK")]
    pub task: Option<String>,
    #[command(flatten)]
    pub grounds: Grounds,
    /// Empty these first, with commas between; otherwise lists are added to
    #[arg(long, value_delimiter = ',', value_name = "PARTS")]
    pub clear: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Part {
    Task,
    Consequences,
    Tags,
    Supersedes,
}

impl Operation for Update {
    const NAME: &'static str = "decision update";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Decided;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.grounds.reasoning.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Decided> {
        let memory = Memory::open(cx, &self.decision.within)?;
        let (id, stamp) = (memory.id_of::<Decision>(&self.decision.id)?, memory.actor()?.stamp);
        let [before, after] = memory.change(&id, |decision: &mut Decision| {
            let before = decision.clone();
            for part in &self.clear {
                match part {
                    Part::Task => decision.task = None,
                    Part::Consequences => decision.consequences.clear(),
                    Part::Tags => decision.tags.clear(),
                    Part::Supersedes => decision.supersedes.clear(),
                }
            }
            self.title.as_deref().map(memory::title).transpose()?.inspect(|title| decision.title.clone_from(title));
            decision.task = self.task.map(|task| memory.id_of::<Task>(&task)).transpose()?.or(decision.task.take());
            self.grounds.apply(&memory, decision)?;
            decision.updated = if *decision == before { before.updated } else { Some(stamp.clone()) };
            Ok(())
        })?;
        if before != after {
            memory.tell(&stamp, format!("changed the decision {}", after.card().label()));
        }
        Ok(Decided(after))
    }
}

impl Grounds {
    fn apply(self, memory: &Memory, decision: &mut Decision) -> Result<()> {
        let Decision { reasoning, action, context, .. } = decision;
        for (given, own) in [(self.reasoning, reasoning), (self.action, action), (self.context, context)] {
            given.inspect(|given| given.trim().clone_into(own));
        }
        decision.status = self.status.unwrap_or(decision.status);
        memory::extend(&mut decision.consequences, self.consequences);
        memory::extend(&mut decision.tags, self.tags);
        if self.supersedes.is_empty() {
            return Ok(());
        }
        let cards = memory.cards::<Decision>()?;
        for written in &self.supersedes {
            let older = memory.pick::<Decision>(written, &cards)?;
            if older.id == decision.id
                || Succession::among(&cards).after(&decision.id).any(|later| later.id == older.id)
            {
                let cause = format!("{} and {} would supersede each other", decision.id, older.label());
                return Err(Failure::conflict(cause, "record a new decision that supersedes the latest"));
            }
            memory::extend(&mut decision.supersedes, [&older.id]);
        }
        Ok(())
    }
}
