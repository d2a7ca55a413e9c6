//! What a project knows of its features on other machines, and keeps so that they can go on there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::model::scope::Scope;
use crate::model::sync::Machine;
use crate::model::trash::What;
use crate::model::{Failure, Result};
use crate::store::{Project, file};

impl Project {
    /// Whether it came by a pull, and has never had a worktree here.
    pub fn is_elsewhere(&self, scope: &Scope) -> bool {
        self.elsewhere_dir().join(&scope.id).exists()
    }

    pub fn set_elsewhere(&self, id: &str, is_elsewhere: bool) -> Result<()> {
        let marker = self.elsewhere_dir().join(id);
        if is_elsewhere { file::write(&marker, "") } else { file::remove(&marker) }
    }

    pub fn check_is_not_elsewhere(&self, scope: &Scope) -> Result<()> {
        if self.is_elsewhere(scope) {
            let hint = format!("bring it here with `pm restore {}`", shell_words::quote(&self.name));
            return Err(Failure::conflict(format!("`{}` is on another machine", scope.name), hint));
        }
        Ok(())
    }

    pub(super) fn features_elsewhere(&self) -> Result<BTreeSet<String>> {
        Ok(file::names(&self.elsewhere_dir(), "")?.into_iter().collect())
    }

    /// Every machine that has pushed, by its name.
    pub fn machines(&self) -> Result<BTreeMap<String, Machine>> {
        let read = |name: String| Ok((name.clone(), file::read_toml(&self.machine_path(&name))?.unwrap_or_default()));
        file::names(&self.state().join("machines"), ".toml")?.into_iter().map(read).collect()
    }

    pub fn write_machine(&self, name: &str, machine: &Machine) -> Result<()> {
        file::write_toml(&self.machine_path(name), machine)
    }

    /// What its team was first told. Mail does not sync, so a restored team is told it from here.
    pub fn brief(&self, scope: &Scope) -> Result<Option<String>> {
        file::read(&self.brief_path(&scope.id))
    }

    pub fn keep_brief(&self, scope: &Scope, brief: &str) -> Result<()> {
        file::write_derived(&self.brief_path(&scope.id), brief)
    }

    /// Removes those of features that cannot come back.
    pub fn prune_briefs(&self) -> Result<()> {
        let shelved = self.trash().all()?.into_iter().flatten().filter_map(|bin| match bin.entry.what {
            What::Feature(shelved) => Some(Ok(shelved.scope)),
            _ => None,
        });
        // A record that cannot be read may be any of them.
        let Ok(scopes) = self.scopes().all()?.into_iter().chain(shelved).collect::<Result<Vec<_>>>() else {
            return Ok(());
        };
        let mut ids = file::names(&self.state().join("briefs"), ".md")?;
        ids.retain(|id| scopes.iter().all(|scope| scope.id != *id));
        ids.iter().try_for_each(|id| file::remove(&self.brief_path(id)))
    }

    fn brief_path(&self, id: &str) -> PathBuf {
        self.state().join(format!("briefs/{id}.md"))
    }

    fn machine_path(&self, name: &str) -> PathBuf {
        self.state().join(format!("machines/{name}.toml"))
    }

    fn elsewhere_dir(&self) -> PathBuf {
        self.local().join("elsewhere")
    }
}
