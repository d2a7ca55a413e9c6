use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantNames;

use super::json;
use crate::harness;
use crate::model::transcript::{Page, Window};
use crate::model::workflow::ORCHESTRATOR;
use crate::model::{Failure, Result, text};
use crate::ops::context::{InProject, InScope, OnAgent};
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, agent, checks, feat, project, review, snapshot, task, undo, workflow};
use crate::store::Project;
use crate::store::confined::check_is_inside;

const PAGE_PASSAGES: usize = 50;
const MAX_PASSAGES: usize = 200;
const MAX_PATCH_LINES: usize = 5000;
const MAX_TASKS: usize = 500;
const MAX_TEXT_BYTES: usize = 256 << 10;

/// Every field is text, as in a URL's query.
#[derive(Clone, Debug, Serialize, Deserialize, VariantNames)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
pub enum Reading {
    /// The last page, or the one before a position, or the one from a position on.
    Transcript {
        scope: String,
        agent: String,
        before: Option<String>,
        from: Option<String>,
        limit: Option<String>,
    },
    Pane {
        scope: String,
        agent: String,
    },
    Mode {
        scope: String,
        agent: String,
    },
    Feature {
        scope: String,
    },
    Summary {
        scope: String,
    },
    Diff {
        scope: String,
    },
    Patch {
        scope: String,
        file: String,
    },
    Checks {
        scope: String,
    },
    Workflows {},
    Tasks {
        search: Option<String>,
    },
    Task {
        id: String,
    },
    Docs {},
    Notes {},
    Trash {},
}

#[derive(Default, Serialize, Deserialize)]
pub struct Excerpt {
    /// Positions hold only within the conversation of this id.
    pub conversation: Option<String>,
    pub page: Page,
    /// What the agent's pane shows, where that tells more.
    pub screen: Option<String>,
}

/// A workflow that a feature can have.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub name: String,
    pub description: String,
}

impl Reading {
    pub(super) fn read(self, cx: &Context, project: &str) -> Result<Value> {
        let within = InProject::named(project);
        let on_agent = |scope: &str, agent: &str| OnAgent::named(project, scope, agent);
        let on_feature = |scope: &str| OnFeature::at(InScope::named(project, scope));
        match self {
            Self::Transcript { scope, agent, before, from, limit } => {
                json(transcript(cx, &on_agent(&scope, &agent), [number(before)?, number(from)?], number(limit)?))
            }
            Self::Pane { scope, agent } => Ok(json!({ "screen": agent::pane::look(cx, &on_agent(&scope, &agent))? })),
            Self::Mode { scope, agent } => {
                let agent = on_agent(&scope, &agent);
                let modes = harness::adapter(&agent.find(cx)?.2.harness).facts().modes;
                let present = (!modes.is_empty()).then(|| agent::Mode { agent, mode: None }.run(cx)).transpose()?;
                Ok(json!({ "mode": present.map(|present| present.mode), "modes": modes }))
            }
            Self::Feature { scope } => feature(cx, on_feature(&scope)),
            Self::Summary { scope } => json(summary(&cx.project(&within)?, &scope)),
            Self::Diff { scope } => {
                let (project, scope) = on_feature(&scope).find(cx)?;
                json(review::compare(&project, &scope, false))
            }
            Self::Patch { scope, file } => patch(cx, &on_feature(&scope), &file),
            Self::Checks { scope } => {
                let (project, found) = on_feature(&scope).find(cx)?;
                check_is_inside(&project, &project.checks().log_path(&found))?;
                let log = checks::Log { feature: on_feature(&scope) }.run(cx)?.text;
                Ok(json!({ "text": text::printable(&text::tail(&log, 2000)) }))
            }
            Self::Workflows {} => {
                let all = workflow::List { within }.run(cx)?.into_iter();
                let usable = all.filter(|workflow| workflow.name != ORCHESTRATOR && workflow.unavailable.is_none());
                Ok(usable.map(|one| json!(Offer { name: one.name, description: one.team.description })).collect())
            }
            Self::Tasks { search } => tasks(task::List { search, within, ..Default::default() }.run(cx)?),
            Self::Task { id } => {
                let dossier = task::Show { task: task::OnTask { id, within } }.run(cx)?;
                Ok(json!({ "task": dossier.task, "text": text::clip(&dossier.markdown(), MAX_TEXT_BYTES) }))
            }
            Self::Docs {} => docs(cx, &cx.project(&within)?),
            Self::Notes {} => json(project::Edition::read(&cx.project(&within)?)),
            Self::Trash {} => json(undo::Undo { list: true, within, ..Default::default() }.run(cx)),
        }
    }
}

fn number<T: FromStr>(given: Option<String>) -> Result<Option<T>> {
    let unfit = |_| Failure::invalid("that is not a position or a count", "give a whole number");
    given.map(|given| given.parse().map_err(unfit)).transpose()
}

fn transcript(
    cx: &Context,
    agent: &OnAgent,
    [before, from]: [Option<u64>; 2],
    limit: Option<usize>,
) -> Result<Excerpt> {
    let (project, scope, member) = agent.find(cx)?;
    let (view, reach) =
        (snapshot::glance(&project, &scope.name, &member), limit.unwrap_or(PAGE_PASSAGES).min(MAX_PASSAGES));
    let mut page = agent::page(&view, Window { around: before.or(from), ..Window::last(reach) })?;
    let split = |at: u64| page.passages.partition_point(|passage| passage.position < at);
    match (before.map(split), from.map(split)) {
        (Some(_), Some(_)) => return Err(Failure::invalid("`before` and `from` were both given", "give one of them")),
        (Some(split), None) => page.more_after = page.passages.drain(split..).count() > 0,
        (None, Some(split)) => page.more_before = page.passages.drain(..split).count() > 0,
        (None, None) => {}
    }
    let screen = agent::telling_screen(&project, &scope.name, &view, &page);
    Ok(Excerpt { conversation: view.conversation.map(|it| it.id), page, screen })
}

fn feature(cx: &Context, feature: OnFeature) -> Result<Value> {
    let (project, scope) = feature.find(cx)?;
    Ok(json!({
        "summary": cx.or_warn(summary(&project, &scope.name)).flatten(),
        "obstacle": feat::Merge::check(cx, &feature).err(),
        "info": feat::Info { feature }.run(cx)?,
    }))
}

fn summary(project: &Project, scope: &str) -> Result<Option<String>> {
    let summary = project.summary(scope)?;
    check_is_inside(project, &summary.path)?;
    Ok(summary.text()?.map(|text| text::clip(&text, MAX_TEXT_BYTES)))
}

fn patch(cx: &Context, feature: &OnFeature, path: &str) -> Result<Value> {
    let (project, scope) = feature.find(cx)?;
    let file = review::compare(&project, &scope, false)?.files.into_iter().find(|file| file.path == path);
    let file =
        file.ok_or_else(|| Failure::not_found("the feature does not change that file", "list its files again"))?;
    let mut patch = review::patch_of(&project, &file)?;
    if patch.lines.len() > MAX_PATCH_LINES {
        patch.notes.push(format!("Only the first {MAX_PATCH_LINES} of {} lines are shown.", patch.lines.len()));
    }
    let lines = patch.lines.iter().take(MAX_PATCH_LINES);
    let lines =
        lines.map(|line| json!({ "numbers": line.numbers, "text": text::visible(&text::clip(&line.text, 2000)) }));
    Ok(json!({ "notes": patch.notes, "lines": lines.collect::<Value>() }))
}

fn tasks(listed: Vec<task::Listed>) -> Result<Value> {
    let row = |one: &task::Listed| json!({ "task": one, "depth": one.depth });
    Ok(json!({ "total": listed.len(), "rows": listed.iter().take(MAX_TASKS).map(row).collect::<Value>() }))
}

/// The categories that are files. The others are the tasks.
fn docs(cx: &Context, project: &Project) -> Result<Value> {
    let docs = project.docs();
    let read = |(name, description): (String, String)| {
        check_is_inside(project, &docs.path(&name))?;
        Ok(json!({ "text": text::clip(&docs.text(&name)?, MAX_TEXT_BYTES), "name": name, "description": description }))
    };
    let files = docs.categories()?.into_iter().filter(|(name, _)| crate::ops::docs::kinds_in(name).is_none());
    Ok(cx.readable(files.map(read)).into())
}
