//! The driver's work, one file for each chore. A chore is removed only once it is done.

use std::path::PathBuf;

use super::{Project, file};
use crate::model::Result;
use crate::model::chore::Chore;

pub struct Chores {
    dir: PathBuf,
}

impl Project {
    pub fn chores(&self) -> Chores {
        Chores { dir: self.local().join("chores") }
    }
}

impl Chores {
    pub fn add(&self, chore: &Chore) -> Result<()> {
        file::write_json(&self.path(&chore.key()), chore)
    }

    pub fn remove(&self, chore: &Chore) -> Result<()> {
        file::remove(&self.path(&chore.key()))
    }

    /// One unreadable chore does not hide the others.
    pub fn all(&self) -> Result<Vec<Result<Chore>>> {
        let keys = file::names(&self.dir, ".json")?;
        Ok(keys.iter().filter_map(|key| file::read_json(&self.path(key)).transpose()).collect())
    }

    pub fn contains(&self, chore: &Chore) -> bool {
        self.path(&chore.key()).exists()
    }

    pub fn any(&self) -> bool {
        self.all().is_ok_and(|all| all.iter().flatten().any(Chore::needs_driver))
    }

    fn path(&self, key: &str) -> PathBuf {
        self.dir.join(format!("{key}.json"))
    }
}
