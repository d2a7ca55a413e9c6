//! What pm tells the orchestrator about a feature.

use crate::model::agent::State;
use crate::model::chore::{Fate, Retirement};
use crate::model::scope::{MAIN, Scope, Status};
use crate::model::{Result, text};
use crate::ops::{self, Context, msg, snapshot};
use crate::store::Project;

/// Asks for a review of a ready feature's summary, once for each version of it.
///
/// False if it is too early: an agent is still busy, and may yet change things.
pub fn announce_ready(cx: &Context, project: &Project, feature: &str) -> Result<bool> {
    let scope = project.scopes().find(feature)?.filter(|scope| scope.status == Status::Ready);
    let Some((scope, summary)) = scope.zip(project.summary(feature)?.text()?) else { return Ok(true) };
    let digest = Some(text::digest(&summary));
    if scope.announced == digest {
        return Ok(true);
    }
    if scope.team.iter().any(|member| snapshot::glance(project, feature, member).state == State::Busy) {
        return Ok(false);
    }
    let author = scope.set_by.map(|agent| format!(" Questions about it go to {agent}@{feature}.")).unwrap_or_default();
    tell(
        cx,
        project,
        feature,
        &format!("The feature `{feature}` is ready. Review `pm feat summary show {feature}`.{author}"),
    )?;
    project.scopes().update(feature, |scope| scope.announced = digest)?;
    Ok(true)
}

pub(super) fn announce_end(cx: &Context, project: &Project, scope: &Scope, retirement: &Retirement) -> Result<()> {
    let (feature, by) = (&scope.name, &retirement.by);
    let fate = match retirement.fate {
        Fate::Merged => format!("merged into `{}`", scope.base.as_deref().unwrap_or(MAIN)),
        Fate::Deleted => "deleted".into(),
        Fate::Discarded => "deleted, with its unmerged work,".into(),
    };
    let next = match project.summary(feature)?.text()? {
        Some(_) => format!("Triage `pm feat summary show {feature}`, then run `pm feat summary clear {feature}`."),
        None => "It left no summary, so there is nothing to do.".into(),
    };
    tell(cx, project, feature, &format!("The feature `{feature}` was {fate} by {by}. {next}"))
}

fn tell(cx: &Context, project: &Project, feature: &str, body: &str) -> Result<()> {
    msg::notify(cx, project, (MAIN, &ops::project::orchestrator(cx, project)?), feature, body)
}
