//! Agents can put links among a project's files, and what is read for a device must not follow one out.

use std::path::Path;

use super::Project;
use crate::model::{Failure, IoContext, Result};

/// Passes a path that does not exist, but no link to nothing.
pub fn check_is_inside(project: &Project, path: &Path) -> Result<()> {
    let state = project.state().canonicalize().cannot_at("find", &project.state())?;
    let nearest = path.ancestors().find(|path| super::file::is_occupied(path)).unwrap_or(path);
    let is_plain = |real: &Path| real.is_file() || real.is_dir();
    if nearest.canonicalize().is_ok_and(|real| real.starts_with(&state) && is_plain(&real)) {
        return Ok(());
    }
    Err(Failure::conflict(format!("{} leads out of the project", path.display()), "open it on that machine"))
}
