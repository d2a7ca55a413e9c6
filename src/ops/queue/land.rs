//! The driver's part. All that it knows is on disk, so it may be killed at any point.

use crate::git::Git;
use crate::model::check::{Fault, Gate, Setback, Verdict};
use crate::model::config::MergeStyle;
use crate::model::journal::Change;
use crate::model::queue::{End, Entry, Queue};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::ops::checks::Case;
use crate::ops::feat::{Attempt, attempt_merge, extent, guard, hand_back};
use crate::ops::hold::Hold;
use crate::ops::{Context, checks, forecast};
use crate::store::Project;
use crate::store::landing::Turn;

/// Why a feature did not land.
enum Refusal {
    Conflicts(Vec<String>, MergeStyle),
    Fails(Fault),
    /// Nothing that its team did or could mend.
    Obstacle(String),
}

pub fn work_off(cx: &Context, project: &Project) -> Result<()> {
    let store = project.landing();
    let _turn = store.take_turn(Turn::Queue)?;
    while !store.queue()?.entries.is_empty() && !project.is_closed(MAIN) {
        let outlooks = cx.or_warn(forecast::refresh(cx, project)).unwrap_or_default();
        let scopes: Vec<_> = project.scopes().all()?.into_iter().flatten().collect();
        let next = store.update_queue(|queue| {
            let next = queue.in_order(&scopes, &outlooks).into_iter().next()?;
            queue.entries.iter_mut().for_each(|entry| entry.is_landing = entry.id == next.id);
            Some(next)
        })?;
        let Some(entry) = next else { break };
        let refusal =
            land(cx, project, &entry.id).unwrap_or_else(|failure| Some(Refusal::Obstacle(failure.to_string())));
        project.check_is_here()?;
        settle(&Hold::take(cx, project)?, &entry, refusal)?;
    }
    Ok(())
}

/// The lock is let go while the checks run. Whatever changes meanwhile, only a tree that has passed lands.
fn land(cx: &Context, project: &Project, id: &str) -> Result<Option<Refusal>> {
    let mut passed = None;
    loop {
        let (hold, config) = (Hold::take(cx, project)?, cx.config(Some(project))?);
        let entry = project.landing().queue()?.entries.into_iter().find(|entry| entry.id == id && entry.is_landing);
        let Some((entry, scope)) = entry.zip(project.scopes().by_id(id)?) else { return Ok(None) };
        checks::check_are_accepted(cx, project)?;
        let (recipe, style) = (config.recipe(), config.merge_style());
        let moved = || Failure::conflict("it has had commits since it was queued", "review them, and queue it again");
        let vet = |tip: &str| {
            (tip == entry.commit)
                .ok_or_else(moved)
                .and_then(|()| guard::check_has_its_pull_request(&hold.git(MAIN), &scope))
        };
        let is_tested = |tree: &str| recipe.is_none() || passed.as_deref() == Some(tree);
        let (before, plan, recipe) = match (attempt_merge(&hold, &scope, style, vet, is_tested)?, &recipe) {
            (Attempt::Withheld { before, plan }, Some(recipe)) => (before, plan, recipe),
            (Attempt::Conflicts(files), _) => return Ok(Some(Refusal::Conflicts(files, style))),
            _ => return Ok(None),
        };
        drop(hold);
        let message = format!("Merge branch '{}'", scope.branch);
        let merged = Git::at(project.worktree(MAIN)).synthesize(&plan.tree, &[&before, &plan.tip], &message)?;
        let is_queued =
            |queue: Queue| queue.entries.iter().any(|now| now.id == id && now.is_landing && now.commit == entry.commit);
        let is_wanted = &|| {
            let exists = project.scopes().by_id(id).is_ok_and(|scope| scope.is_some());
            exists && !project.is_closed(MAIN) && project.landing().queue().is_ok_and(is_queued)
        };
        let case = Case { project, scope: &scope, recipe, commit: &merged, base: Some(&before), is_wanted };
        let Some(judgement) = checks::judge(cx, &case)? else { return Ok(None) };
        match judgement {
            (_, None) => {
                cx.or_warn(crate::ops::task::features::passed_checks(cx, project, &scope));
                passed = Some(plan.tree);
            }
            (Verdict::Failed, Some(fault)) => return Ok(Some(Refusal::Fails(fault))),
            (verdict, Some(fault)) => {
                return Ok(Some(Refusal::Obstacle(format!("its checks {verdict}: {}", fault.ending))));
            }
        }
    }
}

/// The trash tells whether it landed, also if a crash or a hook cut the rest short.
fn settle(hold: &Hold, entry: &Entry, refusal: Option<Refusal>) -> Result<()> {
    let Hold { cx, project, .. } = *hold;
    let queue = project.landing().queue()?;
    // It may have been taken out meanwhile, and even queued anew.
    let Some(Entry { id, name, commit, since, .. }) =
        queue.entries.iter().find(|now| now.id == entry.id && now.is_landing)
    else {
        return Ok(());
    };
    let mut bins = project.trash().all()?.into_iter().flatten().filter(|bin| bin.entry.at >= *since);
    let landing = bins.find_map(|bin| bin.entry.merge_of(id).filter(|landing| landing.tip == *commit).cloned());
    let scopes: Vec<_> = project.scopes().all()?.into_iter().flatten().collect();
    let scope = scopes.iter().find(|scope| scope.id == *id);
    match (landing, scope.map(|scope| (scope, refusal.filter(|_| *commit == entry.commit)))) {
        // It was interrupted, or queued anew, and keeps its turn.
        (None, Some((_, None))) => Ok(()),
        (None, Some((scope, Some(refusal)))) => {
            let left_behind = || Refusal::Obstacle(format!("`{}`, which it is stacked on, was sent back", scope.name));
            super::followers(&queue, &scopes, scope)
                .into_iter()
                .try_for_each(|child| send_back(hold, child, left_behind()))?;
            send_back(hold, scope, refusal)
        }
        (landing, _) => {
            let end = landing.map(|landing| End::Landed { base: landing.base, commit: landing.after });
            project.landing().update_queue(|queue| queue.settle(id, name, end, cx.now()))
        }
    }
}

fn send_back(hold: &Hold, scope: &Scope, refusal: Refusal) -> Result<()> {
    let (Hold { cx, project, .. }, base) = (hold, scope.base.as_deref().unwrap_or_default());
    let catch_up = |style| extent::way_to_catch_up(&hold.git(MAIN), scope, style);
    let (reason, next) = match &refusal {
        Refusal::Conflicts(files, style) => {
            let next = format!(
                "Run `{}`, resolve that so that both sides' work survives, and run the tests.",
                catch_up(*style)
            );
            (format!("it conflicts with `{base}` in {}", text::some_of(files)), Some(next))
        }
        Refusal::Fails(fault) => {
            let next = format!(
                "{}\n`pm feat check-log` prints more. Run `{}` to get the same files, and fix the cause.",
                fault.report(),
                catch_up(MergeStyle::Commit)
            );
            (format!("its checks fail once it is merged with `{base}`"), Some(next))
        }
        Refusal::Obstacle(reason) => (reason.clone(), None),
    };
    let task = next.map(|next| {
        format!("The merge queue sent this feature back: {reason}. {next} Then commit, and set it ready again.")
    });
    let is_with_team = task.and_then(|task| cx.or_warn(hand_back(cx, project, scope, &task))?).is_some();
    let gate = if matches!(refusal, Refusal::Fails(_)) { Gate::MergedChecks } else { Gate::Queue };
    let sent_back =
        |commit| Setback { commit, gate, reason: format!("the queue sent it back: {reason}"), is_with_team };
    let setback = hold.git(MAIN).tip(&scope.branch)?.map(sent_back);
    project.scopes().update(&scope.name, |scope| {
        scope.setback = setback;
        matches!(refusal, Refusal::Conflicts(..)).then(|| forecast::note_told(scope));
    })?;
    cx.record(project, &scope.name, Change::SentBack { reason: reason.clone() })?;
    project
        .landing()
        .update_queue(|queue| queue.settle(&scope.id, &scope.name, Some(End::SentBack { reason }), cx.now()))
}
