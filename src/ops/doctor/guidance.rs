//! The hooks, which say nothing when they fail, and the connections that bring them.

use super::Finding;
use super::fix::Fix;
use crate::harness;
use crate::model::{Result, text};
use crate::ops::Context;
use crate::ops::harness::connect;
use crate::store::Project;
use crate::store::conduct::Fault;

pub fn hook_fault(cx: &Context) -> Option<Finding> {
    let Fault { at, failure } = cx.dirs.hook_fault()?;
    let text = format!(
        "pm's hook failed at {}, and let the agent go on: {}",
        crate::sys::local_time(at, "%F %T"),
        failure.cause
    );
    Some(
        Finding::warning("hooks", text, format!("{}; `pm doctor --fix` then clears this", failure.hint))
            .with(Fix::ForgetHookFault),
    )
}

/// A project's, or with none the global ones.
pub fn connections(cx: &Context, project: Option<&Project>) -> Vec<Finding> {
    let (connections, subject) = (cx.dirs.connections(project), project.map_or("every project", |own| &own.name));
    let check = |name: &String| -> Result<Finding> {
        let connection = connections.find(name)?.unwrap_or_default();
        let flawed = connect::flaws(cx, project, harness::adapter(name), &connection)?;
        let files: Vec<_> = flawed.iter().map(|file| cx.dirs.abbreviate(file).display().to_string()).collect();
        if files.is_empty() {
            return Ok(Finding::ok(subject, format!("{name} is connected")));
        }
        let text = format!("the connection of {name} is incomplete or out of date in {}", text::some_of(&files));
        Ok(Finding::warning(subject, text, "run `pm doctor --fix`")
            .with(Fix::Reconnect(project.map(|own| own.name.clone()), name.clone())))
    };
    let names = connections.harnesses().unwrap_or_default();
    names.iter().map(|name| check(name).unwrap_or_else(|failure| Finding::error(subject, failure))).collect()
}
