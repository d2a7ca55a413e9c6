//! Bringing the ledger up to date, and with it the totals and the budget.

use jiff::ZonedDateTime;

use crate::harness;
use crate::model::address::Address;
use crate::model::agent::Record;
use crate::model::config::Config;
use crate::model::cost::{Overrun, Payer, Source, Totals};
use crate::model::{Failure, Result};
use crate::ops::{Context, snapshot};
use crate::store::Project;
use crate::store::ledger::Sum;

pub fn note_conversation(project: &Project, agent: &Address, record: &Record) -> Result<()> {
    let Some(conversation) = record.evidence.conversation.clone() else { return Ok(()) };
    let payer = Payer::new(&agent.name, &project.scopes().get(&agent.scope)?);
    project.note_source(&Source { harness: record.harness.clone(), conversation, payer })
}

/// Returns all that the project has spent, oldest first and with prices.
pub fn tally(cx: &Context, project: &Project) -> Result<Vec<Sum>> {
    let (config, scopes, ledger) = (cx.config(Some(project))?, project.scopes().all()?, project.ledger_if_any()?);
    let scopes: Vec<_> = scopes.into_iter().flatten().collect();
    let mut sums = Vec::new();
    if let Some(ledger) = &ledger {
        ledger.catch_up(|Source { harness, conversation, payer }, cursors| {
            // Asked before it is read, so that nothing can be added to one that is then closed.
            let scope = scopes.iter().find(|scope| scope.id == payer.scope.id);
            let agent =
                scope.and_then(|scope| Some(snapshot::glance(project, &scope.name, scope.member(&payer.agent).ok()?)));
            let may_grow = agent.is_some_and(|agent| {
                agent.state.is_running() && agent.conversation.is_some_and(|own| own.id == conversation.id)
            });
            if !conversation.transcript.exists() {
                return (Vec::new(), may_grow);
            }
            let spends = cx.or_warn(harness::adapter(harness).spends(conversation, cursors));
            spends.map_or((Vec::new(), true), |spends| (spends, may_grow))
        })?;
        sums = ledger.sums()?;
    }
    let mut totals = Totals::default();
    for sum in &mut sums {
        sum.usage = sum.usage.priced(config.price(&sum.model));
        if scopes.iter().any(|scope| scope.id == sum.payer.scope.id) {
            let own = totals
                .scopes
                .entry(sum.payer.scope.id.clone())
                .or_default()
                .entry(sum.payer.agent.clone())
                .or_default();
            *own = [*own, sum.usage].into_iter().sum();
        }
    }
    totals.overrun = overrun(&config, &sums);
    project.landing().keep_totals(&totals).map(|()| sums)
}

fn overrun(config: &Config, sums: &[Sum]) -> Option<Overrun> {
    let budget = config.budget()?;
    let (start, until) = budget.span(&ZonedDateTime::now());
    let reason = budget.objection(&sums.iter().filter(|sum| sum.at >= start).map(|sum| sum.usage).sum())?;
    Some(Overrun { reason, until })
}

/// Why no unattended work may start, if the budget is spent.
pub fn objection(cx: &Context, project: &Project) -> Result<Option<Failure>> {
    let config = cx.config(Some(project))?;
    let sums = config.budget().map(|_| tally(cx, project)).transpose()?;
    let hint = "the person can raise cost.budget_tokens or cost.budget_money";
    Ok(sums.and_then(|sums| overrun(&config, &sums)).map(|overrun| Failure::conflict(overrun.reason, hint)))
}
