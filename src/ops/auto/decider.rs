//! Answering an ordinary choice in the person's place. Whatever is not clearly that goes to them.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::harness::Errand;
use crate::model::ask::Ask;
use crate::model::autopilot::{self, Autopilot};
use crate::model::cost::Payer;
use crate::model::journal::Change::Piloted;
use crate::model::journal::Deed;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, dialog, policy, text};
use crate::ops::ask::Answer;
use crate::ops::errand::Courier;
use crate::ops::memory::Memory;
use crate::ops::{Context, cost};
use crate::store::Project;

const PROMPT: &str = include_str!("../../../assets/decider.md");
/// Its harness and its model are set as for an agent of this definition.
const DEFINITION: &str = "decider";
/// An agent that asks on and on would otherwise never meet a stall, nor the person.
const IN_AN_HOUR: usize = 10;

#[derive(Deserialize)]
struct Verdict {
    option: usize,
    is_ordinary: bool,
    is_sure: bool,
    reason: String,
}

pub fn decide(cx: &Context, project: &Project, id: &str) -> Result<()> {
    let cx = &cx.acting_as(autopilot::NAME);
    let memory = Memory::of(cx, project)?;
    let Some((ask, scope, pilot)) = case(&memory, id)? else { return Ok(()) };
    let verdict = consult(&memory, (&ask, &scope, &pilot)).map_err(|failure| text::summary(&failure.cause));
    // Meanwhile the person may have answered, switched it off, or forbidden something.
    let Some((.., now)) = case(&memory, id)? else { return Ok(()) };
    let is_same = (&now.goal, &now.directive) == (&pilot.goal, &pilot.directive);
    let verdict =
        verdict.and_then(|verdict| is_same.then_some(verdict).ok_or_else(|| "its goal or directive changed".into()));
    let give = |Verdict { option, reason, .. }| {
        let answered =
            Answer::give(&memory, id, &[dialog::Answer::Picked(vec![option - 1])]).map_err(|failure| failure.cause)?;
        Ok(format!("→ {} ({reason})", answered.answer.unwrap_or_default()))
    };
    let (deed, outcome) = match verdict.and_then(give) {
        Ok(choice) => (Deed::Decided, choice),
        Err(why) => {
            memory.change(id, |ask: &mut Ask| {
                ask.escalated = Some(why.clone());
                Ok(())
            })?;
            (Deed::Escalated, format!("({why})"))
        }
    };
    super::audit(cx, project, (&scope.name, &ask.agent), deed, format!("{} {outcome}", text::summary(&ask.question)))
}

/// None unless the ask is open, and its agent on autopilot.
fn case(memory: &Memory, id: &str) -> Result<Option<(Ask, Scope, Autopilot)>> {
    let Some(ask) = memory.shelf::<Ask>().find(id)?.filter(|ask| ask.escalated.is_none()) else { return Ok(None) };
    let scope = memory.project.scopes().by_id(&ask.scope.id)?;
    let pilot = scope.as_ref().and_then(|scope| scope.autopilots.get(&ask.agent)).filter(|pilot| pilot.is_on).cloned();
    Ok(scope.zip(pilot).map(|(scope, pilot)| (ask, scope, pilot)))
}

/// Fails with the reason why the person has to answer.
fn consult(memory: &Memory, (ask, scope, pilot): (&Ask, &Scope, &Autopilot)) -> Result<Verdict> {
    let (cx, project, refusal) = (memory.cx, &memory.project, |why: String| Failure::conflict(why, ""));
    policy::reservation(ask).map(refusal).or(cost::objection(cx, project)?).map_or(Ok(()), Err)?;
    let config = cx.config(Some(project))?;
    let limit = config.limit(|file| file.autopilot.decide_within, Duration::from_mins(2));
    let limit = limit.ok_or_else(|| refusal("the decider is off".into()))?;
    if decided_lately(cx, project, (scope, &ask.agent), pilot)? >= IN_AN_HOUR {
        return Err(refusal(format!("{IN_AN_HOUR} of its choices were decided within an hour")));
    }

    let options: Vec<_> =
        (1..).zip(&ask.options).map(|(number, text)| json!({ "number": number, "text": text })).collect();
    let choice = json!({ "question": ask.question, "options": options });
    let prompt = format!(
        "{PROMPT}\nThe goal:\n{}\n\n{}\n\nThe choice:\n{choice}",
        pilot.goal,
        pilot.prohibitions().unwrap_or_default()
    );
    let schema = Errand::object(json!({
        "reason": { "type": "string" },
        "is_ordinary": { "type": "boolean" },
        "is_sure": { "type": "boolean" },
        "option": { "type": "integer", "minimum": 0, "maximum": options.len() },
    }));
    let courier = Courier::of(&config.agent(DEFINITION))?;
    // Not in the agent's worktree, where it could have written the decider's instructions and hooks.
    let errand = courier.errand((prompt, Some(schema)), project.worktree(MAIN), limit);
    let result = courier.send(cx, errand, (project, &Payer::new(DEFINITION, scope)))?;
    match Verdict::deserialize(result).map_err(|error| refusal(error.to_string()))? {
        verdict @ Verdict { option: 1.., is_ordinary: true, is_sure: true, .. } => Ok(verdict),
        Verdict { reason, .. } => Err(refusal(format!("the decider declined: {reason}"))),
    }
}

fn decided_lately(cx: &Context, project: &Project, (scope, agent): (&Scope, &str), pilot: &Autopilot) -> Result<usize> {
    let since = cx.now().saturating_sub(Duration::from_hours(1)).unwrap_or(pilot.since).max(pilot.since);
    let entries = project.journal_since(since)?.into_iter().filter(|entry| entry.scope == scope.name);
    Ok(entries
        .filter(|entry| matches!(&entry.change, Piloted { agent: name, deed: Deed::Decided, .. } if name == agent))
        .count())
}
