//! The two `config.toml` files. An edit keeps everything else in them as it was.

use std::path::{Path, PathBuf};

use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::{Dirs, Project, file};
use crate::model::config::{Config, File};
use crate::model::setting;
use crate::model::workflow::Tier;
use crate::model::{Failure, IoContext, Result, text};
use crate::sys::lock::Lock;

/// A project's own file, or with none the global one.
pub fn path(dirs: &Dirs, project: Option<&Project>) -> PathBuf {
    project.map_or_else(|| dirs.config.clone(), Project::state).join("config.toml")
}

pub fn load(dirs: &Dirs, project: Option<&Project>) -> Result<Config> {
    let read = |project: Option<&Project>| {
        let path = path(dirs, project);
        parse(&file::read_edited(&path)?.unwrap_or_default(), &path, project.is_some())
    };
    Ok(Config {
        project: project.map_or_else(|| Ok(File::default()), |project| read(Some(project)))?,
        global: read(None)?,
    })
}

/// Every value that a file holds, by its dotted key.
pub fn values(path: &Path) -> Result<Vec<(String, toml::Value)>> {
    fn flatten((key, value): (String, toml::Value)) -> Vec<(String, toml::Value)> {
        let toml::Value::Table(table) = value else { return vec![(key, value)] };
        table.into_iter().flat_map(|(inner, value)| flatten((format!("{key}.{inner}"), value))).collect()
    }
    Ok(file::read_toml::<toml::Table>(path)?.unwrap_or_default().into_iter().flat_map(flatten).collect())
}

/// `file:line: key`, to start an error about a value that parsed but is of no use.
pub fn locate(dirs: &Dirs, project: Option<&Project>, tier: Tier, key: &[&str]) -> String {
    let path = path(dirs, project.filter(|_| tier == Tier::Project));
    let line = file::read_edited(&path).ok().flatten().and_then(|text| line_of(&text, key));
    format!("{}:{}: {}", path.display(), line.unwrap_or(1), key.join("."))
}

/// Sets a key, or with no value removes it. A change that would make the file wrong is not written.
pub fn edit(dirs: &Dirs, project: Option<&Project>, key: &[String], value: Option<&toml::Value>) -> Result<()> {
    let (path, _lock) = (path(dirs, project), lock(dirs)?);
    let before = file::read_edited(&path)?.unwrap_or_default();
    file::parse_toml::<toml::Table>(&before, &path)?;
    let wrong = |fault: String| {
        Failure::invalid(format!("cannot set {}: {fault}", key.join(".")), "nothing was written; correct it and retry")
    };
    let mut document: DocumentMut = before.parse().map_err(|error| wrong(format!("{error}")))?;
    // In a file of comments alone they would count as its end, and a new key would go above them.
    let heading = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    let Some((last, tables)) = key.split_last() else { return Ok(()) };
    let table = descend(document.as_table_mut(), tables)
        .ok_or_else(|| wrong(format!("a value in {} is in its way", path.display())))?;
    match value
        .map(|value| value.to_string().parse::<toml_edit::Value>())
        .transpose()
        .map_err(|error| wrong(error.to_string()))?
    {
        None => drop(table.remove(last)),
        Some(mut new) => match table.get_mut(last).and_then(Item::as_value_mut) {
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => drop(table.insert(last, new.into())),
        },
    }
    let after = keep_comments(
        &before,
        heading.lines().map(|line| format!("{line}\n")).collect::<String>() + &document.to_string(),
    );
    // A file that was wrong already can be mended one key at a time.
    if let (Ok(_), Err(fault)) = (parse(&before, &path, project.is_some()), parse(&after, &path, project.is_some())) {
        // The line that it names was never written.
        let unplaced = fault.cause.strip_prefix(&*path.to_string_lossy()).and_then(|rest| rest.split_once(": "));
        return Err(wrong(unplaced.map_or(&*fault.cause, |(_, cause)| cause).into()));
    }
    let uses_crlf = file::read(&path)?.is_some_and(|saved| saved.contains("\r\n"));
    file::rewrite(&path, &if uses_crlf { after.replace('\n', "\r\n") } else { after })
}

/// One for all config files.
pub(super) fn lock(dirs: &Dirs) -> Result<Lock> {
    let path = dirs.state.join("config.lock");
    Lock::acquire(&path, 0).cannot_at("lock", &path)
}

pub(super) fn descend<'a>(table: &'a mut dyn TableLike, path: &[String]) -> Option<&'a mut dyn TableLike> {
    let Some((first, rest)) = path.split_first() else { return Some(table) };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    if table.get(first).is_none() {
        table.insert(first, implicit.into());
    }
    descend(table.get_mut(first)?.as_table_like_mut()?, rest)
}

/// Removing a key takes the comment lines above it along, though they may be about the whole table.
fn keep_comments(before: &str, after: String) -> String {
    let same_start = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
    let removed = before.lines().count().saturating_sub(after.lines().count());
    let comments = before.lines().skip(same_start).take(removed).filter(|line| line.trim_start().starts_with('#'));
    let lines = after.lines().take(same_start).chain(comments).chain(after.lines().skip(same_start));
    lines.map(|line| format!("{line}\n")).collect()
}

fn parse(text: &str, path: &Path, is_of_a_project: bool) -> Result<File> {
    let parsed = file::parse_toml(text, path)?;
    let global_only =
        setting::ALL.iter().filter(|setting| setting.is_global_only && is_of_a_project && !text.is_empty());
    let mut tables = global_only.filter_map(|setting| setting.pattern.split('.').next());
    match tables.find_map(|table| Some((table, line_of(text, &[table])?))) {
        Some((table, line)) => {
            Err(file::unreadable(path, line, &format!("`{table}` belongs in the global config only")))
        }
        None => Ok(parsed),
    }
}

fn line_of(text: &str, key: &[&str]) -> Option<usize> {
    let document = Document::parse(text).ok()?;
    let (last, tables) = key.split_last()?;
    let table = tables.iter().try_fold(document.as_item(), |item, part| item.get(part))?;
    let start = table.as_table_like()?.key(last)?.span()?.start;
    Some(text::head(text, start).matches('\n').count() + 1)
}
