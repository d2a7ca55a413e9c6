//! Guiding an agent: what it is told as its conversation goes on, and what it is kept from.
//! One set of rules serves every harness, and agents that pm did not start too.

mod context;
mod fence;
mod guard;

use super::Context;
use super::context::InProject;
use super::memory::Memory;
use crate::model::conduct::{self, Conduct, Depth, Step, Talk};
use crate::model::config::Config;
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::task::Task;
use crate::model::message::Message;
use crate::model::moment::{Advice, Moment, Occasion};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, address};
use crate::store::conduct::Fault;

/// What starts each thing that pm says, so that the model can tell it from the person's words.
const MARK: &str = "[pm]";

struct Guide<'a> {
    memory: Memory<'a>,
    config: Config,
    actor: Actor,
    /// The feature that the caller is an agent of.
    feature: Option<Scope>,
}

/// Never fails: a fault is kept for `pm doctor`, and the agent goes on.
pub fn advise(cx: &Context, occasion: &Occasion) -> Option<Advice> {
    let advice = cx.or_warn(try_to_advise(cx, occasion)).flatten();
    cx.take_warnings().pop().into_iter().for_each(|failure| note_fault(cx, failure));
    advice
}

pub fn note_fault(cx: &Context, failure: Failure) {
    let _ = cx.dirs.set_hook_fault(Some(&Fault { at: cx.now(), failure }));
}

/// What goes with a message that an agent reads.
pub fn for_message(cx: &Context, message: &Message) -> Result<Option<String>> {
    if cx.caller.is_person() || cx.here()?.is_none() {
        return Ok(None);
    }
    // Only the person's own words excuse an agent from a step.
    let is_persons =
        message.envelope.reply_to.is_none() && address::split(&message.envelope.from).0 == super::context::person();
    let signals = message.body.split(super::ask::QUOTATION).next().filter(|_| is_persons).unwrap_or_default();
    Guide::of(Memory::open(cx, &InProject::default())?)?.context(&message.body, (signals, cx.caller.is_agent)).map(Some)
}

fn try_to_advise(cx: &Context, Occasion { moment, conversation, model }: &Occasion) -> Result<Option<Advice>> {
    let project = cx.project(&InProject::default())?;
    // This holds whatever the config says, and also if that cannot be read.
    if let (Moment::Edit(files), Some(scope)) =
        (moment, cx.own_scope(&project).filter(|scope| cx.caller.is_agent && *scope != MAIN))
        && let Some(objection) = fence::objection(&project.worktree(MAIN), &project.worktree(scope), files)
    {
        return Ok(Some(Advice::Refusal(objection)));
    }
    let guide = Guide::of(Memory::of(cx, &project)?)?;
    if !cx.caller.is_agent && model.is_some() && *model != guide.actor.stamp.model {
        guide.memory.conduct().update(|conduct| conduct.model.clone_from(model))?;
    }
    let said = match moment {
        Moment::Start(start) => guide.opening(conversation, *start)?,
        Moment::Prompt(text) => Some(guide.context(text, (text, false))? + &guide.mail()?),
        Moment::Edit(files) => {
            return Ok(guide.refusal(&fence::of_the_repository(&project, files))?.map(Advice::Refusal));
        }
        Moment::Edited(files) => guide.after_edit(&fence::of_the_repository(&project, files))?,
        Moment::Explored(weight) => guide.after_exploring(*weight)?,
    };
    Ok(said.map(Advice::Context))
}

impl<'a> Guide<'a> {
    fn of(memory: Memory<'a>) -> Result<Self> {
        let feature = memory.own_scope().filter(|scope| memory.cx.caller.is_agent && !scope.is_main());
        Ok(Self { config: memory.cx.config(Some(&memory.project))?, actor: memory.actor()?, feature, memory })
    }

    fn active_task(&self, conduct: &Conduct) -> Result<Option<Task>> {
        let of_feature = self.feature.as_ref().map_or_default(|feature| &feature.tasks[..]);
        super::task::current(
            &self.memory.project,
            conduct.claimed.as_deref(),
            self.actor.claim().claimant(),
            of_feature,
        )
    }

    /// Like [`Self::active_task`], looking through all tasks if need be.
    fn search_active_task(&self) -> Result<Option<Task>> {
        if let Some(task) = self.active_task(&self.memory.conduct().read()?)? {
            return Ok(Some(task));
        }
        let (own, cards) = (self.actor.claim(), self.memory.cards::<Task>()?);
        let claimed =
            cards.into_iter().find(|card| card.claim.as_ref().is_some_and(|claim| claim.is_of_the_same_as(&own)));
        self.memory.conduct().update(|conduct| conduct.claimed = claimed.as_ref().map(|card| card.id.clone()))?;
        claimed.map(|card| self.memory.shelf().get(&card.id)).transpose()
    }

    /// The doctrines that the caller has not read, of the steps that are at `depth` and not skipped.
    fn unread(&self, talk: &Talk, depth: Depth) -> Vec<String> {
        let steps = <Step as strum::IntoEnumIterator>::iter()
            .filter(|step| self.config.depth(*step) == depth && !talk.skipped.contains(step));
        // An agent that pm started has that one in its baseline.
        let always = (depth == Depth::All && !self.memory.cx.caller.is_agent).then(|| conduct::DECISIONS.into());
        steps.map(|step| step.to_string()).chain(always).filter(|name| !talk.pulled.contains(name)).collect()
    }
}
