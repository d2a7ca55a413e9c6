//! Reading and writing the files that sync.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::Synced;
use crate::model::sync::merge::Local;
use crate::model::sync::{COPIES, Conflict, Files, MARKER, Sort, changed_paths, original_of, vet};
use crate::model::{IoContext, Result};
use crate::store::registry::Registry;
use crate::store::{file, hooks};
use crate::sys::{in_parallel, on_each_core};

/// `conflicts/workflows/NAME/FILE`.
const DEEPEST: usize = 4;
/// The disk flushes the files of several threads in one go.
const WRITERS: usize = 16;
/// Sandboxed agents write here, so a link may be their way to a file that they could not read.
const SHARED_WITH_AGENTS: [&str; 2] = ["docs/", "summaries/"];

impl Synced<'_> {
    pub fn survey(&self) -> Result<Local> {
        let (mut files, mut unfit) = (Files::new(), BTreeMap::new());
        let paths = self.paths("")?;
        let texts = on_each_core(&paths, |path| {
            let sort = Sort::of(path, self.tier())?;
            Some(self.read(path).and_then(|text| vet::file(path, sort, &text).map(|()| text)))
        });
        for (path, text) in std::iter::zip(paths, texts) {
            match text {
                Some(Ok(text)) => files.insert(path, text),
                Some(Err(why)) => unfit.insert(path, why),
                None => None,
            };
        }
        let (elsewhere, projects) = match self.project {
            Some(project) => (project.features_elsewhere()?, BTreeSet::new()),
            None => {
                let all = Registry(self.dirs).all()?.into_iter().flatten();
                (BTreeSet::new(), all.filter(|project| project.is_here()).map(|project| project.name).collect())
            }
        };
        Ok(Local { tier: self.tier(), machine: self.dirs.machine()?, files, unfit, elsewhere, projects })
    }

    /// Whether it has lost what any state has.
    pub fn is_wiped(&self) -> Result<bool> {
        match self.project {
            Some(_) => Ok(!self.read(MARKER).is_ok_and(|text| vet::file(MARKER, Sort::Table, &text).is_ok())),
            None => Ok(self.survey()?.files.is_empty()),
        }
    }

    /// The files that are of no sort that syncs.
    pub fn strangers(&self) -> Result<Vec<String>> {
        Ok(self.paths("")?.into_iter().filter(|path| Sort::of(path, self.tier()).is_none()).collect())
    }

    /// Each lasts until the person deletes the copy.
    pub fn conflicts(&self) -> Result<Vec<Conflict>> {
        let conflict = |copy: &String| {
            let place = original_of(copy)?.into();
            Some(self.placed(Conflict { place, other: copy.clone(), fields: Vec::new() }))
        };
        Ok(self.paths(COPIES)?.iter().filter_map(conflict).collect())
    }

    /// With paths that the person can open.
    pub fn placed(&self, conflict: Conflict) -> Conflict {
        let [place, other] = [&conflict.place, &conflict.other].map(|path| self.dir().join(path).display().to_string());
        Conflict { place, other, ..conflict }
    }

    /// Removals come late, so that what has moved is never nowhere, and the marker last, as it makes a project.
    pub fn apply(&self, before: &Files, after: &Files) -> Result<usize> {
        let stage = |path: &&String| (*path == MARKER, !after.contains_key(*path));
        let mut paths = Vec::from_iter(changed_paths(before, after));
        paths.sort_by_key(stage);
        let write =
            |some: &[&String]| some.iter().try_for_each(|path| self.write(path, after.get(*path).map(String::as_str)));
        for paths in paths.chunk_by(|one, other| stage(one) == stage(other)) {
            let shares = paths.chunks(paths.len().div_ceil(WRITERS).max(WRITERS));
            in_parallel(shares, write).into_iter().collect::<Result<()>>()?;
        }
        Ok(paths.len())
    }

    pub fn write(&self, path: &str, text: Option<&str>) -> Result<()> {
        let full = self.dir().join(path);
        match text {
            None => file::remove(&full),
            Some(text) if path.starts_with("hooks/") => hooks::write_program(&full, text),
            Some(text) if is_shared_with_agents(path) => file::write(&full, text),
            Some(text) => file::rewrite(&full, text),
        }
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let full = self.dir().join(path);
        if !full.is_file() || (is_shared_with_agents(path) && full.is_symlink()) {
            return Err("it is not an ordinary file".into());
        }
        fs::read_to_string(full).map_err(|error| error.to_string())
    }

    /// A folder that cannot be listed is an error, or all in it would count as removed.
    /// `start` is empty, or names the one top folder to look in.
    fn paths(&self, start: &str) -> Result<Vec<String>> {
        let (dir, mut paths) = (self.dir(), Vec::new());
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name();
            let is_left_out = || name == "local" || !format!("{}/", name.display()).starts_with(start);
            !(name.as_encoded_bytes().starts_with(b".") || (entry.depth() == 1 && is_left_out()))
        };
        let below = |path: &Path| Some(path.strip_prefix(&dir).ok()?.to_str()?.to_owned());
        let walk = WalkDir::new(&dir).follow_links(true).min_depth(1).max_depth(DEEPEST);
        for entry in walk.into_iter().filter_entry(is_wanted).filter(|_| dir.exists()) {
            match entry {
                Ok(entry) => paths.extend(below(entry.path()).filter(|_| !entry.file_type().is_dir())),
                Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(|path| !path.exists()) => {
                    paths.extend(error.path().filter(|path| path.is_symlink()).and_then(below));
                }
                Err(error) => return Err(error).cannot_at("list", &dir),
            }
        }
        paths.sort_unstable();
        Ok(paths)
    }
}

fn is_shared_with_agents(path: &str) -> bool {
    SHARED_WITH_AGENTS.iter().any(|folder| path.starts_with(folder))
}
