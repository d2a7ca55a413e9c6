//! The cards and the words of a folder's records, kept in SQLite so that a list parses no file that has
//! not changed. Every use first looks at each file, so an edit by hand counts at once.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nix::fcntl::AtFlags;
use nix::sys::stat::{FileStat, fstatat, stat};
use rusqlite::{Connection, OpenFlags, params};

use super::{SUFFIX, Shelf};
use crate::model::memory::Record;
use crate::model::memory::id::Named;
use crate::model::memory::relevance::{self, Fit, Hits, Term};
use crate::model::{Failure, IoContext, Result};
use crate::store::file;
use crate::sys::lock::Lock;
use crate::sys::{in_shares, on_each_core};

/// To be raised with each change to a card's fields, or to how words are made.
const VERSION: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE files (row INTEGER PRIMARY KEY, name TEXT, mark INTEGER, card BLOB);
    CREATE VIRTUAL TABLE words USING fts5(
        headline, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2');";
const MAPPED: &str = "PRAGMA mmap_size = 268435456";
/// Where the index keeps the mark of its directory.
const LISTING: &str = "application_id";
/// How many files take longer to look at than a thread takes to start.
const WORTH_A_THREAD: usize = 200;

pub struct Survey<C> {
    pub cards: Vec<C>,
    /// For each term, by place among the cards.
    pub hits: Vec<Hits>,
    /// The ids of the files that cannot be read, each with the reason.
    pub faults: Vec<(String, Failure)>,
}

/// Differs after any write to a file. None while another write could still get the same time.
type Mark = Option<i64>;

pub fn survey<R: Record>(shelf: &Shelf<R>, index: &Path, terms: &[Term]) -> Result<Survey<R::Card>> {
    let listing = stat(&shelf.dir()).ok().and_then(|found| mark(&found, SystemTime::now())).map(|mark| mark as i32);
    if let Some(survey) = listing.and_then(|listing| unchanged(shelf, index, listing, terms)) {
        return Ok(survey);
    }
    let files = marks(&shelf.dir())?;
    if files.is_empty() {
        return Ok(Survey { cards: Vec::new(), hits: Vec::new(), faults: Vec::new() });
    }
    let consult = |opened: rusqlite::Result<Connection>| consult(opened?, shelf, (&files, listing), terms);
    let on_disk = || {
        let _lock = Lock::acquire(&index.with_added_extension("lock"), 0).ok()?;
        consult(Connection::open(index)).ok().or_else(|| {
            [index.into(), index.with_extension("index-journal")].iter().for_each(|path| drop(fs::remove_file(path)));
            consult(Connection::open(index)).ok()
        })
    };
    // It is derived, so a damaged one is made anew, and a full or read-only disk only costs time.
    on_disk().map_or_else(
        || consult(Connection::open_in_memory()).map_err(std::io::Error::other).cannot_at("build", index),
        Ok,
    )
}

/// The index as it is, if it holds. Its directory's mark tells that no file has come, gone or been replaced.
fn unchanged<R: Record>(shelf: &Shelf<R>, index: &Path, listing: i32, terms: &[Term]) -> Option<Survey<R::Card>> {
    let mut db =
        Connection::open_with_flags(index, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX).ok()?;
    db.execute_batch(MAPPED).ok()?;
    let (db, dir) = (db.transaction().ok()?, File::open(shelf.dir()).ok()?);
    (pragma(&db, "user_version").ok()? == VERSION && pragma(&db, LISTING).ok()? == i64::from(listing)).then_some(())?;
    let count = db.query_row("SELECT count(*) FROM files", [], |row| row.get::<_, u32>(0)).ok()? as usize;
    let (mut rows, mut marks, mut cards) = (Vec::new(), Vec::<Mark>::new(), Vec::<R::Card>::with_capacity(count));
    let mut select = db.prepare("SELECT row, mark, card FROM files").ok()?;
    let mut kept = select.query([]).ok()?;
    while let Some(row) = kept.next().ok()? {
        rows.push(row.get(0).ok()?);
        marks.push(row.get(1).ok()?);
        cards.push(postcard::from_bytes(row.get_ref(2).ok()?.as_blob().ok()?).ok()?);
    }
    let are_as_marked = || {
        let now = marks_of(&dir, &Vec::from_iter(cards.iter().map(Named::id)));
        std::iter::zip(now, marks).all(|(now, kept)| kept.is_some() && now == Some(kept))
    };
    (shelf.is_glanced_at || are_as_marked()).then_some(())?;
    let hits = terms.iter().map(|term| hits(&db, term, &rows).ok()).collect::<Option<_>>()?;
    Some(Survey { cards, hits, faults: Vec::new() })
}

fn pragma(db: &Connection, name: &str) -> rusqlite::Result<i64> {
    db.pragma_query_value(None, name, |row| row.get(0))
}

fn marks(dir: &Path) -> Result<HashMap<String, Mark>> {
    let Some(opened) = file::unless_missing(File::open(dir)).cannot_at("list", dir)? else { return Ok(HashMap::new()) };
    let names = file::names(dir, SUFFIX)?;
    let marks = marks_of(&opened, &Vec::from_iter(names.iter().map(String::as_str)));
    Ok(std::iter::zip(names, marks).filter_map(|(name, mark)| Some((name, mark?))).collect())
}

/// For each name, none if there is no such record.
fn marks_of(dir: &File, names: &[&str]) -> Vec<Option<Mark>> {
    let now = SystemTime::now();
    let look = |name: &&str| Some(mark(&fstatat(dir, [name, SUFFIX].concat().as_str(), AtFlags::empty()).ok()?, now));
    in_shares(names, WORTH_A_THREAD, look)
}

/// Unlike the time of modification, that of the last change cannot be set back by a tool that copies files.
fn mark(found: &FileStat, now: SystemTime) -> Mark {
    let changed = Duration::new(found.st_ctime.try_into().ok()?, found.st_ctime_nsec.try_into().ok()?);
    let tick = if changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    let mixed = changed.as_nanos() as u64 ^ found.st_ino.rotate_left(24) ^ found.st_size.unsigned_abs().rotate_left(48);
    (UNIX_EPOCH + changed + tick < now).then_some(mixed.cast_signed())
}

fn consult<R: Record>(
    mut db: Connection,
    shelf: &Shelf<R>,
    (files, listing): (&HashMap<String, Mark>, Option<i32>),
    terms: &[Term],
) -> rusqlite::Result<Survey<R::Card>> {
    db.execute_batch("PRAGMA synchronous = OFF").and_then(|()| db.execute_batch(MAPPED))?;
    let db = db.transaction()?;
    if pragma(&db, "user_version")? != VERSION {
        // This fails on an index of another version, which is then made anew.
        db.execute_batch(&format!("{SCHEMA} PRAGMA user_version = {VERSION}"))?;
    }
    let (mut rows, mut cards, mut outdated) = (Vec::new(), Vec::with_capacity(files.len()), Vec::new());
    let mut select = db.prepare("SELECT row, name, mark, card FROM files")?;
    let mut kept = select.query([])?;
    while let Some(row) = kept.next()? {
        let (mark, bytes): (Mark, _) = (row.get(2)?, row.get_ref(3)?.as_blob()?);
        let is_current = mark.is_some() && files.get(row.get_ref(1)?.as_str()?) == Some(&mark);
        match is_current.then(|| postcard::from_bytes::<R::Card>(bytes).ok()).flatten() {
            Some(card) => {
                rows.push(row.get::<_, i64>(0)?);
                cards.push(card);
            }
            None => outdated.push(row.get::<_, i64>(0)?),
        }
    }
    drop(kept);
    drop(select);
    for row in outdated {
        db.execute("DELETE FROM files WHERE row = ?", [row])
            .and(db.execute("DELETE FROM words WHERE rowid = ?", [row]))?;
    }
    let mut faults = Vec::new();
    for (name, read) in read_missing(shelf, files, &cards) {
        match read {
            Ok(Some(record)) => {
                rows.push(insert(&db, &record, files[name])?);
                cards.push(record.card());
            }
            Ok(None) => {}
            Err(fault) => faults.push((name.clone(), fault)),
        }
    }
    let listing = listing.filter(|_| faults.is_empty()).unwrap_or_default();
    if pragma(&db, LISTING)? != i64::from(listing) {
        db.pragma_update(None, LISTING, listing)?;
    }
    let hits = terms.iter().map(|term| hits(&db, term, &rows)).collect::<rusqlite::Result<_>>()?;
    db.commit().map(|()| Survey { cards, hits, faults })
}

fn read_missing<'a, R: Record>(
    shelf: &Shelf<R>,
    files: &'a HashMap<String, Mark>,
    known: &[R::Card],
) -> Vec<(&'a String, Result<Option<R>>)> {
    if known.len() == files.len() {
        return Vec::new();
    }
    let known: std::collections::HashSet<_> = known.iter().map(Named::id).collect();
    let mut names: Vec<_> = files.keys().filter(|name| !known.contains(name.as_str())).collect();
    names.sort();
    on_each_core(&names, |&name| (name, shelf.find(name)))
}

/// Returns its row, which is higher than any other.
fn insert<R: Record>(db: &Connection, record: &R, mark: Mark) -> rusqlite::Result<i64> {
    let card = postcard::to_vec(&record.card()).unwrap_or_default();
    let row = db.prepare_cached("INSERT INTO files (name, mark, card) VALUES (?, ?, ?)")?.insert(params![
        record.id(),
        mark,
        card
    ])?;
    if let Some([headline, body]) = record.words().map(|texts| texts.map(|text| relevance::spaced(&text))) {
        db.prepare_cached("INSERT INTO words (rowid, headline, body) VALUES (?, ?, ?)")?
            .execute(params![row, headline, body])?;
    }
    Ok(row)
}

/// `rows` has the row of each card, in rising order.
fn hits(db: &Connection, Term { text, may_be_prefix }: &Term, rows: &[i64]) -> rusqlite::Result<Hits> {
    let mut select = db.prepare_cached("SELECT rowid FROM words WHERE words MATCH ?")?;
    let queries = [
        (Fit::Prefix, may_be_prefix.then(|| format!("\"{text}\" *"))),
        (Fit::Body, Some(format!("\"{text}\""))),
        (Fit::Headline, Some(format!("headline : \"{text}\""))),
    ];
    let mut fits = vec![None; rows.len()];
    for (fit, query) in queries.into_iter().filter_map(|(fit, query)| Some((fit, query?))) {
        if fit == Fit::Headline && fits.iter().all(Option::is_none) {
            break;
        }
        for row in select.query_map([query], |row| row.get(0))? {
            if let Ok(place) = rows.binary_search(&row?) {
                fits[place] = Some(fit);
            }
        }
    }
    Ok(fits.into_iter().enumerate().filter_map(|(place, fit)| Some((place, fit?))).collect())
}
