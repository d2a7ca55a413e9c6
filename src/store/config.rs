//! The two `config.toml` files.

use std::path::PathBuf;

use super::{Dirs, Project, file};
use crate::model::Result;
use crate::model::config::Config;

pub fn global_path(dirs: &Dirs) -> PathBuf {
    dirs.config.join("config.toml")
}

pub fn project_path(project: &Project) -> PathBuf {
    project.state().join("config.toml")
}

pub fn load(dirs: &Dirs, project: Option<&Project>) -> Result<Config> {
    let own = project.map(|project| file::read_toml(&project_path(project))).transpose()?.flatten();
    Ok(Config { project: own.unwrap_or_default(), global: file::read_toml(&global_path(dirs))?.unwrap_or_default() })
}
