//! The steward's duties for work that goes on while the person is away.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::steward::{Duty, Steward};
use crate::model::agent::State;
use crate::model::attention;
use crate::model::job::Job;
use crate::model::scope::MAIN;
use crate::model::snapshot::{AgentView, ProjectView, ScopeView};
use crate::ops::{auto, cost, job, schedule};
use crate::store::Project;

/// Typing ends with no event, and the clock of a wait stands still while the machine sleeps.
const LOOK_AGAIN: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_mins(5);

impl Steward {
    /// Returns when to look again, if only time can bring the next thing to do.
    pub(super) fn tend_unattended(&mut self, project: &Project, view: &ProjectView) -> Option<Instant> {
        let (now, name) = (self.cx.now(), &view.name);
        let renewal = view.overrun.as_ref().and_then(|overrun| overrun.until);
        let agents = || view.scopes.iter().flat_map(|scope| scope.agents.iter().map(move |agent| (scope, agent)));
        // A turn's cost is counted once it has ended.
        let counted =
            agents().map(|(_, agent)| agent).filter(|agent| crate::harness::built_in(&agent.harness).is_some());
        let turns: Vec<_> = counted.filter(|agent| agent.state != State::Busy).map(|agent| agent.since).collect();
        let duty = Duty::Cost(name.clone());
        let has_budget = view.overrun.is_some() || self.config(project).is_some_and(|config| config.budget().is_some());
        if (has_budget || !turns.is_empty())
            && self.is_new(&duty, format!("{turns:?} {}", renewal.is_some_and(|at| at <= now)))
        {
            self.start(duty, project, |cx, project| cost::tally(cx, project).map(drop));
        }

        let scopes: Vec<_> = view.scopes.iter().map(|scope| (&scope.id, &scope.attention_id, scope.checks)).collect();
        let occasion = || format!("{:?}", (&scopes, &view.overrun, project.is_closed(MAIN)));
        let duty = Duty::Dispatch(name.clone());
        if view.schedule.has_dispatches()
            && self.is_new(
                &duty,
                format!("{} {} {:?}", occasion(), self.edits, (&view.schedule.runs, &view.schedule.waiting)),
            )
        {
            self.start(duty, project, schedule::advance);
        }
        let live = view.schedule.jobs.iter().filter(|job| job.is_live());
        let jobs: Vec<_> = live.map(|Job { id, state, .. }| (id, state, project.job(id).is_locked())).collect();
        let duty = Duty::Jobs(name.clone());
        if !jobs.is_empty() && self.is_new(&duty, format!("{} {jobs:?}", occasion())) {
            self.start(duty, project, job::tend);
        }

        let nudges: Vec<_> =
            agents().filter_map(|(scope, agent)| self.tend_autopilot(project, (view, scope, agent))).collect();
        let next = nudges.into_iter().chain(renewal.filter(|at| *at > now)).min()?;
        Some(Instant::now() + Duration::try_from(next.duration_since(now)).unwrap_or_default().min(LONGEST_WAIT))
    }

    fn tend_autopilot(
        &mut self,
        project: &Project,
        (view, scope, agent): (&ProjectView, &ScopeView, &AgentView),
    ) -> Option<Timestamp> {
        let (pilot, now) = (agent.piloted()?, self.cx.now());
        for ask in
            scope.asks.iter().filter(|ask| ask.agent == agent.name && attention::awaits_decider(ask, &scope.agents))
        {
            let (duty, id) = (Duty::Decide(ask.id.clone()), ask.id.clone());
            if self.is_new(&duty, pilot.since.to_string()) {
                self.start(duty, project, move |cx, project| auto::decide(cx, project, &id));
            }
        }
        let due = pilot.stalled.is_none().then(|| pilot.due())?;
        if due > now {
            return Some(due);
        }
        let hindrance = auto::hindrance(view, scope, agent);
        let (duty, tick) = (
            Duty::Nudge(format!("{}@{}", agent.name, scope.id)),
            now.as_second().unsigned_abs() / LOOK_AGAIN.as_secs(),
        );
        if (hindrance.is_none() || hindrance != pilot.withheld)
            && self.is_new(&duty, format!("{hindrance:?} {due} {:?} {tick}", agent.since))
        {
            let (scope, agent) = (scope.name.clone(), agent.name.clone());
            self.start(duty, project, move |cx, project| auto::nudge_if_due(cx, project, (&scope, &agent)));
        }
        now.checked_add(LOOK_AGAIN).ok().filter(|_| hindrance.is_none())
    }
}
