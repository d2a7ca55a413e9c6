//! `pm doctor`: what is wrong, each with its remedy, and how things are set up.

mod agents;
mod files;
mod tools;

use clap::Args;
use serde::Serialize;

use super::context::InProject;
use super::{Context, Operation, Unasked};
use crate::model::{Failure, Result};

/// Check the tools, the files and every agent, and say how to mend what is wrong
#[derive(Args, Default)]
pub struct Doctor {
    /// Check only this project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    pub text: String,
    pub remedy: Option<String>,
}

impl Finding {
    fn ok(subject: impl ToString, text: impl Into<String>) -> Self {
        Self { level: Level::Ok, subject: subject.to_string(), text: text.into(), remedy: None }
    }

    fn warning(subject: impl ToString, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { level: Level::Warning, remedy: Some(remedy.into()), ..Self::ok(subject, text) }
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
        let mut findings = tools::check();
        let projects = match self.project {
            Some(_) => vec![cx.project(&InProject { project: self.project })],
            None => cx.registry().all()?.into_iter().map(|project| project?.checked()).collect(),
        };
        findings.extend(files::check(cx, None));
        for project in projects {
            match project {
                Ok(project) => {
                    findings.extend(files::check(cx, Some(&project)).into_iter().chain(agents::check(cx, &project)))
                }
                Err(failure) => findings.push(Finding::error("registry", failure)),
            }
        }
        // A fault in a global file shows up again in every project.
        let mut seen = std::collections::HashSet::new();
        findings.retain(|finding| finding.level != Level::Error || seen.insert(finding.text.clone()));
        Ok(findings)
    }
}
