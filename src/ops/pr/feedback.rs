//! Passing a pull request's failed CI and new review comments on to the team.

use super::{outside_text, review};
use crate::forge::Feedback;
use crate::model::check::{Gate, Setback};
use crate::model::pull_request::PullRequest;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::ops::feat::hand_back;
use crate::ops::hold::Hold;
use crate::ops::{Context, queue};
use crate::store::Project;

const CI: &str = "ci ";
const NOTED: &str = "noted ";

/// A team that reviews someone else's pull request has nothing to fix.
pub fn relay(cx: &Context, project: &Project, scope: &Scope, pr: &PullRequest) -> Result<()> {
    if pr.ending().is_some() || review::is_review(scope) {
        return Ok(());
    }
    let Feedback { is_green, failed_checks, remarks } = super::github(project).feedback(pr.number)?;
    let hold = project.check_is_here().and_then(|()| Hold::take(cx, project))?;
    let Some(scope) = project.scopes().by_id(&scope.id)? else { return Ok(()) };
    // With newer commits the team has moved on from what CI saw.
    let has_failed = !failed_checks.is_empty() && hold.git(MAIN).tip(&scope.branch)?.as_ref() == Some(&pr.head);
    let rounds = scope.heard.iter().filter(|key| key.starts_with(CI)).count();
    let failure = (has_failed && rounds < cx.config(Some(project))?.rounds()).then(|| {
        let list = failed_checks.join("\n");
        (format!("{CI}{}", pr.head), format!("CI failed on {}:\n{list}", text::short_id(&pr.head)))
    });
    let remarks = remarks.into_iter().map(|remark| (format!("remark {}", remark.id), remark.text));
    let (keys, texts): (Vec<_>, Vec<_>) =
        failure.into_iter().chain(remarks).filter(|(key, _)| !scope.heard.contains(key)).unzip();
    let task = format!(
        "There is news on your pull request, {}. See to what is justified, commit, and set the feature ready again. \
        `gh run view --log-failed` prints the log of a failed run of GitHub Actions.\n\n{}",
        pr.url,
        outside_text(&format!("Pull request #{}", pr.number), &texts.join("\n\n"))
    );
    // With no agent to tell, the news waits for one, but holds the feature back only once.
    let noted: Vec<_> = keys.iter().map(|key| format!("{NOTED}{key}")).collect();
    if noted.iter().any(|key| !scope.heard.contains(key)) {
        let reason = format!("there is news on PR #{}", pr.number);
        if !queue::withdraw(&hold, &scope, Some(&reason))?.is_empty() {
            cx.warn(Failure::conflict(
                format!("`{}` left the queue: {reason}", scope.name),
                "read it, then queue it again",
            ));
        }
    }
    let is_told = !keys.is_empty() && hand_back(cx, project, &scope, &task)?.is_some();
    let reason = format!("CI failed on PR #{}", pr.number);
    project.scopes().update(&scope.name, |scope| {
        scope.heard.retain(|key| !(is_green && key.starts_with(CI)));
        scope.heard.extend(if is_told { keys } else { noted });
        let is_with_team = scope.heard.contains(&format!("{CI}{}", pr.head));
        scope.setback.take_if(|setback| setback.gate == Gate::Ci || (has_failed && setback.commit != pr.head));
        has_failed.then(|| {
            scope.setback.get_or_insert(Setback { commit: pr.head.clone(), gate: Gate::Ci, reason, is_with_team })
        });
    })
}
