//! `pm agent restart --all`: who is restarted, who is passed over, and in which order.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::time::Duration;

use super::launch::Plan;
use super::restart::{Restart, Restarted, Verdict, restart};
use crate::harness;
use crate::model::Result;
use crate::model::agent::Record;
use crate::model::chore::Chore;
use crate::model::release::Occasion;
use crate::model::scope::{Member, Scope};
use crate::ops::{Context, chores, session, snapshot};
use crate::store::Project;
use crate::sys::keychain;
use crate::tmux::Tmux;

/// The harnesses that read the login keychain as they start, and hang if it does.
const READ_THE_KEYCHAIN: [&str; 2] = ["claude-code", "codex"];

pub fn run(cx: &Context, wish: &Restart) -> Result<Vec<Restarted>> {
    let mut scopes = Vec::new();
    if wish.global {
        for project in cx.projects()? {
            scopes.extend(cx.readable(project.scopes().all()?).into_iter().map(|scope| (project.clone(), scope)));
        }
    } else {
        scopes.push(cx.scope(&wish.place)?);
    }
    let mut agents: Vec<_> = scopes
        .iter()
        .flat_map(|(project, scope)| scope.team.iter().map(move |member| (project, scope, member)))
        .collect();
    agents.retain(|(.., member)| member.active);
    // The caller's own restart ends this command.
    agents.sort_by_key(|(project, scope, member)| cx.is_agent(project, &scope.name, &member.name));

    let mut sweep = Sweep { cx, wish, trials: HashMap::new(), keychain_hangs: LazyCell::new(keychain::hangs) };
    let mut results = Vec::new();
    for (project, scope, member) in agents {
        let agent = project.address(&scope.name, &member.name).seen_from(if wish.global { "" } else { &project.name });
        let verdict =
            sweep.visit(project, scope, member, &agent).unwrap_or_else(|failure| Some(Verdict::Failed(failure)));
        results.extend(verdict.map(|verdict| Restarted { agent, verdict }));
    }
    Ok(results)
}

/// Whether a restart could lose something that the person has typed and not sent.
pub fn has_draft(project: &Project, scope: &str, name: &str) -> bool {
    super::link::running(project, scope, name).is_ok_and(|Record { harness, pane, evidence, .. }| {
        let Some(harness) = harness::built_in(&harness).filter(|_| evidence.is_at_prompt()) else { return false };
        // A harness that has just come up may not have drawn its empty input yet.
        !(0..10).any(|look| {
            std::thread::sleep(Duration::from_millis(20) * look);
            Tmux::of(&pane).capture_without_hints(&pane.id).is_ok_and(|screen| harness.input_is_empty(&screen))
        })
    })
}

struct Sweep<'a> {
    cx: &'a Context,
    wish: &'a Restart,
    /// For each harness, the first agent restarted on it if that one did not come up.
    trials: HashMap<String, Option<String>>,
    keychain_hangs: LazyCell<bool>,
}

impl Sweep<'_> {
    /// None for an agent that the sweep is not about.
    fn visit(&mut self, project: &Project, scope: &Scope, member: &Member, label: &str) -> Result<Option<Verdict>> {
        let (cx, Restart { stale, force, occasion, .. }) = (self.cx, self.wish);
        let skip = |why: String| Ok(Some(Verdict::Skipped { why }));
        let agent = snapshot::glance(project, &scope.name, member);
        let (state, is_caller) = (agent.state, cx.is_agent(project, &scope.name, &member.name));
        let plan = Plan::of(cx, project, scope, member);
        if *stale {
            let Ok(record) = super::link::running(project, &scope.name, &member.name) else { return Ok(None) };
            match &plan {
                Err(failure) => return skip(format!("it would not start again: {}", failure.cause)),
                Ok(plan) if !plan.differs_from(&record) && *occasion != Occasion::PreviewOfRelease => return Ok(None),
                Ok(plan) if plan.member.harness != record.harness => {
                    return skip(format!(
                        "on {} its conversation would start over; `pm agent restart {label}` does that",
                        plan.member.harness
                    ));
                }
                Ok(_) if READ_THE_KEYCHAIN.contains(&&*record.harness) && *self.keychain_hangs => {
                    return skip(format!(
                        "the login keychain does not answer; once it does, run `pm agent restart {label}`"
                    ));
                }
                Ok(_) if is_caller || (agent.is_occupied() && !force) => return self.defer(project, scope, member),
                // An update has no --force to offer, so it waits until the draft has gone.
                Ok(_) if *occasion != Occasion::ByHand && has_draft(project, &scope.name, &member.name) => {
                    return self.defer(project, scope, member);
                }
                Ok(_) if occasion.is_preview() => return Ok(Some(Verdict::Deferred { when: "now".into() })),
                Ok(_) => {}
            }
        }
        if !state.is_running() && session::panes(cx, project, &scope.name)?.is_empty() {
            return skip("its session is closed".into());
        }
        if agent.is_occupied() && !force && !is_caller {
            return skip(format!("it is {state}; --force interrupts it"));
        }
        if !force && !is_caller && has_draft(project, &scope.name, &member.name) {
            return skip("something is typed in its pane; --force drops it".into());
        }
        let harness = plan?.member.harness;
        if let Some(Some(first)) = self.trials.get(&harness) {
            return skip(format!("{first} did not come up on {harness}"));
        }
        let verdict = restart(cx, project, scope, member, *force);
        self.trials.entry(harness).or_insert_with(|| verdict.is_err().then(|| label.into()));
        verdict.map(Some)
    }

    fn defer(&self, project: &Project, scope: &Scope, member: &Member) -> Result<Option<Verdict>> {
        if !self.wish.occasion.is_preview() {
            let (scope, agent) = (scope.name.clone(), member.name.clone());
            let after_update = self.wish.occasion == Occasion::Update;
            chores::leave(self.cx, project, &Chore::Restart { scope, agent, once_idle: true, after_update })?;
        }
        Ok(Some(Verdict::Deferred { when: "once it is idle with nothing unread".into() }))
    }
}
