//! What this machine knows on a feature's way to its base: the schedule, its cost, reviews, the forecast and the queue.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::project::Guarded;
use super::{Project, file};
use crate::model::cost::Totals;
use crate::model::forecast::Outlooks;
use crate::model::queue::Queue;
use crate::model::review::Review;
use crate::model::schedule::Schedule;
use crate::model::scope::Scope;
use crate::model::{IoContext, Result};
use crate::sys::bell::{self, Bell};
use crate::sys::lock::Lock;

pub struct Landing<'a> {
    project: &'a Project,
    /// Watched, so it holds only what is shown.
    pub(super) dir: PathBuf,
}

/// Work that one process at a time does for a project.
#[derive(Clone, Copy)]
pub enum Turn {
    Forecast,
    Queue,
    Dispatch,
}

impl Project {
    pub fn landing(&self) -> Landing<'_> {
        Landing { project: self, dir: self.local().join("landing") }
    }

    /// What is derived, and can be deleted.
    pub(super) fn cache_dir(&self) -> PathBuf {
        self.local().join("cache")
    }

    /// Slow work may outlast its project, and must not bring its directories back.
    pub fn check_is_here(&self) -> Result<()> {
        self.clone().checked().map(drop)
    }
}

impl Landing<'_> {
    pub fn review(&self, scope: &Scope) -> Result<Review> {
        Ok(file::read_json(&self.review_path(scope))?.unwrap_or_default())
    }

    pub fn update_review<T>(&self, scope: &Scope, change: impl FnOnce(&mut Review) -> T) -> Result<T> {
        self.update(&self.review_path(scope), change)
    }

    pub fn queue(&self) -> Result<Queue> {
        Ok(file::read_json(&self.dir.join("queue.json"))?.unwrap_or_default())
    }

    pub fn update_queue<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> Result<T> {
        self.update(&self.dir.join("queue.json"), change).inspect(|_| _ = bell::ring(&self.queue_bells()))
    }

    pub fn listen_to_queue(&self) -> Result<Bell> {
        Bell::listen(&self.queue_bells()).cannot_at("wait in", &self.queue_bells())
    }

    pub fn schedule(&self) -> Result<Schedule> {
        Ok(file::read_json(&self.dir.join("schedule.json"))?.unwrap_or_default())
    }

    pub fn update_schedule<T>(&self, change: impl FnOnce(&mut Schedule) -> T) -> Result<T> {
        self.update(&self.dir.join("schedule.json"), change)
    }

    /// Where what a waiting feature is to be made of is kept, which no snapshot has to read.
    pub fn order_path(&self, feature: &str) -> PathBuf {
        self.project.local().join(format!("waiting/{feature}.json"))
    }

    pub fn totals(&self) -> Totals {
        derived(&self.dir.join("totals.json"))
    }

    pub fn keep_totals(&self, totals: &Totals) -> Result<()> {
        if *totals == self.totals() {
            return Ok(());
        }
        self.project.check_is_here().and_then(|()| file::write_json(&self.dir.join("totals.json"), totals))
    }

    pub fn outlooks(&self) -> Outlooks {
        derived(&self.dir.join("outlooks.json"))
    }

    /// What the last forecast found out, for the next to start from.
    pub fn memo<T: DeserializeOwned + Default>(&self) -> T {
        derived(&self.project.cache_dir().join("forecast.json"))
    }

    pub fn keep_forecast(&self, outlooks: &Outlooks, memo: Option<&impl Serialize>) -> Result<()> {
        self.project.check_is_here()?;
        if *outlooks != self.outlooks() {
            file::write_json(&self.dir.join("outlooks.json"), outlooks)?;
        }
        memo.map_or(Ok(()), |memo| file::write_json(&self.project.cache_dir().join("forecast.json"), memo))
    }

    /// The commit of the main branch that was last searched for the work of tasks.
    pub fn last_searched(&self) -> Option<String> {
        derived(&self.project.cache_dir().join("searched.json"))
    }

    pub fn note_searched(&self, commit: &str) -> Result<()> {
        self.project
            .check_is_here()
            .and_then(|()| file::write_json(&self.project.cache_dir().join("searched.json"), &commit))
    }

    pub fn take_turn(&self, turn: Turn) -> Result<Lock> {
        let path = match turn {
            Turn::Forecast => self.project.cache_dir().join("forecast.lock"),
            // Where a dashboard sees its holder die.
            Turn::Dispatch => self.project.cache_dir().join("dispatch.lock"),
            Turn::Queue => self.dir.join("queue.lock"),
        };
        self.project.check_is_here().and_then(|()| Lock::acquire(&path, 0).cannot_at("lock", &path))
    }

    pub fn forget(&self, scope: &Scope) -> Result<()> {
        file::remove(&self.review_path(scope))
    }

    fn update<V, T>(&self, path: &Path, change: impl FnOnce(&mut V) -> T) -> Result<T>
    where
        V: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let _lock = self.project.check_is_here().and_then(|()| self.project.lock(Guarded::Records))?;
        let before: V = file::read_json(path)?.unwrap_or_default();
        let mut value = before.clone();
        let outcome = change(&mut value);
        if value == before { Ok(outcome) } else { file::write_json(path, &value).map(|()| outcome) }
    }

    fn review_path(&self, scope: &Scope) -> PathBuf {
        self.dir.join(format!("review-{}.json", scope.id))
    }

    fn queue_bells(&self) -> PathBuf {
        self.project.cache_dir().join("queue-bells")
    }
}

/// One that cannot be read is simply worked out again.
pub(super) fn derived<T: DeserializeOwned + Default>(path: &Path) -> T {
    file::read_json(path).ok().flatten().unwrap_or_default()
}
