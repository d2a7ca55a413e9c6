//! The projects of this user: one small file each in the config directory.

use std::path::PathBuf;

use super::{Dirs, Project, file};
use crate::model::sync::Registration;
use crate::model::{Failure, Result, text};

pub struct Registry<'a>(pub &'a Dirs);

impl Registry<'_> {
    pub fn dir(&self) -> PathBuf {
        self.0.config.join("projects")
    }

    /// Every project by name. One unreadable entry does not hide the others.
    pub fn all(&self) -> Result<Vec<Result<Project>>> {
        Ok(file::names(&self.dir(), ".toml")?.iter().filter_map(|name| self.find(name).transpose()).collect())
    }

    /// Those whose root is here at all, each checked.
    pub fn on_this_machine(&self) -> Result<Vec<Result<Project>>> {
        let is_elsewhere =
            |project: &Result<Project>| project.as_ref().is_ok_and(|project| !Project::is_root(&project.root));
        Ok(self.all()?.into_iter().filter(|project| !is_elsewhere(project)).map(|project| project?.checked()).collect())
    }

    pub fn find(&self, name: &str) -> Result<Option<Project>> {
        let entry: Option<Registration> = file::read_toml(&self.path(name))?;
        Ok(entry.map(|entry| Project { name: name.into(), root: self.0.expand(&entry.root) }))
    }

    pub fn get(&self, name: &str) -> Result<Project> {
        let names = file::names(&self.dir(), ".toml")?;
        let found = if names.iter().any(|known| known == name) { self.find(name)? } else { None };
        found.ok_or_else(|| {
            let hint = format!("the projects are: {}", text::some_of(&names));
            Failure::not_found(format!("there is no project `{name}`"), hint)
        })
    }

    pub fn add(&self, project: &Project) -> Result<()> {
        project.keep_name()?;
        // A project that has moved still has its remote.
        self.set_remote(project, self.remote_of(&project.name).unwrap_or_default())
    }

    /// Where a project's state syncs to.
    pub fn remote_of(&self, name: &str) -> Result<Option<String>> {
        Ok(file::read_toml::<Registration>(&self.path(name))?.and_then(|entry| entry.state))
    }

    pub fn set_remote(&self, project: &Project, state: Option<String>) -> Result<()> {
        file::write_toml(&self.path(&project.name), &Registration { root: self.0.abbreviate(&project.root), state })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        file::remove(&self.path(name))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir().join(format!("{name}.toml"))
    }
}
