//! Checking a feature's tip: when that is due, and what comes of it.

use std::time::{Duration, Instant};

use super::{Case, Judged, judge};
use crate::git::{Branches, Git};
use crate::model::check::{Checked, Fault, Gate, Recipe, Setback, Verdict};
use crate::model::journal::Change;
use crate::model::scope::{MAIN, Scope, Status};
use crate::model::{Result, name, text};
use crate::ops::feat::{extent, guard, hand_back};
use crate::ops::hold::Hold;
use crate::ops::{Context, chores};
use crate::store::Project;
use crate::sys::lock::Lock;

const DRIVER_RESPONDS: Duration = Duration::from_secs(1);

/// The right to check one feature. While it is kept the feature shows as being checked.
pub struct Claim {
    project: Project,
    scope: Scope,
    recipe: Recipe,
    started: Checked,
    base_tip: String,
    _lock: Lock,
}

impl Claim {
    /// Waits for a run that is under way.
    pub fn now(cx: &Context, project: &Project, scope: &Scope, recipe: Recipe) -> Result<Self> {
        Self::with(cx, project, scope, recipe, project.checks().claim(scope)?)
    }

    /// It also forgets a result that another recipe gave.
    pub fn if_due(cx: &Context, project: &Project, feature: &str, recipe: Option<Recipe>) -> Result<Option<Self>> {
        let Some(scope) = project.scopes().find(feature)? else { return Ok(None) };
        if scope
            .checked
            .as_ref()
            .is_some_and(|checked| Some(&checked.recipe) != recipe.as_ref().map(Recipe::digest).as_ref())
        {
            project.scopes().update(feature, forget_result)?;
        }
        let Some(recipe) = recipe.filter(|recipe| is_due(project, &scope, recipe)) else { return Ok(None) };
        project.checks().try_claim(&scope)?.map(|lock| Self::with(cx, project, &scope, recipe, lock)).transpose()
    }

    fn with(cx: &Context, project: &Project, scope: &Scope, recipe: Recipe, _lock: Lock) -> Result<Self> {
        let (commit, base_tip) = guard::tips(&Git::at(project.worktree(MAIN)), scope)?;
        let started = Checked { commit, at: cx.now(), recipe: recipe.digest(), verdict: Verdict::Running };
        project.scopes().update(&scope.name, |scope| scope.checked = Some(started.clone()))?;
        Ok(Self { project: project.clone(), scope: scope.clone(), recipe, started, base_tip, _lock })
    }

    pub fn carry_out(self, cx: &Context) -> Result<Judged> {
        let Self { project, scope, recipe, started: Checked { commit, .. }, .. } = &self;
        let is_the_drivers = cx.caller.name == name::PM;
        let current = || {
            let now = project.scopes().by_id(&scope.id).ok()??;
            let is_shut = is_the_drivers && project.is_closed(&now.name);
            (!is_shut && tip_of(project, &now).as_ref() == Some(commit)).then_some(now)
        };
        let fork = extent::fork(&Git::at(project.worktree(MAIN)), scope, &self.base_tip, commit);
        let is_wanted = &|| current().is_some();
        let judgement =
            fork.and_then(|fork| judge(cx, &Case { project, scope, recipe, commit, base: fork.as_deref(), is_wanted }));
        let judgement = judgement.transpose().ok_or_else(super::overtaken)?;
        // It keeps a merge, a delete and a rename from coming between the look and the message.
        let _hold = project.check_is_here().and_then(|()| Hold::take(cx, project))?;
        let now = current();
        let told = match (&now, &judgement) {
            (None, _) => None,
            (Some(now), Ok((verdict, fault))) => self.conclude(cx, now, *verdict, fault.as_ref())?,
            (Some(now), Err(failure)) => self
                .record(cx, now, Verdict::Failed, Some(format!("its checks could not run: {failure}")), false)
                .map(|()| None)?,
        };
        let (verdict, fault) = judgement?;
        Ok(Judged {
            name: scope.name.clone(),
            commit: commit.clone(),
            verdict,
            fault,
            log: project.checks().log_path(scope),
            told,
        })
    }

    fn conclude(&self, cx: &Context, scope: &Scope, verdict: Verdict, fault: Option<&Fault>) -> Result<Option<String>> {
        let Some(fault) = fault else { return self.record(cx, scope, verdict, None, false).map(|()| None) };
        let rounds = cx.config(Some(&self.project))?.rounds();
        let task = format!(
            "The checks failed on your commit {} (round {} of {rounds}). {}\n\
            `pm feat check-log` prints more. Fix the cause, commit, and set the feature ready again.",
            text::short_id(&self.started.commit),
            scope.rounds + 1,
            fault.report()
        );
        let goes_back = verdict == Verdict::Failed && scope.status == Status::Ready && scope.rounds < rounds;
        let told = if goes_back { hand_back(cx, &self.project, scope, &task)? } else { None };
        let reason = format!("its checks {verdict}: {}", fault.ending);
        self.record(cx, scope, verdict, Some(reason), told.is_some()).map(|()| told)
    }

    fn record(
        &self,
        cx: &Context,
        scope: &Scope,
        verdict: Verdict,
        reason: Option<String>,
        is_a_round: bool,
    ) -> Result<()> {
        let commit = self.started.commit.clone();
        self.project.scopes().update(&scope.name, |scope| {
            forget_result(scope);
            scope.checked = Some(Checked { verdict, ..self.started.clone() });
            scope.rounds = if verdict == Verdict::Passed { 0 } else { scope.rounds + usize::from(is_a_round) };
            scope.setback = reason
                .map(|reason| Setback { commit: commit.clone(), gate: Gate::Checks, reason, is_with_team: is_a_round })
                .or(scope.setback.take());
        })?;
        cx.record(&self.project, &scope.name, Change::Checked { commit, verdict })
    }
}

fn tip_of(project: &Project, scope: &Scope) -> Option<String> {
    let main = project.worktree(MAIN);
    Branches::of(main.clone()).tip(&scope.branch).or_else(|| Git::at(main).tip(&scope.branch).ok()?)
}

fn forget_result(scope: &mut Scope) {
    scope.checked = None;
    scope.setback.take_if(|setback| setback.gate == Gate::Checks);
}

/// Checks are due for a ready feature whose tip has no result, or a failure from before it was last set ready.
fn is_due(project: &Project, scope: &Scope, recipe: &Recipe) -> bool {
    let stands = |checked: &Checked, tip: &str| match checked.verdict {
        _ if checked.commit != tip || checked.recipe != recipe.digest() => false,
        Verdict::Running | Verdict::CutShort => project.checks().is_claimed(scope),
        Verdict::Passed => true,
        Verdict::Failed | Verdict::BaseFails => checked.at >= scope.since,
    };
    scope.status == Status::Ready
        && tip_of(project, scope).is_some_and(|tip| !scope.checked.as_ref().is_some_and(|run| stands(run, &tip)))
}

/// Has the driver start on a feature that is now ready, and gives it a moment to, so that the feature
/// does not show as ready to merge meanwhile. With no tmux server the checks wait for the next one.
pub fn call_for(cx: &Context, project: &Project, feature: &str) -> Result<()> {
    let Some(recipe) = cx.config(Some(project))?.recipe().filter(|_| chores::summon_driver(cx).is_ok()) else {
        return Ok(());
    };
    let is_waiting = |scope: Scope| {
        is_due(project, &scope, &recipe) && !project.landing().queue().is_ok_and(|queue| queue.has(&scope.id))
    };
    let start = Instant::now();
    while start.elapsed() < DRIVER_RESPONDS && is_waiting(project.scopes().get(feature)?) {
        std::thread::sleep(DRIVER_RESPONDS / 200);
    }
    Ok(())
}
