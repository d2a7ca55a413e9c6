use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantNames;

use super::json;
use crate::harness;
use crate::model::transcript::Window;
use crate::model::workflow::ORCHESTRATOR;
use crate::model::{Failure, Result, text};
use crate::ops::context::{InProject, InScope, OnAgent};
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, agent, checks, feat, project, review, snapshot, task, undo, workflow};
use crate::store::Project;
use crate::store::confined::check_is_inside;

const PAGE_PASSAGES: usize = 50;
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

impl Reading {
    pub(super) fn read(self, cx: &Context, project: &str) -> Result<Value> {
        let within = InProject::named(project);
        let on_agent = |scope: &str, agent: &str| OnAgent::named(project, scope, agent);
        let on_feature = |scope: &str| OnFeature::at(InScope::named(project, scope));
        match self {
            Self::Transcript { scope, agent, before, from } => transcript(cx, &on_agent(&scope, &agent), before, from),
            Self::Pane { scope, agent } => Ok(json!({ "screen": agent::pane::look(cx, &on_agent(&scope, &agent))? })),
            Self::Mode { scope, agent } => {
                let agent = on_agent(&scope, &agent);
                let modes = harness::adapter(&agent.find(cx)?.2.harness).facts().modes;
                Ok(json!({ "mode": agent::Mode { agent, mode: None }.run(cx)?.mode, "modes": modes }))
            }
            Self::Feature { scope } => feature(cx, on_feature(&scope)),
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
                Ok(usable.map(|one| json!({ "name": one.name, "description": one.team.description })).collect())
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

fn transcript(cx: &Context, agent: &OnAgent, before: Option<String>, from: Option<String>) -> Result<Value> {
    let unfit = || Failure::invalid("that is not a position", "give one of `before` and `from`, as a page had it");
    let around =
        before.as_ref().or(from.as_ref()).map(|given| given.parse::<u64>().map_err(|_| unfit())).transpose()?;
    let (project, scope, member) = agent.find(cx)?;
    let view = snapshot::glance(&project, &scope.name, &member);
    let mut page = agent::page(&view, Window { around, ..Window::last(PAGE_PASSAGES) })?;
    let split = page.passages.partition_point(|passage| around.is_none_or(|around| passage.position < around));
    match (before, from) {
        (Some(_), Some(_)) => return Err(unfit()),
        (None, Some(_)) => page.more_before = page.passages.drain(..split).count() > 0,
        _ => page.more_after = page.passages.drain(split..).count() > 0,
    }
    let screen = agent::telling_screen(&project, &scope.name, &view, &page);
    Ok(json!({ "conversation": view.conversation.map(|it| it.id), "page": page, "screen": screen }))
}

fn feature(cx: &Context, feature: OnFeature) -> Result<Value> {
    let (project, scope) = feature.find(cx)?;
    let summary = project.summary(&scope.name)?;
    let summary = cx.or_warn(check_is_inside(&project, &summary.path).and_then(|()| summary.text())).flatten();
    Ok(json!({
        "summary": summary.map(|summary| text::clip(&summary, MAX_TEXT_BYTES)),
        "obstacle": feat::Merge::check(cx, &feature).err(),
        "info": feat::Info { feature }.run(cx)?,
    }))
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
