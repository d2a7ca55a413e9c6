use clap::Args;

use crate::model::chore::Chore;
use crate::model::journal::Change;
use crate::model::scope::{self, MAIN, Scope};
use crate::model::snapshot::Snapshot;
use crate::model::{Failure, Result, message};
use crate::ops::context::InScope;
use crate::ops::{self, Context, Operation, Unasked, chores, snapshot};
use crate::store::Project;

/// Show how a feature stands, or set it to wip, blocked or ready
///
/// Without a feature it is about the one you are in; in main it shows the whole project.
#[derive(Args)]
#[command(override_usage = "pm feat status [FEATURE] [wip | blocked QUESTION | ready] [OPTIONS]")]
pub struct Status {
    // Three arguments and not a list, which would take the flags after a question that starts with `-`.
    #[arg(hide = true)]
    pub first: Option<String>,
    #[arg(hide = true, allow_hyphen_values = true)]
    pub second: Option<String>,
    #[arg(hide = true, allow_hyphen_values = true)]
    pub third: Option<String>,
    /// Show every project
    #[arg(long, conflicts_with_all = ["first", "project", "scope"])]
    pub all: bool,
    #[command(flatten)]
    pub place: InScope,
}

/// What the words after `pm feat status` ask for.
#[derive(Debug, Default, PartialEq)]
struct Wish {
    feature: Option<String>,
    status: Option<scope::Status>,
    question: Option<String>,
}

impl Operation for Status {
    const NAME: &'static str = "feat status";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Snapshot;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.third.as_mut().or(self.second.as_mut())
    }

    fn run(self, cx: &Context) -> Result<Snapshot> {
        let wish = Wish::parse([self.first, self.second, self.third].into_iter().flatten().collect())?;
        let place = self.place.or_feature(wish.feature);
        if self.all {
            return ops::status::Status { all: true, within: place.within }.run(cx);
        }
        let (project, scope) = cx.scope(&place)?;
        if let Some(status) = wish.status {
            set(cx, &project, &scope, status, wish.question)?;
        }
        let whole_project = scope.is_main() && place.scope.is_none() && wish.status.is_none();
        Ok(snapshot::of_project(&project, (!whole_project).then_some(&scope.name)))
    }
}

impl Wish {
    /// The feature may come before the status or last.
    fn parse(words: Vec<String>) -> Result<Self> {
        let mut words = words.into_iter().peekable();
        let feature = words.next_if(|word| word.parse::<scope::Status>().is_err());
        let status = words.next().map(|word| word.parse().map_err(|_| usage(&word))).transpose()?;
        let question = words.next_if(|_| status == Some(scope::Status::Blocked));
        let feature = feature.or_else(|| words.next());
        words.next().map_or(Ok(Self { feature, status, question }), |extra| Err(usage(&extra)))
    }
}

fn usage(word: &str) -> Failure {
    Failure::invalid(format!("`{word}` is not a status"), "use wip, ready, or blocked with the question in quotes")
}

pub fn set(
    cx: &Context,
    project: &Project,
    scope: &Scope,
    status: scope::Status,
    question: Option<String>,
) -> Result<()> {
    let name = &scope.name;
    match status {
        scope::Status::Ready if scope.is_main() => {
            return Err(Failure::invalid(
                format!("`{MAIN}` is never ready"),
                "name a feature, or run this in its worktree",
            ));
        }
        scope::Status::Ready if project.summary(name)?.text()?.is_none() => {
            return Err(Failure::conflict(
                format!("`{name}` has no summary, so it cannot be ready"),
                "write one with `pm feat summary write`, then set it again",
            ));
        }
        scope::Status::Blocked => message::check_body(question.as_deref().unwrap_or_default()).map_err(|failure| {
            failure.context("a blocked scope needs its question").hint("pm feat status blocked 'the question'")
        })?,
        _ => {}
    }
    let set_by = cx.is_agent_of(project, name).then(|| cx.caller.name.clone());
    let from = project.scopes().update(name, |scope| {
        (scope.reason, scope.set_by, scope.since) = (question.clone(), set_by, cx.now());
        scope.awaits_review &= status == scope::Status::Ready;
        std::mem::replace(&mut scope.status, status)
    })?;
    cx.record(project, name, Change::StatusSet { from, to: status, reason: question })?;
    if status == scope::Status::Ready {
        cx.or_warn(ops::checks::call_for(cx, project, name));
    }
    if status == scope::Status::Ready && !super::announce_ready(cx, project, name)? {
        cx.or_warn(chores::leave(cx, project, &Chore::AnnounceReady { feature: name.clone() }));
    }
    Ok(())
}

/// The person has answered, so that agent's autopilot goes on, and a scope that was blocked when they did goes back to wip.
pub fn unblock(cx: &Context, project: &Project, answered: &Scope, agent: &str) -> Result<()> {
    if answered.autopilots.get(agent).is_some_and(|pilot| pilot.is_on) {
        project
            .scopes()
            .update(&answered.name, |scope| scope.autopilots.get_mut(agent).map(|pilot| pilot.reassure(cx.now())))?;
    }
    // A quick agent may have set a newer status already.
    let is_unchanged = |scope: &Scope| scope.status == scope::Status::Blocked && scope.since == answered.since;
    let unblocked = is_unchanged(answered)
        && project.scopes().update(&answered.name, |scope| {
            let applies = is_unchanged(scope);
            if applies {
                (scope.status, scope.reason, scope.since) = (scope::Status::Wip, None, cx.now());
            }
            applies
        })?;
    if unblocked {
        cx.record(
            project,
            &answered.name,
            Change::StatusSet { from: answered.status, to: scope::Status::Wip, reason: None },
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(words: &[&str]) -> Result<Wish> {
        Wish::parse(words.iter().map(|word| word.to_string()).collect())
    }

    #[test]
    fn the_feature_may_come_first_or_last() {
        assert_eq!(parse(&["login", "ready"]), parse(&["ready", "login"]));
        assert_eq!(parse(&["login", "blocked", "wip"]), parse(&["blocked", "wip", "login"]));
        assert_eq!(parse(&["login"]), Ok(Wish { feature: Some("login".into()), ..Wish::default() }));
        assert!(parse(&["login", "done"]).is_err());
        assert!(parse(&["blocked", "which", "one", "then"]).is_err());
    }
}
