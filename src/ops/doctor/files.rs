//! The files that people edit, and what they refer to.

use super::Finding;
use crate::model::config::{Config, File};
use crate::model::workflow::{ORCHESTRATOR, PLAIN, PR_REVIEW, SOLO};
use crate::model::{Failure, Result};
use crate::ops::{Context, harness, snapshot};
use crate::store::library::Kind;
use crate::store::{Project, ports};

pub fn check(cx: &Context, project: Option<&Project>) -> Vec<Finding> {
    let subject = project.map_or("global", |project| &project.name);
    let mut faults: Vec<Failure> = project.map_or_default(|project| snapshot::of_project(project, None).problems);
    faults.extend(cx.config(project).err());
    faults.extend(project.and_then(|_| ports::check(&cx.dirs).err()));
    faults.extend(project.map_or_else(|| cx.dirs.intents(), Project::intents).pending().err());
    faults.extend(project.and_then(|project| project.grants().all().err()));
    faults.extend(project.into_iter().flat_map(|project| project.chores().all()).flatten().filter_map(Result::err));

    let mut findings = if project.is_none() { exposed_secrets(cx) } else { Vec::new() };
    if let Ok(library) = cx.library(project) {
        faults.extend(library.baseline().err());
        faults.extend(
            [Kind::Agent, Kind::Skill, Kind::Doctrine, Kind::Command, Kind::Workflow]
                .into_iter()
                .flat_map(|kind| library.misnamed(kind)),
        );
        for kind in [Kind::Agent, Kind::Skill, Kind::Doctrine, Kind::Command] {
            for name in library.names(kind).unwrap_or_default() {
                match library.shortcoming(kind, &name) {
                    Ok(found) => findings.extend(found.map(|found| Finding::warning(subject, found.cause, found.hint))),
                    Err(failure) => faults.push(failure),
                }
            }
        }
        let definitions = library.names(Kind::Agent).unwrap_or_default();
        if let Ok(config) = cx.config(project) {
            let check = |name: &String| harness::check_chosen(cx, project, &config, &config.agent(name)).err();
            for fault in definitions.iter().filter_map(check) {
                faults.extend((!faults.contains(&fault)).then_some(fault));
            }
            findings.extend(missing_harnesses(subject, project.map_or(&config.global, |_| &config.project)));
            // With any project, each answers for itself.
            if project.is_some() || cx.registry().all().is_ok_and(|all| all.is_empty()) {
                findings.extend(missing_default(subject, &config));
            }
        }
        let needed = [SOLO, ORCHESTRATOR, PR_REVIEW].map(String::from);
        let names: std::collections::BTreeSet<_> =
            library.names(Kind::Workflow).unwrap_or_default().into_iter().chain(needed).collect();
        for (name, workflow) in names.iter().map(|name| (name, library.workflow(name))) {
            match workflow.map(|workflow| workflow.unavailable) {
                Ok(why) => findings.extend(why.filter(|_| project.is_some()).map(|why| {
                    Finding::warning(
                        subject,
                        format!("the workflow `{name}` is unavailable: {why}"),
                        "give it that definition, or disable it too",
                    )
                })),
                Err(failure) if library.is_disabled(Kind::Workflow, name) => {
                    findings.extend(project.map(|_| {
                        Finding::warning(subject, failure.cause + ", but pm uses it by default", failure.hint)
                    }));
                }
                Err(failure) => faults.push(failure),
            }
        }
    }
    faults.into_iter().map(|failure| Finding::error(subject, failure)).chain(findings).collect()
}

fn is_missing(harness: &str) -> bool {
    crate::harness::built_in(harness).is_some_and(|known| which::which(known.facts().program).is_err())
}

fn missing_default(subject: &str, config: &Config) -> Option<Finding> {
    let settings =
        Some(config.agent(PLAIN)).filter(|settings| settings.harness.is_none() && is_missing(settings.harness()))?;
    let text = format!("agents run on {} by default, which is not installed", settings.harness());
    Some(Finding::warning(
        subject,
        text,
        "install it, or choose another: pm config set --global 'agents.harness.*' codex",
    ))
}

fn missing_harnesses(subject: &str, config: &File) -> impl Iterator<Item = Finding> {
    config.agents.harness.iter().filter(|(_, name)| is_missing(name)).map(move |(row, name)| {
        let text = format!("the [agents.harness] row \"{row}\" names {name}, which is not installed");
        Finding::warning(subject, text, "install it, or change that row")
    })
}

fn exposed_secrets(cx: &Context) -> Vec<Finding> {
    let warn = |path: std::path::PathBuf| {
        let remedy = format!("chmod go= {}", shell_words::quote(&path.to_string_lossy()));
        Finding::warning("serve", format!("{} is open to other users", path.display()), remedy)
    };
    cx.dirs.serve().exposed().into_iter().map(warn).collect()
}
