//! Lifecycle hooks and the project's own program, run in a scope's worktree with its `PM_*` variables.

use std::process::Command;
use std::time::Duration;

use super::agent::launch::neutral_environment;
use super::{Context, session, state};
use crate::model::launch::Sideline;
use crate::model::scope::Scope;
use crate::model::{Failure, IoContext, Result, text};
use crate::store::Project;
use crate::store::hooks::Hook;
use crate::sys::env::Environment;
use crate::sys::socket::Listener;
use crate::sys::{handoff, process};
use crate::tmux::Tag;

const HOOK_WINDOW: &str = "hook";
/// How long a removal waits for `pre-delete.sh`.
const PRE_DELETE_LIMIT: Duration = Duration::from_secs(10 * 60);

/// Starts a hook in a `hook` window of the scope's session. False if the project has no such script.
pub fn start_hook(cx: &Context, project: &Project, scope: &Scope, hook: Hook, merged: Option<&str>) -> Result<bool> {
    cx.or_warn(check_is_accepted(cx, project, hook));
    let Some(script) = script_of(project, hook)? else {
        return note_hook(project, &scope.name, &hook.to_string(), None).map(|()| false);
    };
    start(cx, project, scope, (Some(hook), &script), merged).map(|()| true)
}

/// For what ends the scope's session but keeps its worktree, which the hook would leave half set up.
pub fn check_no_hook_runs(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let panes = cx.tmux.panes_of(&[&Tag::agent(&project.root, &scope.name, &tag_of(HOOK_WINDOW))])?;
    if panes.iter().all(|info| info.is_dead) {
        return Ok(());
    }
    Err(Failure::conflict(
        format!("a hook of `{}` is still running", scope.name),
        "wait for it, or close its hook window",
    ))
}

/// No agent's name starts with `@`.
fn tag_of(window: &str) -> String {
    format!("@{window}")
}

/// Runs `post-create.sh` once in a worktree that `pm restore` has made, as soon as that is accepted.
pub fn prepare_if_restored(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let store = cx.dirs.synced(Some(project));
    if store.ledger()?.unprepared.contains(&scope.id) {
        check_is_accepted(cx, project, Hook::PostCreate)?;
        start_hook(cx, project, scope, Hook::PostCreate, None)?;
        store.update_ledger(|ledger| ledger.unprepared.remove(&scope.id))?;
    }
    Ok(())
}

fn check_is_accepted(cx: &Context, project: &Project, hook: Hook) -> Result<()> {
    state::check_accepted(cx, project, |pending| pending.name == format!("hooks/{hook}.sh"))
}

/// Runs `script` in the `run` window of the scope's session, replacing what ran there.
pub fn start_program(cx: &Context, project: &Project, scope: &Scope, script: &str) -> Result<()> {
    start(cx, project, scope, (None, script), None)
}

/// Runs `pre-delete.sh` to its end. A failure is also shown on the feature's row.
pub fn run_pre_delete(cx: &Context, project: &Project, scope: &Scope) -> Result<()> {
    let (hook, worktree) = (Hook::PreDelete, project.worktree(&scope.name));
    cx.or_warn(check_is_accepted(cx, project, hook));
    let Some(script) = script_of(project, hook)?.filter(|_| worktree.is_dir()) else { return Ok(()) };
    let session = session::panes(cx, project, &scope.name)?.pop().map_or_default(|info| info.session_name);
    let mut command = Command::new("sh");
    command
        .args(["-c", &script])
        .current_dir(worktree)
        .env_clear()
        .envs(environment(cx, project, scope, &session)?.pairs());
    let fault = match process::output_within(&mut command, "", PRE_DELETE_LIMIT) {
        Ok(output) if output.status.success() => None,
        Ok(output) => Some(format!(
            "failed: {}",
            text::tail(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), 3)
        )),
        Err(error) => Some(format!("did not finish: {error}")),
    };
    note_hook(project, &scope.name, &hook.to_string(), fault.clone())?;
    let hint = format!(
        "mend {}, or go on without it: pm feat delete {} --force",
        project.hooks().path(hook).display(),
        scope.name
    );
    fault.map_or(Ok(()), |fault| Err(Failure::conflict(format!("{hook}.sh {fault}"), hint)))
}

/// Shows a hook's fault on the scope's row, or with none takes it off.
pub fn note_hook(project: &Project, scope: &str, hook: &str, fault: Option<String>) -> Result<()> {
    project.scopes().update(scope, |scope| match fault {
        Some(fault) => drop(scope.failed_hooks.insert(hook.into(), fault)),
        None => drop(scope.failed_hooks.remove(hook)),
    })
}

/// The environment of anything that pm starts for a scope.
pub fn environment(cx: &Context, project: &Project, scope: &Scope, session: &str) -> Result<Environment> {
    let (mut environment, worktree) = (neutral_environment(), project.worktree(&scope.name));
    let (feature, port) =
        (if scope.is_main() { "" } else { &scope.name }, crate::store::ports::of(&cx.dirs, scope)?.to_string());
    for (name, value) in
        [("PM_SCOPE", &*scope.name), ("PM_FEATURE", feature), ("PM_SESSION", session), ("PM_PORT", &port)]
    {
        environment.set(name, value);
    }
    let main = project.worktree(crate::model::scope::MAIN);
    for (name, dir) in [
        ("PM_WORKTREE", &worktree),
        ("PWD", &worktree),
        ("PM_PROJECT_ROOT", &project.root),
        ("PM_MAIN_WORKTREE", &main),
    ] {
        environment.set(name, dir);
    }
    environment.remove(MERGED_VARIABLE);
    environment.lead_path_with(&cx.dirs.dir_with_this_pm()?);
    Ok(environment)
}

const MERGED_VARIABLE: &str = "PM_MERGED_FEATURE";

/// Through a shell, a script runs also without a `#!` line.
fn script_of(project: &Project, hook: Hook) -> Result<Option<String>> {
    Ok(project.hooks().program(hook)?.map(|path| shell_words::quote(&path.to_string_lossy()).into()))
}

fn start(
    cx: &Context,
    project: &Project,
    scope: &Scope,
    (hook, script): (Option<Hook>, &str),
    merged: Option<&str>,
) -> Result<()> {
    let (window, worktree) = (if hook.is_some() { HOOK_WINDOW } else { "run" }, project.worktree(&scope.name));
    let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;
    let argv = cx.pm_command(&["sideline", &listener.path().to_string_lossy()])?;
    let name = tag_of(window);
    let (session, panes) = session::open_for(cx, project, &scope.name, &name)?;
    // A hook that is still running is left to finish.
    match panes.iter().find(|info| info.is_dead || hook.is_none()) {
        Some(old) => cx.tmux.respawn(&old.pane.id, &worktree, &argv)?,
        None => cx.tmux.new_window(&session.session, window, &worktree, &argv)?,
    }
    let mut environment = environment(cx, project, scope, &session.session_name)?;
    merged.inspect(|feature| environment.set(MERGED_VARIABLE, feature));
    let (root, hook) = (project.root.clone(), hook.map(|hook| hook.to_string()));
    let sideline = Sideline {
        project: project.name.clone(),
        root,
        scope: scope.name.clone(),
        hook,
        window: name,
        script: script.into(),
    };
    // It hangs up once it has claimed its pane, so that the next start finds that.
    handoff::give(&listener, &environment, &sideline)
        .map(|started| started.wait_closed())
        .cannot(format_args!("start the {window} window"))
}
