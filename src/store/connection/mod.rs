//! Adding to a harness's own config, and taking out again exactly what was added.
//!
//! The record is written before any file that it names, so what is cut short can still be taken out.

mod json;
mod toml;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Dirs, Project, file};
use crate::model::connection::{Addition, Connection, Part, Touched};
use crate::model::scope::MAIN;
use crate::model::{Failure, IoContext, Result, text};

pub struct Connections {
    dir: PathBuf,
    bases: [PathBuf; 2],
}

impl Dirs {
    /// A project's, or with none the global ones.
    pub fn connections(&self, project: Option<&Project>) -> Connections {
        let (dir, bases) = match project {
            Some(project) => (project.local(), [project.worktree(MAIN), project.root.clone()]),
            None => (self.state.clone(), [self.state.clone(), self.home.clone()]),
        };
        Connections { dir: dir.join("connections"), bases }
    }
}

impl Connections {
    pub fn harnesses(&self) -> Result<Vec<String>> {
        file::names(&self.dir, ".json")
    }

    pub fn find(&self, harness: &str) -> Result<Option<Connection>> {
        Ok(file::read_json::<Connection>(&self.record(harness))?.map(|connection| connection.moved_to(&self.bases)))
    }

    /// For the files that a harness's config only points to.
    pub fn own_dir(&self, harness: &str) -> PathBuf {
        self.dir.join(harness)
    }

    /// Changes nothing unless every file can take its additions.
    pub fn make(&self, harness: &str, additions: &[Addition]) -> Result<Connection> {
        let (mut connection, mut texts) =
            (Connection { bases: self.bases.clone(), ..Connection::default() }, Vec::new());
        let backups = self.backups(harness);
        for (path, parts) in by_file(additions) {
            let before = file::read(path)?;
            let (after, added) = with(path, before.as_deref(), &parts)?;
            if added.is_empty() {
                continue;
            }
            let name = format!("{}-{}", connection.files.len(), path.file_name().unwrap_or_default().display());
            let backup = before.as_ref().map(|_| backups.join(name));
            connection.dirs.extend(path.ancestors().skip(1).take_while(|dir| !file::is_occupied(dir)).map(Into::into));
            connection.files.push(Touched { file: path.into(), parts: added, backup, written: text::digest(&after) });
            texts.push((before, after));
        }
        connection.dirs.sort_by(|one, other| other.cmp(one));
        connection.dirs.dedup();
        for (backup, before) in connection
            .files
            .iter()
            .zip(&texts)
            .filter_map(|(touched, (before, _))| touched.backup.as_ref().zip(before.as_ref()))
        {
            back_up(backup, before)?;
        }
        file::write_json(&self.record(harness), &connection)?;
        for (Touched { file: path, .. }, (before, after)) in connection.files.iter().zip(texts) {
            file::rewrite(path, &after)?;
            if before.is_none() {
                // The harness may come to keep keys in it.
                std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).cannot_at("protect", path)?;
            }
        }
        Ok(connection)
    }

    /// Returns the files of pm's own that were left because the person has changed them.
    pub fn undo(&self, harness: &str, connection: &Connection) -> Result<Vec<PathBuf>> {
        let (mut outcomes, mut left) = (Vec::new(), Vec::new());
        for touched in &connection.files {
            let Some(now) = file::read(&touched.file)? else { continue };
            let before = touched.backup.as_deref().map(file::read).transpose()?.flatten();
            let is_as_written = text::digest(&now) == touched.written && before.is_some() == touched.backup.is_some();
            match &touched.parts[..] {
                _ if is_as_written => outcomes.push((&touched.file, before)),
                [Part::Whole(_)] => left.push(touched.file.clone()),
                parts => {
                    let name = format!("{}-{}", outcomes.len(), touched.file.file_name().unwrap_or_default().display());
                    back_up(&self.backups(harness).join(name), &now)?;
                    let rest = without(&touched.file, &now, parts, before.as_deref())?;
                    let is_empty =
                        touched.backup.is_none() && rest.chars().all(|c| c.is_whitespace() || "{}".contains(c));
                    outcomes.push((&touched.file, (!is_empty).then_some(rest)));
                }
            }
        }
        for (path, text) in outcomes {
            // A link that led nowhere stays, and leads nowhere again.
            text.map_or_else(
                || file::remove(&path.canonicalize().unwrap_or(path.clone())),
                |text| file::rewrite(path, &text),
            )?;
        }
        connection.dirs.iter().for_each(|dir| drop(std::fs::remove_dir(dir)));
        file::remove(&self.record(harness)).map(|()| left)
    }

    fn record(&self, harness: &str) -> PathBuf {
        self.dir.join(format!("{harness}.json"))
    }

    fn backups(&self, harness: &str) -> PathBuf {
        self.dir.join(format!("backups/{harness}-{}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f")))
    }
}

/// Only the person may read it, since a config may hold keys.
fn back_up(path: &Path, text: &str) -> Result<()> {
    let dir = path.parent().unwrap_or(path);
    file::create_dir(dir)
        .and_then(|()| std::fs::set_permissions(dir, PermissionsExt::from_mode(0o700)))
        .cannot_at("create", dir)?;
    file::write(path, text)
}

/// The files that lack some of their additions.
pub fn lacking(additions: &[Addition]) -> Vec<PathBuf> {
    let is_whole = |path: &Path, parts: &[&Part]| {
        file::read(path).and_then(|text| with(path, text.as_deref(), parts)).is_ok_and(|(_, added)| added.is_empty())
    };
    by_file(additions).into_iter().filter(|(path, parts)| !is_whole(path, parts)).map(|(path, _)| path.into()).collect()
}

/// The items of a list in a JSON file. There are none if it cannot be read.
pub fn items(path: &Path, keys: &[&str]) -> Vec<serde_json::Value> {
    file::read_edited(path).ok().flatten().and_then(|text| json::items(&text, keys)).unwrap_or_default()
}

fn by_file(additions: &[Addition]) -> BTreeMap<&Path, Vec<&Part>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    additions.iter().for_each(|addition| files.entry(addition.file.as_path()).or_default().push(&addition.part));
    files
}

/// A file's text with `parts` in it, and those of them that it did not have.
fn with(path: &Path, before: Option<&str>, parts: &[&Part]) -> Result<(String, Vec<Part>)> {
    let (mut text, mut added) = (before.unwrap_or_default().to_owned(), Vec::new());
    for &part in parts {
        let changed = match part {
            // Its own files are the person's to edit.
            Part::Whole(own) => before.is_none().then(|| own.clone()),
            Part::Line(line) => text
                .lines()
                .all(|other| other != line)
                .then(|| format!("{text}{}{line}\n", if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })),
            _ => edit(path, &text, |text| if is_toml(path) { toml::add(text, part) } else { json::add(text, part) })?,
        };
        if let Some(changed) = changed {
            text = changed;
            added.push(part.clone());
        }
    }
    Ok((text, added))
}

fn without(path: &Path, now: &str, parts: &[Part], before: Option<&str>) -> Result<String> {
    let before = before.unwrap_or_default().trim_start_matches('\u{feff}');
    parts.iter().try_fold(now.to_owned(), |text, part| match part {
        Part::Line(line) => Ok(text.split_inclusive('\n').filter(|other| other.trim_end() != line).collect()),
        _ => {
            let remove = |text: &str| {
                if is_toml(path) { toml::remove(text, part) } else { json::remove(text, part, before) }.map(Some)
            };
            edit(path, &text, remove).map(Option::unwrap_or_default)
        }
    })
}

/// Keeps a byte-order mark and the ends of lines as they are.
fn edit(
    path: &Path,
    text: &str,
    change: impl FnOnce(&str) -> Result<Option<String>, String>,
) -> Result<Option<String>> {
    let body = text.trim_start_matches('\u{feff}');
    let changed = change(&body.replace("\r\n", "\n")).map_err(|why| {
        Failure::conflict(format!("{}: {why}", path.display()), "nothing was changed; correct that, then retry")
    })?;
    let ends = if body.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(changed.map(|changed| text[..text.len() - body.len()].to_owned() + &changed.replace('\n', ends)))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn in_the_way(keys: &[String]) -> String {
    format!("`{}` is there already, and is not what pm needs", keys.join("."))
}
