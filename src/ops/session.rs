//! A scope's tmux session.

use std::collections::HashSet;

use super::agent::link;
use super::{Context, chores};
use crate::model::agent::Pane;
use crate::model::{IoContext, Result};
use crate::store::project::Guarded;
use crate::store::{Project, dirs, ports};
use crate::sys::{bell, env, process};
use crate::tmux::{self, PaneInfo, Tag};

/// Which scopes have a session. Listing a full server is slow, so one of these serves for many scopes.
pub struct Sessions(HashSet<Tag>);

impl Sessions {
    pub fn list(cx: &Context) -> Result<Self> {
        Ok(Self(cx.tmux.panes()?.into_iter().map(|info| info.scope).collect()))
    }

    pub fn has(&self, project: &Project, scope: &str) -> bool {
        self.0.contains(&Tag::scope(&project.root, scope))
    }
}

/// The panes of a scope's session; none if it is closed.
pub fn panes(cx: &Context, project: &Project, scope: &str) -> Result<Vec<PaneInfo>> {
    cx.tmux.panes_of(&[&Tag::scope(&project.root, scope)])
}

/// The pane that an agent runs in or died in, wherever the person has moved it.
pub fn agent_pane(cx: &Context, project: &Project, scope: &str, name: &str) -> Result<Option<PaneInfo>> {
    Ok(cx.tmux.panes_of(&[&Tag::agent(&project.root, scope, name)])?.into_iter().next())
}

/// The first pane of a scope's session, which is started if need be.
pub fn open(cx: &Context, project: &Project, scope: &str) -> Result<PaneInfo> {
    let _lock = project.lock(Guarded::Sessions)?;
    let (tag, panes) = (Tag::scope(&project.root, scope), cx.tmux.panes()?);
    if let Some(info) = panes.iter().find(|info| info.scope == tag) {
        return Ok(info.clone());
    }
    let record = project.scopes().get(scope)?;
    project.check_is_not_elsewhere(&record)?;
    let port = format!("PM_PORT={}", ports::of(&cx.dirs, &record)?);
    let (name, variables) = (format!("{}/{scope}", project.name), [locating_variables(), vec![port]].concat());
    project.set_closed(scope, false)?;
    let first = cx.tmux.new_session(&name, &tag, &project.worktree(scope), &variables, &panes)?;
    // No file tells of a new session, and the driver has labels to put on it.
    bell::ring(&chores::driver_dir(cx));
    Ok(first)
}

/// What [`open`] returns, and the panes that are tagged for `name`. One listing serves if the session is there.
pub fn open_for(cx: &Context, project: &Project, scope: &str, name: &str) -> Result<(PaneInfo, Vec<PaneInfo>)> {
    let (of_scope, of_agent) = (Tag::scope(&project.root, scope), Tag::agent(&project.root, scope, name));
    let panes = cx.tmux.panes_of(&[&of_scope, &of_agent])?;
    let first = panes.iter().find(|info| info.scope == of_scope).cloned();
    let first = first.map_or_else(|| open(cx, project, scope), Ok)?;
    Ok((first, panes.into_iter().filter(|info| info.agent == of_agent).collect()))
}

/// `NAME=value` for each variable that tells a pm where its files and its tmux server are.
fn locating_variables() -> Vec<String> {
    let names = dirs::VARIABLES.into_iter().chain([tmux::SERVER_VARIABLE]);
    names.filter_map(|name| Some(format!("{name}={}", env::var(name)?))).collect()
}

/// A pm command that finds this pm's files, whatever environment tmux runs it in.
pub fn own_command(cx: &Context, variables: &[String], args: &[&str]) -> Result<Vec<String>> {
    Ok([vec!["env".into()], locating_variables(), variables.into(), cx.pm_command(args)?].concat())
}

/// Whether this process may be running in the session that has `panes`.
pub fn may_be_callers(panes: &[PaneInfo]) -> bool {
    let own = tmux::own_pane();
    panes.iter().any(|info| info.is_attached || Some(&info.pane) == own.as_ref())
}

/// Ends the session that has `panes`, first taking anyone who is attached to the session of `refuge`.
pub fn close(cx: &Context, project: &Project, panes: &[PaneInfo], refuge: &str) -> Result<()> {
    let Some(info) = panes.first() else { return Ok(()) };
    if info.is_attached {
        let refuge = open(cx, project, refuge)?.session;
        cx.tmux.clients_of(&info.session)?.iter().try_for_each(|client| cx.tmux.switch(client, &refuge, None))?;
    }
    kill(cx, info)
}

/// Ends a scope's session. Whoever is attached goes where their own tmux config sends them.
pub fn end(cx: &Context, project: &Project, scope: &str) -> Result<()> {
    panes(cx, project, scope)?.first().map_or(Ok(()), |info| kill(cx, info))
}

fn kill(cx: &Context, info: &PaneInfo) -> Result<()> {
    // The caller may be running in one of its panes.
    process::outlive_terminal().cannot("ignore the hangup")?;
    cx.tmux.kill_session(&info.session)
}

/// Where to take the person: the agent's pane, alive or dead, or else the scope's shell.
pub fn entrance(cx: &Context, project: &Project, scope: &str, agent: Option<&str>) -> Result<Pane> {
    if let Some(record) = agent.and_then(|name| link::running(project, scope, name).ok()) {
        return Ok(record.pane);
    }
    let dead = agent.map(|name| agent_pane(cx, project, scope, name)).transpose()?.flatten();
    Ok(dead.map_or_else(|| open(cx, project, scope), Ok)?.pane)
}
