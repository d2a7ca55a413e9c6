//! Computes the snapshot from files alone: it starts no process and asks no runner.

use super::Context;
use crate::git::Branches;
use crate::model::agent::State;
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::snapshot::{AgentView, ProjectView, ScopeView, Snapshot, VERSION};
use crate::model::{Failure, Result};
use crate::store::Project;
use crate::store::agent::Presence;

/// Collects what cannot be read, so that the rest can still be shown.
#[derive(Default)]
struct Survey {
    problems: Vec<Failure>,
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
    let view = survey.scope(project, scope, &Branches::of(project.worktree(MAIN)));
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
                && staleness(project, scope, &branches).is_none()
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
        let (scopes, branches) = (project.scopes(), Branches::of(project.worktree(MAIN)));
        let names = only.map_or_else(|| self.note(scopes.names()).unwrap_or_default(), |name| vec![name.into()]);
        let view = |name: &String| {
            let scope = self.note(scopes.find(name))??;
            Some(self.scope(project, scope, &branches))
        };
        ProjectView {
            name: project.name.clone(),
            root: project.root.clone(),
            scopes: names.iter().filter_map(view).collect(),
        }
    }

    fn scope(&mut self, project: &Project, scope: Scope, branches: &Branches) -> ScopeView {
        let view = |member: &Member| {
            let tally = self.note(project.inbox(&scope.name, &member.name).tally()).unwrap_or_default();
            AgentView { unread: tally.unread(), ..self.agent(project, &scope.name, member) }
        };
        let (agents, stale) = (scope.team.iter().map(view).collect(), staleness(project, &scope, branches));
        ScopeView::new(scope, stale, agents, jiff::Timestamp::now())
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

fn staleness(project: &Project, scope: &Scope, branches: &Branches) -> Option<&'static str> {
    if scope.is_main() {
        None
    } else if !project.worktree(&scope.name).exists() {
        Some("its worktree is gone")
    } else {
        branches.is_gone(&scope.branch).then_some("its branch is gone")
    }
}
