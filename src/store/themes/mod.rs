//! The files of the dashboard's themes: the user's own, and the bundled ones.

pub mod palettes;

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::assets::{self, THEMES};
use super::{Dirs, file};
use crate::model::{Failure, Result, name};

pub fn dir(dirs: &Dirs) -> PathBuf {
    dirs.config.join("themes")
}

pub fn names(dirs: &Dirs) -> BTreeSet<String> {
    bundled_names().map(Into::into).chain(file::names(&dir(dirs), ".toml").unwrap_or_default()).collect()
}

/// A theme's text and its path. The user's own hides a bundled one of the same name.
pub fn find(dirs: &Dirs, wanted: &str) -> Result<(String, PathBuf)> {
    name::check_word("theme", wanted)?;
    let path = dir(dirs).join(format!("{wanted}.toml"));
    let text = file::read_edited(&path)?.or_else(|| bundled(wanted)).ok_or_else(|| {
        let known: Vec<_> = names(dirs).into_iter().collect();
        let hint = format!("use one of {}, or write {}", known.join(", "), path.display());
        Failure::not_found(format!("there is no theme `{wanted}`"), hint)
    })?;
    Ok((text, path))
}

pub fn bundled_names() -> impl Iterator<Item = &'static str> {
    assets::names(&THEMES).chain(palettes::names())
}

pub fn bundled(name: &str) -> Option<String> {
    assets::text(&THEMES, &format!("{name}.toml")).map(Into::into).or_else(|| palettes::text(name))
}
