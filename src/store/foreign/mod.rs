//! Reading the stores of other tools. Nothing here writes.

mod agent_pm;
mod entry;
mod markdown;
mod piotrjura;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file;
use crate::model::memory::decision::Decision;
use crate::model::memory::id;
use crate::model::memory::note::{Comment, Report};
use crate::model::memory::task::Task;
use crate::model::{Failure, IoContext, Result, text};

const MAX_MIB: u64 = 64;

/// All that a store holds. Records name each other by their old codes, which are their first aliases.
#[derive(Default)]
pub struct Haul {
    pub tool: &'static str,
    pub code: Option<String>,
    pub description: Option<String>,
    pub tasks: Vec<Task>,
    pub decisions: Vec<Decision>,
    pub comments: Vec<Comment>,
    pub reports: Vec<Report>,
    /// Each thing that has no place in pm, with where it was seen.
    unmapped: BTreeMap<String, Vec<String>>,
    /// Tells this store from others that use the same codes.
    origin: String,
    ids: BTreeSet<String>,
    dir: PathBuf,
    read: BTreeSet<PathBuf>,
}

pub fn read(path: &Path) -> Result<Haul> {
    let found = path.metadata().cannot_at("read", path)?;
    if found.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
        return markdown::read(path);
    }
    let dir = if found.is_file() { path.parent().unwrap_or(path) } else { path };
    for dir in [dir.to_owned(), dir.join(".pm")] {
        let mut haul = Haul { dir: dir.clone(), ..Haul::default() };
        if dir.join(piotrjura::DATA).is_file() {
            piotrjura::read(&mut haul)?;
        } else if dir.join("project.yaml").is_file() || dir.join("epics").is_dir() {
            agent_pm::read(&mut haul);
        } else {
            continue;
        }
        let unread: Vec<_> = haul.files_in("").into_iter().filter(|place| !haul.read.contains(place)).collect();
        unread.iter().for_each(|place| haul.leave("pm has no use for this file", place.display()));
        return Ok(haul);
    }
    Err(Failure::invalid(
        format!("{} is no store that pm can import", path.display()),
        "name a .pm directory with project.yaml (agent-pm) or data.json (piotrjura/pm), or a Markdown list",
    ))
}

impl Haul {
    pub fn leave(&mut self, what: impl Into<String>, place: impl ToString) {
        self.unmapped.entry(what.into()).or_default().push(place.to_string());
    }

    pub fn unmapped(&self) -> Vec<(String, Vec<String>)> {
        self.unmapped.clone().into_iter().collect()
    }

    /// The same at each import. Of two things with one code, each gets its own.
    fn id_for(&mut self, code: &str) -> String {
        let ids = (0..).map(|twin| (twin, id::derived(&format!("{} {} {code} {twin}", self.tool, self.origin))));
        let (twin, id) = ids.into_iter().find(|(_, id)| !self.ids.contains(id)).unwrap_or_default();
        if twin > 0 {
            self.leave(
                "several things have this code; each was imported, and links go to the first",
                text::summary(code),
            );
        }
        self.ids.insert(id.clone());
        id
    }

    /// The files at any depth below `folder`, by name. Hidden ones are left out.
    fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let found = walkdir::WalkDir::new(self.dir.join(folder))
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
            .flatten();
        found
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.dir).ok()?.into()))
            .collect()
    }

    fn text_of(&mut self, place: &Path) -> Result<String> {
        self.read.insert(place.into());
        file::read_named(&self.dir.join(place), MAX_MIB)
    }
}
