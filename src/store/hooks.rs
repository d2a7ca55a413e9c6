//! The project's lifecycle scripts, in `.pm/hooks/`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use strum::{Display, EnumString};

use super::assets::{self, ASSETS};
use super::{Project, file};
use crate::model::sync::gate::does_something;
use crate::model::{IoContext, Result};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Hook {
    PostCreate,
    PostMerge,
    PreDelete,
    Restore,
}

pub struct Hooks<'a>(&'a Project);

impl Project {
    pub fn hooks(&self) -> Hooks<'_> {
        Hooks(self)
    }
}

impl Hooks<'_> {
    pub fn create_templates(&self) -> Result<()> {
        for hook in [Hook::PostCreate, Hook::PostMerge] {
            write_program(&self.path(hook), assets::text(&ASSETS, &format!("hooks/{hook}.sh")).unwrap_or_default())?;
        }
        Ok(())
    }

    /// The program to run for `hook`. None if there is no script, or it holds only comments.
    pub fn program(&self, hook: Hook) -> Result<Option<PathBuf>> {
        let path = self.path(hook);
        let Some(text) = file::read_edited(&path)?.filter(|text| does_something(text)) else { return Ok(None) };
        let is_executable = path.metadata().is_ok_and(|found| found.permissions().mode() & 0o100 != 0);
        if is_executable && file::read(&path)?.as_ref() == Some(&text) {
            return Ok(Some(path));
        }
        // As an editor saved it, the system would refuse it.
        let copy = self.0.local().join(format!("hooks/{hook}.sh"));
        write_program(&copy, &text).map(|()| Some(copy))
    }

    pub fn path(&self, hook: Hook) -> PathBuf {
        self.0.state().join(format!("hooks/{hook}.sh"))
    }
}

pub(super) fn write_program(path: &Path, text: &str) -> Result<()> {
    file::rewrite(path, text)?;
    fs::set_permissions(path, Permissions::from_mode(0o755)).cannot_at("write", path)
}
