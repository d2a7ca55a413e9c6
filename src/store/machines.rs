//! The other machines that this one knows. What ssh can reach differs from one to the next, so none of it syncs.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::landing::derived;
use super::{Dirs, file};
use crate::model::machine::{Machine, Sight};
use crate::model::{Result, name};

pub struct Machines {
    pub dir: PathBuf,
}

/// Messages of which a machine has not said that it has them, oldest first.
pub struct Outbox(PathBuf);

impl Dirs {
    pub fn machines(&self) -> Machines {
        Machines { dir: self.state.join("machines") }
    }
}

impl Machines {
    pub fn all(&self) -> Result<Vec<Result<Machine>>> {
        Ok(file::names(&self.dir, ".toml")?.iter().filter_map(|name| self.find(name).transpose()).collect())
    }

    pub fn find(&self, name: &str) -> Result<Option<Machine>> {
        let path = self.path(name);
        let found: Option<Machine> =
            if name::check_word("machine", name).is_ok() { file::read_toml(&path)? } else { None };
        let checked = found.map(|found| Machine { name: name.into(), ..found }.checked());
        checked.transpose().map_err(|failure| failure.context(path.display()))
    }

    pub fn exists(&self, name: &str) -> bool {
        name::check_word("machine", name).is_ok() && self.path(name).is_file()
    }

    pub fn add(&self, machine: &Machine) -> Result<()> {
        file::write_toml(&self.path(&machine.name), machine)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        file::remove(&self.path(name)).and_then(|()| file::remove(&self.sight_path(name)))
    }

    pub fn last_sight(&self, name: &str) -> Sight {
        derived(&self.sight_path(name))
    }

    pub fn note_sight(&self, name: &str, sight: &Sight) -> Result<()> {
        file::write_json(&self.sight_path(name), sight)
    }

    pub fn outbox(&self, name: &str) -> Outbox {
        Outbox(self.dir.join("outbox").join(name))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{name}.toml"))
    }

    fn sight_path(&self, name: &str) -> PathBuf {
        self.dir.join("seen").join(format!("{name}.json"))
    }
}

impl Outbox {
    pub fn ids(&self) -> Result<Vec<String>> {
        file::names(&self.0, ".json")
    }

    pub fn find<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>> {
        file::read_json(&self.path(id))
    }

    pub fn put(&self, id: &str, parcel: &impl Serialize) -> Result<()> {
        file::write_json(&self.path(id), parcel)
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        file::remove(&self.path(id))
    }

    pub fn path(&self, id: &str) -> PathBuf {
        self.0.join(format!("{id}.json"))
    }
}
