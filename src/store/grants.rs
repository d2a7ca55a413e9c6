//! The commands that the person has allowed for good. They stay on this machine, out of every
//! sandbox's reach.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::project::Guarded;
use super::{Project, file};
use crate::model::Result;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowed {
    commands: Vec<String>,
}

pub struct Grants<'a> {
    project: &'a Project,
    path: PathBuf,
}

impl Project {
    pub fn grants(&self) -> Grants<'_> {
        Grants { project: self, path: self.local().join("allowed.toml") }
    }
}

impl Grants<'_> {
    pub fn all(&self) -> Result<Vec<String>> {
        Ok(file::read_toml::<Allowed>(&self.path)?.unwrap_or_default().commands)
    }

    /// Only the very same text counts. A file that cannot be read allows nothing.
    pub fn has(&self, command: &str) -> bool {
        self.all().is_ok_and(|commands| commands.iter().any(|allowed| allowed == command))
    }

    pub fn add(&self, command: &str) -> Result<()> {
        let _lock = self.project.lock(Guarded::Records)?;
        let mut commands = self.all()?;
        commands.retain(|allowed| allowed != command);
        commands.push(command.into());
        file::write_toml(&self.path, &Allowed { commands })
    }
}
