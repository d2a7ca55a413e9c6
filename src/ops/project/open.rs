use clap::Args;
use serde::Serialize;

use super::OnProjects;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::ops::agent::{Started, team};
use crate::ops::session::Sessions;
use crate::ops::{Context, Operation, Unasked, chores, doctor, session, sideline, snapshot};
use crate::store::Project;
use crate::store::hooks::Hook;

/// Bring back a project's sessions, and every active agent on its conversation
#[derive(Args, Default)]
pub struct Open {
    #[command(flatten)]
    pub projects: OnProjects,
}

#[derive(Debug, Serialize)]
pub struct Opened {
    pub name: String,
    /// The scopes whose sessions were missing.
    pub sessions: Vec<String>,
    pub agents: Vec<Started>,
}

impl Operation for Open {
    const NAME: &'static str = "open";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Opened>;

    fn run(self, cx: &Context) -> Result<Vec<Opened>> {
        let open = |project: &Project| {
            let opened = open_sessions(cx, project)?;
            for drift in doctor::drift(project, &Sessions::list(cx)) {
                cx.warn(Failure::conflict(
                    format!("{}: {}", drift.subject, drift.text),
                    drift.remedy.unwrap_or_default(),
                ));
            }
            Ok(opened)
        };
        self.projects.find(cx)?.iter().map(open).collect()
    }
}

pub fn open_sessions(cx: &Context, project: &Project) -> Result<Opened> {
    open_scopes(cx, project, |_| true)
}

/// One team at a time, so that a hundred harnesses do not start at once.
pub fn open_scopes(cx: &Context, project: &Project, is_wanted: impl Fn(&Scope) -> bool) -> Result<Opened> {
    let is_here = |scope: &&Scope| project.worktree(&scope.name).is_dir() && !project.is_elsewhere(scope);
    let mut opened = Opened { name: project.name.clone(), sessions: Vec::new(), agents: Vec::new() };
    let sessions = Sessions::list(cx)?;
    for scope in cx.readable(project.scopes().all()?).iter().filter(is_here).filter(|scope| is_wanted(scope)) {
        let is_up = sessions.has(project, &scope.name) && team::is_running(project, scope);
        let was_missing = !is_up && session::panes(cx, project, &scope.name)?.is_empty();
        let starting = if is_up { Vec::new() } else { team::start(cx, project, scope)? };
        cx.or_warn(sideline::prepare_if_restored(cx, project, scope));
        if was_missing {
            cx.or_warn(sideline::start_hook(cx, project, scope, Hook::Restore, None));
            opened.sessions.push(scope.name.clone());
        }
        opened.agents.extend(team::arrivals(cx, starting));
    }
    chores::replace_lost_driver(cx, &snapshot::of_project(project, None));
    Ok(opened)
}
