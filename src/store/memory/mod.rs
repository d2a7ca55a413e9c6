//! A project's memory: one TOML file for each record, in a folder for each sort of them.

mod batch;
mod index;
mod layout;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::batch::Batch;
pub use self::index::Survey;
use super::{Project, file};
use crate::model::memory::relevance::Term;
use crate::model::memory::{Record, id};
use crate::model::{Failure, IoContext, Result};

pub const FOLDERS: [&str; 4] = ["tasks", "decisions", "comments", "reports"];
const SUFFIX: &str = ".toml";
const MAX_BYTES: usize = 4 << 20;

/// The records of one sort.
pub struct Shelf<'a, R> {
    project: &'a Project,
    /// Below `.pm/`.
    folder: PathBuf,
    is_glanced_at: bool,
    sort: PhantomData<R>,
}

impl Project {
    pub fn shelf<R: Record>(&self) -> Shelf<'_, R> {
        Shelf { project: self, folder: format!("{}s", R::NOUN).into(), is_glanced_at: false, sort: PhantomData }
    }
}

impl<R: Record> Shelf<'_, R> {
    /// Its survey does not look at each file, and so misses an edit in place until another survey has seen that.
    pub fn at_a_glance(self) -> Self {
        Self { is_glanced_at: true, ..self }
    }

    /// Where those go that have had their time.
    pub fn archive(&self) -> Self {
        Self { folder: Path::new("archive").join(&self.folder), ..*self }
    }

    pub fn new_id(&self) -> String {
        let mut drawn = std::iter::repeat_with(|| id::of(uuid::Uuid::new_v4()));
        drawn.find(|id| !self.has(id)).unwrap_or_default()
    }

    pub fn has(&self, id: &str) -> bool {
        is_file_name(id) && self.path(id).is_file()
    }

    pub fn find(&self, id: &str) -> Result<Option<R>> {
        let path = self.path(id);
        let Some(found) = path.metadata().ok().filter(|found| is_file_name(id) && found.is_file()) else {
            return Ok(None);
        };
        check_size(found.len() as usize, &path)?;
        let Some(mut record) = file::read_toml::<R>(&path)? else { return Ok(None) };
        let (own_id, created) = record.origin();
        id.clone_into(own_id);
        if created.at == Timestamp::default() {
            created.at = found.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
        }
        Ok(Some(record))
    }

    /// For a folder that holds few. One file that cannot be read does not hide the others.
    pub fn all(&self) -> Result<Vec<Result<R>>> {
        Ok(file::names(&self.dir(), SUFFIX)?.iter().filter_map(|id| self.find(id).transpose()).collect())
    }

    /// The keys in a record's file that mean nothing to pm.
    pub fn unknown_keys(&self, id: &str) -> Vec<String> {
        let (text, mut keys) = (file::read_edited(&self.path(id)).ok().flatten().unwrap_or_default(), Vec::new());
        if let Ok(document) = toml::Deserializer::parse(&text) {
            let _: Result<R, _> = serde_ignored::deserialize(document, |key| keys.push(key.to_string()));
        }
        keys.retain(|key| key != "id");
        keys
    }

    pub fn get(&self, id: &str) -> Result<R> {
        self.find(id)?.ok_or_else(|| id::missing(R::NOUN, id))
    }

    /// For a new record, which needs no lock.
    pub fn create(&self, record: &R) -> Result<()> {
        file::write(&self.path(record.id()), &self.text_of(record)?)
    }

    /// Every record's card as its file is now, and which of them have each of `terms`.
    pub fn survey(&self, terms: &[Term]) -> Result<Survey<R::Card>> {
        let name = self.folder.to_string_lossy().replace('/', "-");
        index::survey(self, &self.project.cache_dir().join(format!("{name}.index")), terms)
    }

    /// Below `.pm/`.
    pub fn place(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}{SUFFIX}"))
    }

    pub fn path(&self, id: &str) -> PathBuf {
        self.project.state().join(self.place(id))
    }

    pub fn dir(&self) -> PathBuf {
        self.project.state().join(&self.folder)
    }

    fn text_of(&self, record: &R) -> Result<String> {
        let path = self.path(record.id());
        let text = layout::text_of(record, file::read_edited(&path)?.as_deref()).cannot_at("write", &path)?;
        check_size(text.len(), &path).map(|()| text)
    }
}

fn is_file_name(id: &str) -> bool {
    !id.is_empty() && !id.starts_with('.') && !id.contains('/')
}

fn check_size(bytes: usize, path: &Path) -> Result<()> {
    if bytes > MAX_BYTES {
        let cause = format!("{} is over the limit of 4 MiB", path.display());
        return Err(Failure::invalid(cause, "keep long text in a file of its own, and name that"));
    }
    Ok(())
}
