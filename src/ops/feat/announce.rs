//! What pm tells the orchestrator about a feature.

use crate::model::agent::State;
use crate::model::scope::{MAIN, Scope, Status};
use crate::model::{Result, text};
use crate::ops::{self, Context, msg, snapshot};
use crate::store::Project;

/// Asks for a review of a ready feature's summary, once for each version of it, and not while
/// the last request is unanswered.
///
/// False if it is too early: an agent is still busy, and may yet change things.
pub fn announce_ready(cx: &Context, project: &Project, feature: &str) -> Result<bool> {
    let scope = project.scopes().find(feature)?.filter(|scope| scope.status == Status::Ready);
    let Some((scope, summary)) = scope.zip(project.summary(feature)?.text()?) else { return Ok(true) };
    let digest = Some(text::digest(&summary));
    if scope.announced == digest || scope.awaits_review {
        return Ok(true);
    }
    if scope.team.iter().any(|member| snapshot::glance(project, feature, member).state == State::Busy) {
        return Ok(false);
    }
    let author = scope.set_by.map_or_default(|agent| format!(" Questions about it go to {agent}@{feature}."));
    tell_orchestrator(
        cx,
        project,
        feature,
        &format!("The feature `{feature}` is ready. Review `pm feat summary show {feature}`.{author}"),
    )?;
    project.scopes().update(feature, |scope| (scope.announced, scope.awaits_review) = (digest, true))?;
    Ok(true)
}

/// The orchestrator has written to a feature's team, so a changed summary is worth telling it of again.
pub fn note_answer(project: &Project, scope: &Scope) -> Result<()> {
    if scope.awaits_review { project.scopes().update(&scope.name, |scope| scope.awaits_review = false) } else { Ok(()) }
}

pub fn tell_orchestrator(cx: &Context, project: &Project, feature: &str, body: &str) -> Result<()> {
    msg::notify(cx, project, (MAIN, &ops::project::orchestrator(cx, project)?), feature, body)
}
