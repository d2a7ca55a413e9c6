//! Telling each team of each conflict, once.

use std::collections::BTreeSet;

use crate::git::Git;
use crate::model::config::MergeStyle;
use crate::model::forecast::{Conflict, Outlooks};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Result, text};
use crate::ops::hold::Hold;
use crate::ops::{Context, feat, msg};
use crate::store::Project;

/// Unlike one with another feature, a conflict with the base is news again after it was resolved.
const WITH_BASE: &str = "conflict with base";

struct News {
    scope: Scope,
    heard: BTreeSet<String>,
    message: Option<(String, String)>,
}

pub fn warn_teams(cx: &Context, project: &Project, outlooks: &Outlooks) -> Result<()> {
    if news(cx, project, outlooks)?.is_empty() {
        return Ok(());
    }
    // No message may reach the inbox of a feature that is just being removed.
    let _hold = Hold::take(cx, project)?;
    for News { scope, heard, message } in news(cx, project, outlooks)? {
        message.map_or(Ok(()), |(agent, body)| msg::notify(cx, project, (&scope.name, &agent), &scope.name, &body))?;
        project.scopes().update(&scope.name, |scope| {
            scope.heard.remove(WITH_BASE);
            scope.heard.extend(heard);
        })?;
    }
    Ok(())
}

/// A queued feature hears from the queue instead, and only if the conflict comes true.
fn news(cx: &Context, project: &Project, outlooks: &Outlooks) -> Result<Vec<News>> {
    let (scopes, queue) =
        (project.scopes().all()?.into_iter().flatten().collect::<Vec<_>>(), project.landing().queue()?);
    let of_scope = |scope: &Scope| {
        let key = |conflict: &Conflict| match scopes.iter().find(|other| other.name == conflict.with) {
            _ if Some(&conflict.with) == scope.base.as_ref() => Some(WITH_BASE.to_owned()),
            other => Some(format!("conflict with {}", other?.id)),
        };
        let all: Vec<_> = outlooks.get(&scope.id)?.conflicts.iter().filter_map(|one| Some((key(one)?, one))).collect();
        let untold = all.iter().filter(|(key, _)| !scope.heard.contains(key));
        let body = untold
            .map(|(key, conflict)| warning(project, scope, conflict, key == WITH_BASE))
            .collect::<Vec<_>>()
            .join("\n\n");
        let message = if body.is_empty() { None } else { Some((feat::contact(cx, project, scope)?, body)) };
        let heard: BTreeSet<_> = all.into_iter().map(|(key, _)| key).collect();
        let is_resolved = scope.heard.contains(WITH_BASE) && !heard.contains(WITH_BASE);
        (message.is_some() || is_resolved).then(|| News { scope: scope.clone(), heard, message })
    };
    Ok(scopes.iter().filter(|scope| !queue.has(&scope.id)).filter_map(of_scope).collect())
}

/// For a team that has been handed its conflict with the base in another way.
pub fn note_told(scope: &mut Scope) {
    scope.heard.insert(WITH_BASE.into());
}

fn warning(project: &Project, scope: &Scope, Conflict { with, files }: &Conflict, is_base: bool) -> String {
    let files = text::some_of(files);
    if is_base {
        let command = feat::extent::way_to_catch_up(&Git::at(project.worktree(MAIN)), scope, MergeStyle::Commit);
        return format!(
            "Your work conflicts with its base `{with}` in {files}. Before the feature can land, commit what you have, \
            run `{command}` and resolve that."
        );
    }
    format!(
        "Your work and that of the feature `{with}` conflict in {files}. Nothing needs doing now: whichever lands second \
        resolves it. `pm feat diff {with}` shows their change, in case you can keep out of its way."
    )
}
