//! Computes the snapshot from files alone: it starts no process and asks no runner.

use super::Context;
use crate::git::Branches;
use crate::model::agent::State;
use crate::model::ask::Ask;
use crate::model::attention::Situation;
use crate::model::check::Verdict;
use crate::model::cost::Totals;
use crate::model::forecast::Outlooks;
use crate::model::queue::Entry;
use crate::model::schedule::Schedule;
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::snapshot::{AgentView, ProjectView, ScopeView, Snapshot, VERSION};
use crate::model::{Failure, Result};
use crate::store::Project;
use crate::store::agent::Presence;
use crate::sys::in_shares;

/// How many scopes take longer to read than a thread takes to start.
const WORTH_A_THREAD: usize = 8;

/// Collects what cannot be read, so that the rest can still be shown.
#[derive(Default)]
struct Survey {
    problems: Vec<Failure>,
}

/// What is read once for all scopes of a project.
struct Common {
    branches: Branches,
    outlooks: Outlooks,
    queue: Vec<Entry>,
    asks: Vec<Ask>,
    schedule: Schedule,
    totals: Totals,
}

pub fn of_all(cx: &Context) -> Snapshot {
    let mut survey = Survey::default();
    let mut views = Vec::new();
    for project in survey.note(cx.registry().on_this_machine()).unwrap_or_default() {
        if let Some(project) = survey.note(project) {
            views.push(survey.project(&project, None));
        }
    }
    survey.finish(views)
}

/// One project, or only one scope of it.
pub fn of_project(project: &Project, only: Option<&str>) -> Snapshot {
    let mut survey = Survey::default();
    let view = survey.project(project, only);
    survey.finish(vec![view])
}

pub fn of_scope(cx: &Context, project: &Project, scope: Scope) -> ScopeView {
    let mut survey = Survey::default();
    let common = survey.common(project);
    let view = survey.scope(project, scope, &common);
    survey.problems.into_iter().for_each(|problem| cx.warn(problem));
    view
}

/// The features that do not ask for cleanup.
pub fn live_features(project: &Project) -> Result<Vec<String>> {
    let branches = Branches::of(project.worktree(MAIN));
    let scopes = project.scopes().all()?.into_iter().flatten();
    Ok(scopes
        .filter(|scope| {
            !scope.is_main()
                && scope.pr.as_ref().is_none_or(|pr| pr.ending().is_none())
                && staleness(scope, Site::of(project, scope), &branches).is_none()
        })
        .map(|scope| scope.name)
        .collect())
}

/// One agent without its unread count, which would take a look at every queue.
pub fn glance(project: &Project, scope: &str, member: &Member) -> AgentView {
    Survey::default().agent(project, scope, member)
}

impl Survey {
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|failure| self.problems.push(failure)).ok()
    }

    fn finish(self, projects: Vec<ProjectView>) -> Snapshot {
        Snapshot { version: VERSION, projects, problems: self.problems }
    }

    fn project(&mut self, project: &Project, only: Option<&str>) -> ProjectView {
        let (scopes, common) = (project.scopes(), self.common(project));
        let names = only.map_or_else(|| self.note(scopes.names()).unwrap_or_default(), |name| vec![name.into()]);
        let view = |name: &String| {
            let mut own = Self::default();
            let scope = own.note(scopes.find(name)).flatten();
            (scope.map(|scope| own.scope(project, scope, &common)), own.problems)
        };
        let views = in_shares(&names, WORTH_A_THREAD, view).into_iter().filter_map(|(view, problems)| {
            self.problems.extend(problems);
            view
        });
        ProjectView {
            name: project.name.clone(),
            root: project.root.clone(),
            scopes: views.collect(),
            queue: common.queue.into_iter().map(|entry| entry.name).collect(),
            schedule: common.schedule,
            overrun: common.totals.overrun,
            machine: None,
            stale_since: None,
        }
    }

    fn common(&mut self, project: &Project) -> Common {
        let outlooks = project.landing().outlooks();
        let queue = self.note(project.landing().queue()).filter(|queue| !queue.entries.is_empty());
        let scopes = || project.scopes().all().into_iter().flatten().flatten().collect::<Vec<_>>();
        let queue = queue.map_or_default(|queue| queue.in_order(&scopes(), &outlooks));
        let asks = self.note(project.shelf::<Ask>().all()).unwrap_or_default();
        let mut asks: Vec<_> =
            asks.into_iter().filter_map(|ask| self.note(ask)).filter(|ask| ask.closed.is_none()).collect();
        asks.sort_by_key(|ask| ask.created.at);
        let (schedule, totals) =
            (self.note(project.landing().schedule()).unwrap_or_default(), project.landing().totals());
        Common { branches: Branches::of(project.worktree(MAIN)), outlooks, queue, asks, schedule, totals }
    }

    fn scope(
        &mut self,
        project: &Project,
        mut scope: Scope,
        Common { branches, outlooks, queue, asks, schedule, totals }: &Common,
    ) -> ScopeView {
        if let Some(tip) =
            (scope.checked.is_some() || scope.setback.is_some()).then(|| branches.tip(&scope.branch)).flatten()
        {
            scope.lapse(&tip);
        }
        let is_running = scope.checked.as_ref().is_some_and(|run| run.verdict == Verdict::Running);
        if is_running && !project.checks().is_claimed(&scope) {
            // The run may have ended in the ordinary way since the record was read.
            scope = self.note(project.scopes().find(&scope.name)).flatten().unwrap_or(scope);
            scope
                .checked
                .iter_mut()
                .filter(|run| run.verdict == Verdict::Running)
                .for_each(|run| run.verdict = Verdict::CutShort);
        }
        let mut outlook = outlooks.get(&scope.id).cloned().unwrap_or_default();
        outlook
            .conflicts
            .retain(|conflict| Some(&conflict.with) == scope.base.as_ref() || project.scopes().exists(&conflict.with));
        let queued = queue.iter().position(|entry| entry.id == scope.id).map(|place| place + 1);
        let asks = asks.iter().filter(|ask| ask.scope.id == scope.id).cloned().collect();
        let costs = totals.scopes.get(&scope.id);
        let standstill = || totals.overrun.as_ref().map(|overrun| overrun.reason.clone()).or_else(|| schedule.fault());
        let site = Site::of(project, &scope);
        let situation = Situation {
            stale: staleness(&scope, site, branches),
            queued,
            outlook,
            asks,
            has_live_job: schedule.live_jobs_in(&scope.id).next().is_some(),
            is_elsewhere: site == Site::Elsewhere,
            standstill: scope.is_main().then(standstill).flatten(),
            cost: costs.into_iter().flat_map(|costs| costs.values().copied()).sum(),
        };
        let view = |member: &Member| {
            let tally = self.note(project.inbox(&scope.name, &member.name).tally()).unwrap_or_default();
            AgentView {
                unread: tally.unread(),
                autopilot: scope.autopilots.get(&member.name).cloned(),
                cost: costs.and_then(|costs| costs.get(&member.name)).copied().unwrap_or_default(),
                ..self.agent(project, &scope.name, member)
            }
        };
        let agents = scope.team.iter().map(view).collect();
        ScopeView::new(scope, situation, agents, jiff::Timestamp::now())
    }

    fn agent(&mut self, project: &Project, scope: &str, member: &Member) -> AgentView {
        let files = project.agent(scope, &member.name);
        let presence = files.presence();
        let state = match presence {
            Presence::Running | Presence::InHand => State::Starting,
            Presence::Absent if member.active && !project.is_closed(scope) => State::Dead,
            Presence::Absent => State::Stopped,
        };
        match self.note(files.record()).flatten() {
            Some(record) if presence == Presence::Running => AgentView::running(member, record),
            Some(record) => AgentView::remembered(member, state, record),
            None => AgentView::without_record(member, state),
        }
    }
}

/// Where a scope's worktree is.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Here,
    Elsewhere,
    Gone,
}

impl Site {
    fn of(project: &Project, scope: &Scope) -> Self {
        match project.worktree(&scope.name).exists() {
            true => Self::Here,
            false if project.is_elsewhere(scope) => Self::Elsewhere,
            false => Self::Gone,
        }
    }
}

fn staleness(scope: &Scope, site: Site, branches: &Branches) -> Option<&'static str> {
    match site {
        _ if scope.is_main() => None,
        Site::Here => branches.is_gone(&scope.branch).then_some("its branch is gone"),
        Site::Elsewhere => None,
        Site::Gone => Some("its worktree is gone"),
    }
}
