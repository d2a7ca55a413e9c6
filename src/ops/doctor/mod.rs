//! `pm doctor`: what is wrong, each with its remedy, and how things are set up.

mod agents;
mod drift;
mod files;
mod fix;
mod guidance;
mod installation;
mod machines;
mod memory;
mod sync;
mod tools;

use clap::Args;
use serde::Serialize;

pub use self::drift::drift;
use self::fix::Fix;
use super::context::InProject;
use super::session::Sessions;
use super::{Context, Operation, Unasked, undo};
use crate::model::{Failure, Result, text};
use crate::store::Project;
use crate::store::trash::Trash;

/// Check the tools, the files and every agent, and say how to mend what is wrong
#[derive(Args, Default)]
pub struct Doctor {
    /// Apply the remedies that lose nothing, then check again
    #[arg(long)]
    pub fix: bool,
    /// Check only this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Ok,
    Fixed,
    Warning,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    pub text: String,
    pub remedy: Option<String>,
    #[serde(skip)]
    fix: Option<Fix>,
}

impl Finding {
    fn ok(subject: impl ToString, text: impl Into<String>) -> Self {
        Self { level: Level::Ok, subject: subject.to_string(), text: text.into(), remedy: None, fix: None }
    }

    fn warning(subject: impl ToString, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Warning, remedy: Some(remedy.into()), ..Self::ok(subject, text) }
    }

    fn is_about_a_file(&self) -> bool {
        self.level == Level::Error || self.text.starts_with('/')
    }

    fn with(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }

    fn error(subject: impl ToString, failure: Failure) -> Self {
        Self { level: Level::Error, ..Self::warning(subject, failure.cause, failure.hint) }
    }
}

impl Operation for Doctor {
    const NAME: &'static str = "doctor";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Finding>;

    fn run(self, cx: &Context) -> Result<Vec<Finding>> {
        let mut before = if self.fix { self.examine(cx)? } else { Vec::new() };
        before.retain(|finding| finding.fix.is_some());
        // A worktree has to be back before its agents can be.
        before.sort_by_key(|finding| !matches!(finding.fix, Some(Fix::CheckOut(..) | Fix::Repair(..))));
        cx.readable(before.iter().flat_map(|finding| &finding.fix).map(|fix| fix.apply(cx)));
        let after = self.examine(cx)?;
        before.retain(|was| !after.iter().any(|is| (&is.subject, &is.text) == (&was.subject, &was.text)));
        let fixed = before.into_iter().map(|finding| Finding { level: Level::Fixed, remedy: None, ..finding });
        Ok(tools::check()
            .into_iter()
            .chain(installation::check(cx))
            .chain(machines::check(cx))
            .chain(fixed)
            .chain(after)
            .collect())
    }
}

impl Doctor {
    fn examine(&self, cx: &Context) -> Result<Vec<Finding>> {
        let projects = match &self.project {
            Some(name) => vec![cx.project(&InProject::named(name))],
            None => cx.registry().all()?,
        };
        let mut findings = files::check(cx, None);
        findings.extend(sync::check(cx, None));
        findings.extend(guidance::hook_fault(cx));
        findings.extend(guidance::connections(cx, None));
        findings.extend(trash("deleted projects", &cx.dirs.trash()));
        let sessions = Sessions::list(cx);
        let examine = |project: &Result<Project>| match project {
            Ok(project) => of_project(cx, project.clone(), &sessions),
            Err(failure) => vec![Finding::error("registry", failure.clone())],
        };
        findings.extend(crate::sys::on_each_core(&projects, examine).into_iter().flatten());
        // A fault in a global file shows up again in every project.
        let mut seen = std::collections::HashSet::new();
        findings.retain(|finding| !finding.is_about_a_file() || seen.insert(finding.text.clone()));
        Ok(findings)
    }
}

fn of_project(cx: &Context, project: Project, sessions: &Result<Sessions>) -> Vec<Finding> {
    let name = &project.name;
    match project.clone().checked() {
        Err(failure) if project.is_here() => vec![Finding::error(name, failure)],
        Err(failure) if Project::is_root(&project.root) => vec![Finding::warning(name, failure.cause, failure.hint)],
        Err(_) => vec![Finding::ok(name, "not on this machine")],
        Ok(_) => {
            let checks = [
                files::check(cx, Some(&project)),
                drift(&project, sessions),
                agents::check(cx, &project),
                memory::check(&project),
                sync::check(cx, Some(&project)),
                guidance::connections(cx, Some(&project)),
            ];
            checks.into_iter().flatten().chain(trash(name, &project.trash())).collect()
        }
    }
}

fn trash(subject: &str, trash: &Trash) -> Vec<Finding> {
    let (bins, unreadable): (Vec<_>, Vec<_>) =
        trash.all().unwrap_or_else(|failure| vec![Err(failure)]).into_iter().partition(Result::is_ok);
    let size = bytesize::ByteSize(bins.iter().flatten().map(undo::size_of).sum()).display().si();
    let held = (!bins.is_empty())
        .then(|| Finding::ok(subject, format!("the trash holds {} in {size}", text::count(bins.len(), "thing"))));
    held.into_iter()
        .chain(unreadable.into_iter().filter_map(Result::err).map(|failure| Finding::error(subject, failure)))
        .collect()
}
