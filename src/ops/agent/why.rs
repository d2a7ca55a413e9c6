use clap::Args;
use serde::Serialize;

use super::launch::Plan;
use crate::model::agent::{Record, State};
use crate::model::evidence::{Activity, Evidence, Outcome};
use crate::model::{Result, duration, text};
use crate::ops::context::OnAgent;
use crate::ops::{Context, Operation, Unasked, snapshot};
use crate::store::agent::Presence;

/// Explain an agent's state from the evidence for it
#[derive(Args)]
pub struct Why {
    #[command(flatten)]
    pub agent: OnAgent,
}

#[derive(Debug, Serialize)]
pub struct Explained {
    pub agent: String,
    pub state: State,
    pub evidence: Vec<String>,
}

impl Operation for Why {
    const NAME: &'static str = "agent why";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Explained;

    fn run(self, cx: &Context) -> Result<Explained> {
        let (project, scope, member) = self.agent.find(cx)?;
        let (files, unread) =
            (project.agent(&scope.name, &member.name), project.inbox(&scope.name, &member.name).tally()?.unread());
        let mut evidence = Vec::new();
        match (files.presence(), files.record()?) {
            (Presence::Running, Some(record)) => {
                let Record { pane, harness, channel, since, .. } = &record;
                evidence.push(format!("Its runner holds its lock, in pane {}, and runs {harness}.", pane.id));
                evidence.extend(observed(&record.evidence));
                evidence.push(format!("Its state last changed: {}.", duration::age(*since, cx.now())));
                evidence.push(format!("Mail reaches it by {channel}."));
                let is_stale = Plan::of(cx, &project, &scope, &member).is_ok_and(|plan| plan.differs_from(&record));
                evidence
                    .extend(is_stale.then(|| "Its definition or settings have changed since it was launched.".into()));
            }
            (Presence::Absent, _) if !member.active => {
                evidence.push("It was stopped on purpose, and no runner holds its lock.".into())
            }
            (Presence::Absent, _) if project.is_closed(&scope.name) => evidence.push("Its project was closed.".into()),
            (Presence::Absent, record) => {
                evidence.push("It should be running, but no runner holds its lock.".into());
                let ended = record.and_then(|record| record.evidence.ended);
                evidence.push(ended.map_or_else(
                    || "Its runner recorded no ending, so it was killed or the machine restarted.".into(),
                    |ended| format!("Its runner's last word: {}.", ended.reason),
                ));
            }
            _ => evidence.push("Someone is starting or stopping it right now.".into()),
        }
        evidence.push(format!("It has {}.", text::count(unread as usize, "unread message")));
        let state = snapshot::glance(&project, &scope.name, &member).state;
        Ok(Explained { agent: format!("{}@{}", member.name, scope.name), state, evidence })
    }
}

fn observed(evidence: &Evidence) -> Vec<String> {
    let activity = match &evidence.activity {
        _ if evidence.parked => "It was idle for long, so its harness was ended to save memory.".into(),
        _ if !evidence.up => "Its harness has not yet reached its prompt.".into(),
        Activity::Idle => "Its harness is between turns.".into(),
        Activity::Busy => "Its harness is in a turn.".into(),
        Activity::Background => "Its harness is between turns, with work running in the background.".into(),
        Activity::Retrying { at, reason } => format!("Its harness asks the model again at {at:.0}, after: {reason}"),
        Activity::Waiting(what) => format!("Its harness waits for a key: {what}."),
    };
    let outcome = evidence.outcome.as_ref().map(|outcome| match outcome {
        Outcome::Completed => "Its last turn ended normally.".into(),
        Outcome::Failed(why) => format!("Its last turn failed: {why}"),
        Outcome::Limited(why) => format!("Its last turn hit a rate limit: {why}"),
    });
    let held = evidence.held.as_ref().map(|held| format!("By its screen, {}.", held.reason));
    let dialogs = evidence.dialogs.iter().map(|dialog| format!("It has a dialog open: {}", dialog.headline()));
    let denied = evidence.denied.as_ref().map(|denied| format!("Since its last prompt, {denied}."));
    let unarmed = evidence.unarmed.as_ref().map(|why| format!("Mail no longer wakes it: {why}."));
    let report = evidence
        .report
        .as_ref()
        .map(|report| format!("It last reported {}: {}", report.progress, text::summary(&report.text)));
    [activity]
        .into_iter()
        .chain(held)
        .chain(dialogs)
        .chain(outcome)
        .chain(denied)
        .chain(unarmed)
        .chain(report)
        .collect()
}
