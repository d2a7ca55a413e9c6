//! Changes to several records that happen together or not at all.
//!
//! The new files are first written aside. Then one file lists the renames that put them in place, and
//! from then on whoever takes the lock next finishes those.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Shelf;
use crate::model::memory::Record;
use crate::model::{IoContext, Result};
use crate::store::project::Guarded;
use crate::store::{Project, file};
use crate::sys::lock::Lock;

const STAGE: &str = "local/batch";
const MOVES: &str = "local/batch/moves.json";
/// The disk flushes the files of several threads in one go.
const WRITERS: usize = 16;

/// The right to change records, with the changes so far. Paths are below `.pm/`.
pub struct Batch<'a> {
    project: &'a Project,
    writes: Vec<(PathBuf, String)>,
    moves: Vec<(PathBuf, PathBuf)>,
    _lock: Lock,
}

impl Project {
    pub fn batch(&self) -> Result<Batch<'_>> {
        let batch = Batch { project: self, writes: Vec::new(), moves: Vec::new(), _lock: self.lock(Guarded::Memory)? };
        batch.finish().map(|()| batch)
    }

    /// Waits for a batch that is half in place, or finishes it.
    pub fn settle_batch(&self) -> Result<()> {
        if self.state().join(MOVES).exists() { self.batch().map(drop) } else { Ok(()) }
    }
}

impl Batch<'_> {
    pub fn put<R: Record>(&mut self, shelf: &Shelf<R>, record: &R) -> Result<()> {
        self.put_at(shelf.place(record.id()), shelf, record)
    }

    /// Elsewhere, laid out as its file on `shelf` is.
    pub fn put_at<R: Record>(&mut self, place: PathBuf, shelf: &Shelf<R>, record: &R) -> Result<()> {
        shelf.text_of(record).map(|text| self.writes.push((place, text)))
    }

    pub fn relocate(&mut self, from: PathBuf, to: PathBuf) {
        self.moves.push((from, to));
    }

    /// For a record that the batch puts elsewhere.
    pub fn discard(&mut self, place: PathBuf) {
        self.moves.push((place, Path::new(STAGE).join("discarded")));
    }

    pub fn commit(&mut self) -> Result<()> {
        let (state, writes, mut moves) =
            (self.project.state(), std::mem::take(&mut self.writes), std::mem::take(&mut self.moves));
        match (&writes[..], moves.is_empty()) {
            ([], true) => return Ok(()),
            ([(place, text)], true) => return file::rewrite(&state.join(place), text),
            _ => file::remove_tree(&state.join(STAGE))?,
        }
        let staged: Vec<_> =
            writes.iter().enumerate().map(|(n, (_, text))| (Path::new(STAGE).join(n.to_string()), text)).collect();
        let write = |some: &[(PathBuf, &String)]| {
            some.iter().try_for_each(|(place, text)| file::write_unlisted(&state.join(place), text))
        };
        file::create_dir(&state.join(STAGE)).cannot_at("create", &state.join(STAGE))?;
        crate::sys::in_parallel(staged.chunks(staged.len().div_ceil(WRITERS).max(1)), write)
            .into_iter()
            .collect::<Result<()>>()?;
        moves.extend(staged.into_iter().zip(&writes).map(|((from, _), (to, _))| (from, to.clone())));
        file::write_json(&state.join(MOVES), &moves)?;
        self.finish()
    }

    fn finish(&self) -> Result<()> {
        let state = self.project.state();
        let Some(moves) = file::read_json::<Vec<(PathBuf, PathBuf)>>(&state.join(MOVES))? else { return Ok(()) };
        moves.iter().try_for_each(|(from, to)| file::relocate(&state.join(from), &state.join(to)))?;
        let dirs: BTreeSet<_> = moves.iter().filter_map(|(_, to)| to.parent()).map(|dir| state.join(dir)).collect();
        dirs.iter().try_for_each(|dir| file::unless_missing(file::sync_dir(dir)).map(drop).cannot_at("write", dir))?;
        file::remove(&state.join(MOVES))
    }
}
