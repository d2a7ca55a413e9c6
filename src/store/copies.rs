//! Files that pm has copied into a folder of a feature's worktree.
//!
//! A `.gitignore` there lists them, so that they are never committed or taken for work. Above each is a
//! comment with a digest of what was copied, which tells whether it has been edited since.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::file;
use crate::model::{IoContext, Result, text};

const HEADING: &str = "# pm copied these from the main checkout.\n/.gitignore\n";

pub struct Copies {
    dir: PathBuf,
    /// By pattern. None if the folder has a `.gitignore` of the person's.
    digests: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Absent,
    Unedited,
    Edited,
    /// pm did not put it there.
    Foreign,
}

impl Copies {
    pub fn within(dir: PathBuf) -> Result<Self> {
        let listing = file::read(&dir.join(".gitignore"))?.unwrap_or_else(|| HEADING.into());
        let parse = |listing: &str| {
            let above = [""].into_iter().chain(listing.lines()).map(|line| line.strip_prefix("# ").unwrap_or_default());
            let entries = listing.lines().zip(above).filter(|(line, _)| !line.starts_with('#'));
            entries.map(|(pattern, digest)| (pattern.into(), digest.into())).collect()
        };
        Ok(Self { digests: listing.strip_prefix(HEADING).map(parse), dir })
    }

    pub fn state(&self, name: &str) -> State {
        let path = self.dir.join(name);
        match self.digests.as_ref().and_then(|digests| digests.get(&pattern(name))) {
            _ if !file::is_occupied(&path) => State::Absent,
            Some(digest) if fs::read(path).is_ok_and(|content| text::digest(&content) == *digest) => State::Unedited,
            Some(_) => State::Edited,
            None => State::Foreign,
        }
    }

    pub fn differs_from(&self, name: &str, source: &Path) -> bool {
        fs::read(source).ok() != fs::read(self.dir.join(name)).ok()
    }

    /// [`Self::save`] lists it.
    pub fn add(&mut self, name: &str, source: &Path) -> Result<()> {
        let target = self.dir.join(name);
        let copy = || {
            fs::create_dir_all(target.parent().unwrap_or(&self.dir))?;
            fs::copy(source, &target).and_then(|_| fs::read(&target))
        };
        let digest = text::digest(&copy().cannot_at("copy", source)?);
        self.digests.as_mut().map(|digests| digests.insert(pattern(name), digest));
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        let Some(digests) = &self.digests else { return Ok(()) };
        let entries: String = digests.iter().map(|(pattern, digest)| format!("# {digest}\n{pattern}\n")).collect();
        file::write(&self.dir.join(".gitignore"), &format!("{HEADING}{entries}"))
    }
}

fn pattern(path: &str) -> String {
    let escaped = path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    "/".chars().chain(escaped).collect()
}
