//! What every operation on tasks, decisions, comments and reports starts from.

mod recovery;
pub mod retention;

use std::path::PathBuf;

use serde::Serialize;

pub use self::recovery::note_sign_of_life;
use super::Context;
use super::context::InProject;
use super::hold::Hold;
use super::task::features;
use crate::model::config::Row;
use crate::model::journal::{Change, Entry};
use crate::model::memory::backlog::Backlog;
use crate::model::memory::id::{self, Named};
use crate::model::memory::lifecycle::Actor;
use crate::model::memory::relevance::Term;
use crate::model::memory::task::{Role, Task};
use crate::model::memory::{Record, Stamp};
use crate::model::scope::{MAIN, Member, Scope};
use crate::model::trash::What;
use crate::model::{Result, name};
use crate::store::Project;
use crate::store::conduct::ConductFile;
use crate::store::memory::{Shelf, Survey};

pub struct Memory<'a> {
    pub cx: &'a Context,
    pub project: Project,
}

#[derive(Debug, Serialize)]
pub struct Removed {
    pub ids: Vec<String>,
    pub what: String,
    /// For `pm undo`.
    pub undo: String,
}

impl<'a> Memory<'a> {
    pub fn open(cx: &'a Context, within: &InProject) -> Result<Self> {
        Self::of(cx, &cx.project(within)?)
    }

    pub fn of(cx: &'a Context, project: &Project) -> Result<Self> {
        project.settle_batch().map(|()| Self { cx, project: project.clone() })
    }

    pub fn shelf<R: Record>(&self) -> Shelf<'_, R> {
        self.project.shelf()
    }

    /// With a warning for each file that cannot be read.
    pub fn survey<R: Record>(&self, shelf: &Shelf<R>, terms: &[Term]) -> Result<Survey<R::Card>> {
        shelf.survey(terms).inspect(|survey| survey.faults.iter().for_each(|(_, fault)| self.cx.warn(fault.clone())))
    }

    pub fn cards<R: Record>(&self) -> Result<Vec<R::Card>> {
        Ok(self.survey(&self.shelf::<R>(), &[])?.cards)
    }

    /// The records whose cards are `wanted`, oldest first.
    pub fn records<R: Record>(&self, with_archived: bool, wanted: impl Fn(&R::Card) -> bool) -> Result<Vec<R>> {
        let mut records = Vec::new();
        for shelf in [self.shelf::<R>()].into_iter().chain(with_archived.then(|| self.shelf().archive())) {
            let cards = self.survey(&shelf, &[])?.cards;
            let read = cards.iter().filter(|card| wanted(card)).filter_map(|card| shelf.find(card.id()).transpose());
            records.extend(self.cx.readable(read));
        }
        let mut dated: Vec<_> = records.into_iter().map(|mut record| (record.origin().1.at, record)).collect();
        dated.sort_by_key(|(at, _)| *at);
        Ok(dated.into_iter().map(|(_, record)| record).collect())
    }

    /// The tasks as their files have them. Unlike [`Self::backlog`], it may be used while a batch is open.
    pub fn tree(&self) -> Result<Backlog> {
        let Survey { cards, faults, .. } = self.survey(&self.shelf::<Task>(), &[])?;
        Ok(Backlog::new(cards, faults.into_iter().map(|(id, _)| id).collect()))
    }

    /// The tasks, after closing what has reached the main branch and freeing what has been abandoned.
    pub fn backlog(&self) -> Result<Backlog> {
        let backlog = self.tree()?;
        let changes = [features::close_what_has_landed(self, &backlog), self.release_abandoned(&backlog)];
        if self.cx.readable(changes).contains(&true) { self.tree() } else { Ok(backlog) }
    }

    /// The id that `written` stands for.
    pub fn id_of<R: Record>(&self, written: &str) -> Result<String> {
        let whole = written.to_ascii_lowercase();
        if self.shelf::<R>().has(&whole) {
            return Ok(whole);
        }
        self.pick::<R>(written, &self.cards::<R>()?).map(|card| card.id().into())
    }

    /// Like [`id::pick`], also with the project's code in front.
    pub fn pick<'c, R: Record>(&self, written: &str, cards: &'c [R::Card]) -> Result<&'c R::Card> {
        id::pick(R::NOUN, written, cards).or_else(|fault| {
            let code = self.cx.config(Some(&self.project)).ok().and_then(|config| config.code()).unwrap_or_default();
            let rest = written.split_once('-').filter(|(start, _)| start.eq_ignore_ascii_case(&code));
            // A file that cannot be read has no card, and its fault says more.
            self.shelf::<R>().find(written)?;
            rest.and_then(|(_, rest)| id::pick(R::NOUN, rest, cards).ok()).ok_or(fault)
        })
    }

    /// Reads, changes and writes one record under the lock. Returns it as it was, and as it is.
    pub fn change<R: Record + PartialEq>(&self, id: &str, change: impl FnOnce(&mut R) -> Result<()>) -> Result<[R; 2]> {
        let (mut batch, shelf) = (self.project.batch()?, self.shelf::<R>());
        let before = shelf.get(id)?;
        let mut after = before.clone();
        change(&mut after)?;
        if after != before {
            batch.put(&shelf, &after).and_then(|()| batch.commit())?;
        }
        Ok([before, after])
    }

    /// Like [`Self::change`], and the journal gets what the task's log does.
    pub fn change_task(&self, id: &str, change: impl FnOnce(&mut Task) -> Result<()>) -> Result<Task> {
        let [before, task] = self.change(id, change)?;
        task.log.iter().skip(before.log.len()).for_each(|event| self.tell_of_task(&task, &event.action, &event.stamp));
        Ok(task)
    }

    pub fn tell_of_task(&self, task: &Task, action: &str, stamp: &Stamp) {
        self.journal(
            stamp,
            Change::TaskChanged { id: task.id.clone(), title: task.title.clone(), action: action.into() },
        );
    }

    pub fn tell(&self, stamp: &Stamp, what: String) {
        self.journal(stamp, Change::Remembered { what });
    }

    fn journal(&self, stamp: &Stamp, change: Change) {
        let scope = self.cx.own_scope(&self.project).unwrap_or(MAIN).into();
        self.cx
            .or_warn(self.project.record(&self.cx.dirs, &Entry { at: stamp.at, by: stamp.by.clone(), scope, change }));
    }

    /// Moves records into the trash.
    pub fn remove<R: Record>(&self, ids: Vec<String>, label: String) -> Result<Removed> {
        let (hold, shelf) = (Hold::take(self.cx, &self.project)?, self.shelf::<R>());
        let places: Vec<PathBuf> = ids.iter().map(|id| shelf.place(id)).collect();
        let what = |_: &str| What::Records { label: label.clone(), places };
        let bin = self.project.trash().plan(self.cx.now(), self.cx.actor(&self.project), &self.project.name, what);
        hold.fill(&bin).map(|()| Removed { ids, what: label, undo: bin.entry.id })
    }

    /// The scope that the caller is in, if that is in this project.
    pub fn own_scope(&self) -> Option<Scope> {
        let name = self.cx.own_scope(&self.project).filter(|name| *name != MAIN || !self.cx.caller.is_person())?;
        self.project.scopes().find(name).ok()?
    }

    pub fn actor(&self) -> Result<Actor> {
        let (caller, scope) = (&self.cx.caller, self.own_scope());
        let mut stamp = Stamp::new(self.cx.actor(&self.project), self.cx.now());
        let member = scope
            .as_ref()
            .filter(|_| caller.is_agent)
            .and_then(|scope| Some((scope, scope.member(&caller.name).ok()?)));
        let role = match member {
            Some((scope, member)) => {
                (stamp.harness, stamp.model) = (Some(member.harness.clone()), self.model_of(scope, member));
                Role::Member
            }
            None if caller.is_person() => Role::Person,
            None => {
                (stamp.harness, stamp.model) = (caller.visiting_from.clone(), self.conduct().read()?.model);
                self.conduct().note_sign_of_life();
                Role::Visitor
            }
        };
        Ok(Actor { stamp, role, scope: scope.as_ref().map(Into::into), machine: self.cx.dirs.machine()? })
    }

    /// What pm keeps of the caller in order to guide it.
    pub fn conduct(&self) -> ConductFile {
        self.project.conduct(&self.cx.actor(&self.project))
    }

    /// For what pm does by itself.
    pub fn own_stamp(&self) -> Stamp {
        Stamp::new(name::PM, self.cx.now())
    }

    /// What its harness last said, or else what it is launched with.
    fn model_of(&self, scope: &Scope, member: &Member) -> Option<String> {
        let observed = self
            .project
            .agent(&scope.name, &member.name)
            .record()
            .ok()
            .flatten()
            .and_then(|record| record.evidence.model);
        observed.or_else(|| {
            let settings = self.cx.config(Some(&self.project)).ok()?.agent(&member.definition);
            Row::value(settings.model.as_ref()).map(Into::into)
        })
    }
}
