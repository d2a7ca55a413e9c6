use clap::Args;
use serde::Serialize;

use super::OnProjects;
use crate::model::{Failure, Result};
use crate::ops::agent::team;
use crate::ops::{Context, Operation, Unasked, job, session};
use crate::store::Project;

/// End a project's agents and sessions, keeping all else. `pm open` brings them back
#[derive(Args)]
pub struct Close {
    #[command(flatten)]
    pub projects: OnProjects,
}

#[derive(Debug, Serialize)]
pub struct Closed {
    pub name: String,
}

impl Operation for Close {
    const NAME: &'static str = "close";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Closed>;

    fn run(self, cx: &Context) -> Result<Vec<Closed>> {
        let projects = self.projects.find(cx)?;
        projects.iter().try_for_each(|project| check_caller_survives(cx, project))?;
        let close = |project: &Project| {
            cx.or_warn(job::cancel_all(cx, project));
            for scope in cx.readable(project.scopes().all()?) {
                project.set_closed(&scope.name, true)?;
                team::halt(project, &scope)?;
                session::end(cx, project, &scope.name)?;
            }
            Ok(Closed { name: project.name.clone() })
        };
        projects.iter().map(close).collect()
    }
}

pub(super) fn check_caller_survives(cx: &Context, project: &Project) -> Result<()> {
    if cx.caller.is_agent && cx.own_scope(project).is_some() {
        return Err(Failure::conflict("an agent cannot close or delete its own project", "ask the person to"));
    }
    Ok(())
}
