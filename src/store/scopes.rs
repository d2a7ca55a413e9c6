//! One TOML record per scope.

use std::path::PathBuf;

use super::project::Guarded;
use super::{Project, file};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, name, text};

pub struct Scopes<'a> {
    project: &'a Project,
    pub(super) dir: PathBuf,
}

impl Project {
    pub fn scopes(&self) -> Scopes<'_> {
        Scopes { project: self, dir: self.root.join(".pm/scopes") }
    }
}

impl Scopes<'_> {
    /// `main`, then the features by name.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = file::names(&self.dir, ".toml")?;
        names.sort_by_key(|name| name != MAIN);
        Ok(names)
    }

    /// One unreadable record does not hide the others.
    pub fn all(&self) -> Result<Vec<Result<Scope>>> {
        Ok(self.names()?.iter().filter_map(|name| self.find(name).transpose()).collect())
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).is_file()
    }

    pub fn find(&self, name: &str) -> Result<Option<Scope>> {
        name::check_word("feature", name)?;
        Ok(file::read_toml(&self.path(name))?.map(|scope| Scope { name: name.into(), ..scope }))
    }

    pub fn get(&self, name: &str) -> Result<Scope> {
        self.find(name)?.ok_or_else(|| {
            Failure::not_found(
                format!("project `{}` has no feature `{name}`", self.project.name),
                format!("its scopes are: {}", text::some_of(&self.names().unwrap_or_default())),
            )
        })
    }

    /// For slow work, during which a feature may be renamed or removed.
    pub fn by_id(&self, id: &str) -> Result<Option<Scope>> {
        Ok(self.all()?.into_iter().flatten().find(|scope| scope.id == id))
    }

    pub fn create(&self, scope: &Scope) -> Result<()> {
        file::write_toml(&self.path(&scope.name), scope)
    }

    /// Changes a record under the lock, and writes it only if it did change.
    pub fn update<T>(&self, name: &str, change: impl FnOnce(&mut Scope) -> T) -> Result<T> {
        let _lock = self.project.lock(Guarded::Records)?;
        let before = self.get(name)?;
        let mut scope = before.clone();
        let outcome = change(&mut scope);
        if scope != before {
            file::write_toml(&self.path(name), &scope)?;
        }
        Ok(outcome)
    }

    /// Only the record, for a feature that has nothing else here.
    pub fn rename(&self, from: &str, to: &str, branch: &str) -> Result<()> {
        if from != to {
            let _lock = self.project.lock(Guarded::Records)?;
            if self.exists(to) {
                return Err(Failure::conflict(format!("the feature `{to}` already exists"), "choose another name"));
            }
            file::relocate(&self.path(from), &self.path(to))?;
        }
        self.update(to, |scope| scope.branch = branch.into())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let _lock = self.project.lock(Guarded::Records)?;
        file::remove(&self.path(name))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{name}.toml"))
    }
}
