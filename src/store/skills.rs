//! Laying skills out as the folders that a harness reads.

use std::fs;
use std::path::Path;

use super::file;
use super::library::Kind;
use crate::model::launch::Skill;
use crate::model::{IoContext, Result};

/// Replaces `dir` with a folder for each skill. The user's own are linked, so that edits show at once.
pub fn lay_out(skills: &[Skill], dir: &Path) -> Result<()> {
    file::unless_missing(fs::remove_dir_all(dir)).and_then(|_| fs::create_dir_all(dir)).cannot_at("prepare", dir)?;
    skills.iter().try_for_each(|Skill { name, dir: own }| match own {
        Some(own) => std::os::unix::fs::symlink(own, dir.join(name)).cannot_at("link", own),
        None => file::write(&dir.join(Kind::Skill.file(name)), Kind::Skill.bundled(name).unwrap_or_default()),
    })
}
