//! One step of the schedule. It goes by the backlog and the snapshot alone, so any step can be cut short.

use std::collections::HashSet;

use crate::model::attention::Attention;
use crate::model::check::Verdict;
use crate::model::memory::backlog::Backlog;
use crate::model::memory::task::{Card, Status, Task};
use crate::model::schedule::{self, Run};
use crate::model::scope::MAIN;
use crate::model::snapshot::ScopeView;
use crate::model::{Result, name, text};
use crate::ops::context::InProject;
use crate::ops::hold::Hold;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, cost, feat, queue, snapshot};
use crate::store::Project;
use crate::store::landing::Turn;

/// Starts what can be started, and queues what can land.
pub fn advance(cx: &Context, project: &Project) -> Result<()> {
    let cx = &cx.acting_as(name::PM);
    // One dispatch at a time, so that a pause or a spent budget holds from the next one on.
    while !project.is_closed(MAIN) && step(cx, project)? {}
    Ok(())
}

/// Whether it started a feature.
fn step(cx: &Context, project: &Project) -> Result<bool> {
    let _turn = project.landing().take_turn(Turn::Dispatch)?;
    // An earlier driver's dispatch is settled first.
    drop(Hold::take(cx, project)?);
    let schedule = project.landing().schedule()?;
    let mut may_start = feat::create::room(cx, project)? > 0 && cost::objection(cx, project)?.is_none();
    if let Some(first) = schedule.waiting.iter().find(|feature| may_start && feature.fault.is_none()) {
        return super::waiting::start(cx, project, first).map(|()| true);
    }
    let (memory, mut has_started) = (Memory::of(cx, project)?, false);
    for run in schedule.runs.into_iter().filter(Run::is_moving) {
        let (backlog, mut now) = (memory.backlog()?, snapshot::of_project(project, None));
        let mut progress = Progress { memory: &memory, backlog: &backlog, scopes: now.projects.remove(0).scopes, run };
        progress.run.impasse = progress.impasse();
        progress.land();
        if let Some(task) = progress.next()?.filter(|_| may_start) {
            progress.dispatch(task);
            (has_started, may_start) = (true, false);
        }
        progress.keep()?;
    }
    Ok(has_started)
}

/// How many of the tasks are done, and of how many.
pub(super) fn progress(below: &[Card]) -> (usize, usize) {
    let work = || below.iter().filter(|card| !card.kind.is_group() && card.status != Status::Dropped);
    (work().filter(|card| card.status == Status::Done).count(), work().count())
}

fn is_begun(card: &Card) -> bool {
    !card.features.is_empty() || card.claim.is_some()
}

struct Progress<'a> {
    memory: &'a Memory<'a>,
    backlog: &'a Backlog,
    scopes: Vec<ScopeView>,
    run: Run,
}

impl<'a> Progress<'a> {
    fn tasks(&self) -> &'a [Card] {
        self.backlog.place(&self.run.task).map_or(&[], |place| self.backlog.below(place))
    }

    fn features(&self) -> impl Iterator<Item = &ScopeView> {
        let is_own = |id: &String| self.tasks().iter().any(|card| card.id == *id && card.status.is_open());
        self.scopes.iter().filter(move |scope| scope.tasks.first().is_some_and(is_own))
    }

    /// What the person has begun to review, has to review, or has to pick among is left to them.
    fn land(&mut self) {
        let (cx, project) = (self.memory.cx, &self.memory.project);
        let is_ready =
            |scope: &&ScopeView| scope.attention == Some(Attention::Ready) && scope.checks == Some(Verdict::Passed);
        let ready: Vec<_> = self
            .features()
            .filter(|scope| self.run.lands && scope.variant.is_none())
            .filter(is_ready)
            .cloned()
            .collect();
        for ScopeView { id, name, since, tasks, .. } in ready {
            let is_for_the_person = || -> Result<bool> {
                let has_comments = !project.landing().review(&project.scopes().get(&name)?)?.comments.is_empty();
                Ok(has_comments || self.memory.shelf::<Task>().get(&tasks[0])?.needs_review)
            };
            if is_for_the_person() == Ok(false) && self.run.queued.insert(format!("{id} {since}")) {
                let add = queue::Add {
                    features: vec![name.clone()],
                    within: InProject::named(&project.name),
                    knows_of_checks: false,
                };
                match add.run(cx) {
                    Ok(_) => {
                        self.scopes.iter_mut().filter(|scope| scope.id == id).for_each(|scope| scope.attention = None)
                    }
                    Err(failure) => {
                        super::tell(cx, project, &name, format!("could not queue it: {}", failure.cause), true)
                    }
                }
            }
        }
    }

    /// The tasks that are ready to start, the first to take first.
    fn candidates(&self) -> Vec<&'a Card> {
        let own: HashSet<_> = self.tasks().iter().map(|card| &card.id).collect();
        let ready = self.backlog.next().into_iter().map(|place| &self.backlog.cards()[place]);
        ready.filter(|card| own.contains(&card.id) && !self.run.dispatched.contains(&card.id)).collect()
    }

    fn impasse(&self) -> Option<String> {
        let open = || self.tasks().iter().filter(|card| !card.kind.is_group() && card.status.is_open());
        let awaited_by = |card: &Card| self.backlog.place(&card.id).map_or_default(|at| self.backlog.waits_for(at));
        // Any task of the project that is under way may lead to one outside the run that these wait for.
        let is_outside = |id: &String| self.tasks().iter().all(|card| card.id != *id);
        let may_depend_on_others = || open().any(|card| awaited_by(card).iter().any(is_outside));
        if !self.candidates().is_empty()
            || self.tasks().iter().any(is_begun)
            || (self.backlog.cards().iter().any(is_begun) && may_depend_on_others())
        {
            return None;
        }
        let why = |card: &Card| match (self.held_up_by(card), awaited_by(card)) {
            (Some(holder), _) => (false, holder),
            (_, awaited) if !awaited.is_empty() => (true, format!("{} waits for {}", card.id, text::some_of(&awaited))),
            _ => (false, format!("the feature of {} is gone; `pm run {}` starts another", card.id, self.run.task)),
        };
        // One that only waits is seldom the cause.
        open()
            .map(why)
            .min_by_key(|(only_waits, _)| *only_waits)
            .map(|(_, why)| format!("no task can start, and {why}"))
    }

    /// What of its own status, or of the tasks above it, keeps a task from starting.
    fn held_up_by(&self, card: &Card) -> Option<String> {
        let above = self.backlog.lineage(self.backlog.place(&card.id)?).skip(1).map(|at| &self.backlog.cards()[at]);
        let mut holders = (card.status != Status::Todo)
            .then_some(card)
            .into_iter()
            .chain(above.filter(|card| card.status.is_on_hold() || !card.features.is_empty()));
        holders.next().map(|holder| match &holder.features[..] {
            [] => format!(
                "{0} has the status {1}; `pm task update {0} --status todo` changes that",
                holder.id, holder.status
            ),
            features => format!("{} is with {}", holder.id, text::some_of(features)),
        })
    }

    fn next(&self) -> Result<Option<&'a Card>> {
        // A dead team or a rate limit keeps its place, since the next would only meet the same.
        let keeps_its_place = |scope: &&ScopeView| match scope.attention {
            None => scope.snoozed_until.is_none(),
            Some(Attention::Ready) => self.run.lands && scope.checks.is_none(),
            Some(kind) => matches!(kind, Attention::Dead | Attention::Unarmed | Attention::Paused),
        };
        let candidates = self.candidates();
        // Where team after team gets stuck, as on a login screen, starting all the rest helps nobody.
        let is_stuck = |scope: &&ScopeView| {
            matches!(scope.attention, Some(Attention::Asking | Attention::Stalled | Attention::Denied))
        };
        let (at_work, stuck) =
            (self.features().filter(keeps_its_place).count(), self.features().filter(is_stuck).count());
        if candidates.is_empty() || at_work >= self.run.parallel || stuck > self.run.parallel {
            return Ok(None);
        }
        let files_of = |card: &Card| self.memory.shelf::<Task>().get(&card.id).map(|task| task.files);
        let begun = self.backlog.cards().iter().filter(|card| is_begun(card));
        let taken = begun.map(files_of).collect::<Result<Vec<_>>>()?.concat();
        Ok(candidates.into_iter().find(|card| files_of(card).is_ok_and(|files| !schedule::overlap(&files, &taken))))
    }

    /// A fault stops the run, since the next task would most likely meet it too.
    fn dispatch(&mut self, task: &Card) {
        let (cx, project) = (self.memory.cx, &self.memory.project);
        let team = feat::Team { workflow: self.run.workflow.clone(), ..Default::default() };
        let new = feat::New { task: Some(task.id.clone()), team, no_fresh: self.run.lands, ..Default::default() };
        match new.create(cx, project, None) {
            Ok(_) => drop(self.run.dispatched.insert(task.id.clone())),
            // Someone else has just taken the last place, or the task.
            Err(_) if feat::create::room(cx, project) == Ok(0) => {}
            Err(_) if self.memory.shelf::<Task>().get(&task.id).is_ok_and(|now| now.status != Status::Todo) => {}
            Err(failure) => {
                super::tell(
                    cx,
                    project,
                    MAIN,
                    format!("stopped the run of {}: {}", self.run.title, failure.cause),
                    true,
                );
                self.run.fault = Some(text::clip(&failure.to_string(), 1 << 10));
            }
        }
    }

    fn keep(mut self) -> Result<()> {
        let (tasks, project) = (self.tasks(), &self.memory.project);
        (self.run.done, self.run.total) = progress(tasks);
        let held = tasks.iter().filter(|card| !card.features.is_empty());
        self.run.dispatched.extend(held.map(|card| card.id.clone()));
        let Run { title, done, total, .. } = &self.run;
        let is_unread = self.backlog.has_unreadable();
        project.landing().update_schedule(|all| {
            all.runs.iter_mut().filter(|run| run.task == self.run.task).for_each(|run| run.clone_from(&self.run));
            all.runs.retain(|run| run.task != self.run.task || done < total || is_unread);
        })?;
        if done == total && !is_unread {
            let what = match self.backlog.place(&self.run.task) {
                Some(_) => format!("finished the run of {title}: {}", text::count(*done, "task")),
                None => format!("ended the run of {title}, which was removed"),
            };
            super::tell(self.memory.cx, project, MAIN, what, false);
        }
        Ok(())
    }
}
