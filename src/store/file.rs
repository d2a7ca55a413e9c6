//! Reading and writing whole files, so that a crash leaves the old content or the new.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use walkdir::os::unix::MetadataExt;

use crate::model::{Failure, IoContext, Result, text};
use crate::sys::fault;

/// The file's text, or none if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let decode = |bytes| {
        String::from_utf8(bytes).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count();
            unreadable(path, line + 1, "this is not UTF-8").hint("save it as UTF-8 text, then retry")
        })
    };
    unless_missing(fs::read(path)).cannot_at("read", path)?.map(decode).transpose()
}

/// Like [`read`], for a file that people edit: a byte-order mark and CRLF make no difference.
pub fn read_edited(path: &Path) -> Result<Option<String>> {
    Ok(read(path)?.map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_edited(path)?.map(|text| parse_toml(&text, path)).transpose()
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = text::head(text, error.span().map_or(0, |span| span.start)).matches('\n').count();
        let source = text::summary(text.lines().nth(line).unwrap_or_default());
        unreadable(path, line + 1, &format!("{} (in `{source}`)", error.message().trim_end()))
    })
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse = |text: String| serde_json::from_str(&text).map_err(|e| unreadable(path, e.line(), &e.to_string()));
    read_edited(path)?.map(parse).transpose()
}

/// JSON is YAML too. Only `true` and `false` are truth values, so that a title can be `no`.
pub fn parse_yaml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        unreadable(path, error.location().map_or(1, |place| place.line() as usize), &error.to_string())
    })
}

/// Like [`read_edited`], for a file that the person has named.
pub fn read_named(path: &Path, max_mib: u64) -> Result<String> {
    check_named(path, max_mib)?;
    Ok(read_edited(path)?.unwrap_or_default())
}

pub fn check_named(path: &Path, max_mib: u64) -> Result<()> {
    let found = path.metadata().cannot_at("read", path)?;
    if !found.is_file() || found.len() > max_mib << 20 {
        let cause = format!("{} is not a file of at most {max_mib} MiB", path.display());
        return Err(Failure::invalid(cause, "check the path, or split the file"));
    }
    Ok(())
}

pub fn unreadable(path: &Path, line: usize, fault: &str) -> Failure {
    Failure::invalid(format!("{}:{line}: {fault}", path.display()), "correct that line; pm never replaces it for you")
}

pub fn write(path: &Path, content: &str) -> Result<()> {
    write_unlisted(path, content)?;
    sync_dir(path.parent().unwrap_or(path)).cannot_at("write", path)
}

/// For a file that is made anew at each use, and so need not survive a crash.
pub fn write_derived(path: &Path, content: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, content)).cannot_at("write", path)
}

/// Like [`write`], for one of many files whose directory the caller flushes.
pub fn write_unlisted(path: &Path, content: &str) -> Result<()> {
    stage(path.parent().unwrap_or(path), content)
        .and_then(|file| Ok(file.persist(path)?))
        .map(drop)
        .cannot_at("write", path)
}

/// Like [`write`], for a file that people edit: a link to it stays a link, and its mode stays too.
pub fn rewrite(path: &Path, content: &str) -> Result<()> {
    let dangling = || Some(path.with_file_name(path.read_link().ok()?));
    let real = path.canonicalize().ok().or_else(dangling).unwrap_or_else(|| path.into());
    let dir = real.parent().unwrap_or(&real);
    let replace = || {
        let staged = stage(dir, content)?;
        unless_missing(real.metadata())?.map_or(Ok(()), |old| staged.as_file().set_permissions(old.permissions()))?;
        staged.persist(&real)?;
        sync_dir(dir)
    };
    replace().cannot_at("write", path)
}

pub fn write_toml(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &toml::to_string(value).map_err(io::Error::other).cannot_at("write", path)?)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &(serde_json::to_string(value).cannot_at("write", path)? + "\n"))
}

/// Adds one line of JSON in a single write, so that lines from several processes never mix.
pub fn append_json(path: &Path, value: &impl Serialize) -> Result<File> {
    let append = || {
        fault::write()?;
        create_dir(path.parent().unwrap_or(path))?;
        let mut file = File::options().append(true).create(true).open(path)?;
        file.write_all((serde_json::to_string(value)? + "\n").as_bytes()).map(|()| file)
    };
    append().cannot_at("append to", path)
}

/// Like [`write_json`], for a file that only its owner may ever read.
pub fn write_secret(path: &Path, value: &impl Serialize) -> Result<()> {
    let dir = path.parent().unwrap_or(path);
    let replace = || {
        stage_with_mode(dir, &serde_json::to_string_pretty(value)?, 0o600)?.persist(path)?;
        sync_dir(dir)
    };
    replace().cannot_at("write", path)
}

/// A hidden file in `dir` whose content is on the disk, ready to be given its name.
pub fn stage(dir: &Path, content: &str) -> io::Result<NamedTempFile> {
    stage_with_mode(dir, content, 0o666)
}

fn stage_with_mode(dir: &Path, content: &str, mode: u32) -> io::Result<NamedTempFile> {
    fault::write()?;
    create_dir(dir)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(dir)?;
    file.write_all(content.as_bytes())?;
    file.as_file().sync_data()?;
    Ok(file)
}

pub fn sync_dir(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}

/// Creates `dir` and its parents so that they survive a power cut.
pub fn create_dir(dir: &Path) -> io::Result<()> {
    let missing = dir.ancestors().take_while(|ancestor| !ancestor.is_dir()).count();
    if missing > 0 {
        fs::create_dir_all(dir)?;
    }
    dir.ancestors().skip(1).take(missing).try_for_each(sync_dir)
}

pub fn remove(path: &Path) -> Result<()> {
    fault::step();
    unless_missing(fs::remove_file(path)).map(drop).cannot_at("remove", path)
}

/// Moves a file or directory, if it exists.
pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    if !is_occupied(from) {
        return Ok(());
    }
    let parent = to.parent().unwrap_or(to);
    let rename = || {
        fault::write()?;
        create_dir(parent)?;
        fs::rename(from, to)
    };
    rename().cannot_at("move", from)
}

pub fn remove_tree(dir: &Path) -> Result<()> {
    fault::step();
    unless_missing(fs::remove_dir_all(dir)).map(drop).cannot_at("remove", dir)
}

/// Like [`remove_tree`], also with directories that are read-only, as in Go's module cache.
pub fn erase_tree(dir: &Path) -> Result<()> {
    let inside = walkdir::WalkDir::new(dir).into_iter().flatten().filter(|entry| entry.file_type().is_dir());
    // One that stays closed is named by the removal.
    inside.for_each(|entry| drop(fs::set_permissions(entry.path(), Permissions::from_mode(0o700))));
    remove_tree(dir)
}

/// The space that all below `dir` takes on the disk.
pub fn disk_usage(dir: &Path) -> u64 {
    walkdir::WalkDir::new(dir)
        .into_iter()
        .flatten()
        .flat_map(|entry| entry.metadata())
        .map(|found| found.blocks() * 512)
        .sum()
}

/// The sorted names in `dir` that end in `suffix`, without it. Hidden ones are left out.
pub fn names(dir: &Path, suffix: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in unless_missing(fs::read_dir(dir)).cannot_at("list", dir)?.into_iter().flatten() {
        let name = entry.cannot_at("list", dir)?.file_name();
        names
            .extend(name.to_str().filter(|n| !n.starts_with('.')).and_then(|n| n.strip_suffix(suffix)).map(Into::into));
    }
    names.sort();
    Ok(names)
}

/// Whether anything, even a broken link, is at `path`.
pub fn is_occupied(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
