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

pub fn connections(cx: &Context, project: &Project) -> Vec<Finding> {
    let check = |name: &String| -> Result<Finding> {
        let connection = project.connections().find(name)?.unwrap_or_default();
        let flawed = connect::flaws(cx, project, harness::adapter(name), &connection)?;
        let files: Vec<_> = flawed.iter().map(|file| cx.dirs.abbreviate(file).display().to_string()).collect();
        if files.is_empty() {
            return Ok(Finding::ok(&project.name, format!("{name} is connected")));
        }
        let text = format!("the connection of {name} is incomplete or out of date in {}", text::some_of(&files));
        Ok(Finding::warning(&project.name, text, "run `pm doctor --fix`")
            .with(Fix::Reconnect(project.clone(), name.clone())))
    };
    let names = project.connections().harnesses().unwrap_or_default();
    names.iter().map(|name| check(name).unwrap_or_else(|failure| Finding::error(&project.name, failure))).collect()
}
