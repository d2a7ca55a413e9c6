//! A job's directory: its task, its worktree and, once it has left the schedule, its record.

use std::path::PathBuf;

use super::{Project, file};
use crate::model::job::Job;
use crate::model::{IoContext, Result};
use crate::sys::bell::{self, Bell};
use crate::sys::lock::Lock;

pub struct JobFiles {
    dir: PathBuf,
    /// In a watched directory, so that the driver hears of a worker's end however that comes.
    lock: PathBuf,
}

impl Project {
    pub fn job(&self, id: &str) -> JobFiles {
        JobFiles { dir: self.jobs_dir().join(id), lock: self.landing().dir.join(format!("job-{id}.lock")) }
    }

    pub fn jobs_dir(&self) -> PathBuf {
        self.local().join("jobs")
    }

    /// Every job, oldest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        // In this order, since a job's record is written before it leaves the schedule.
        let mut all = self.landing().schedule()?.jobs;
        for id in file::names(&self.jobs_dir(), "")? {
            if all.iter().all(|job| job.id != id) {
                all.extend(self.job(&id).past()?);
            }
        }
        all.sort_by_key(|job| job.created);
        Ok(all)
    }
}

impl JobFiles {
    pub fn worktree(&self) -> PathBuf {
        self.dir.join("work")
    }

    pub fn task(&self) -> Result<String> {
        file::read(&self.dir.join("task.md")).map(Option::unwrap_or_default)
    }

    pub fn write_task(&self, task: &str) -> Result<()> {
        file::write(&self.dir.join("task.md"), task)
    }

    pub fn past(&self) -> Result<Option<Job>> {
        file::read_json(&self.dir.join("job.json"))
    }

    pub fn write_past(&self, job: &Job) -> Result<()> {
        file::write_json(&self.dir.join("job.json"), job)
    }

    /// The right to change it, which its worker holds for as long as that lives.
    pub fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.lock, 0).cannot_at("lock", &self.dir)
    }

    /// None if someone else has it.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        Lock::try_acquire(&self.lock, 0).cannot_at("lock", &self.dir)
    }

    pub fn is_locked(&self) -> bool {
        Lock::first_held(&self.lock, &[0]).is_some()
    }

    pub fn listen_for_cancellation(&self) -> Result<Bell> {
        Bell::listen(&self.dir.join("bells")).cannot_at("wait in", &self.dir)
    }

    pub fn call_off(&self) {
        bell::ring(&self.dir.join("bells"));
    }
}
