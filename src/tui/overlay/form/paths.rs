//! Completing a path as it is typed.

use std::fs;
use std::path::Path;

use crate::store::{Dirs, Project};

/// More than anyone scrolls through, and few enough to list between two keys.
const MAX_ENTRIES: usize = 5000;

#[derive(Clone, Copy)]
pub enum Paths {
    Directory,
    /// Several, quoted as for a shell, which is how a terminal pastes the files dropped on it.
    Files,
}

impl Paths {
    /// The whole paths that the one being typed could go on to be. A directory's ends in `/`.
    pub fn candidates(self, typed: &str, dirs: &Dirs) -> Vec<String> {
        let last = self.split(typed).pop().unwrap_or_default();
        let (dir, start) = last.rfind('/').map_or(("", &*last), |slash| last.split_at(slash + 1));
        let listing = fs::read_dir(Path::new(".").join(dirs.expand(dir.as_ref())));
        let candidate = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let fits =
                name.to_lowercase().starts_with(&start.to_lowercase()) && (!name.starts_with('.') || !start.is_empty());
            match (fits && !name.contains(char::is_control)).then(|| entry.path().is_dir())? {
                true if matches!(self, Self::Directory) && Project::is_root(&entry.path()) => None,
                true => Some(format!("{dir}{name}/")),
                false => matches!(self, Self::Files).then(|| format!("{dir}{name}")),
            }
        };
        let mut found: Vec<_> =
            listing.into_iter().flatten().flatten().take(MAX_ENTRIES).filter_map(candidate).collect();
        found.sort();
        found
    }

    /// `typed`, with `path` in place of the one being typed.
    pub fn with_last(self, typed: &str, path: &str) -> String {
        let Self::Files = self else { return path.into() };
        let mut paths = self.split(typed);
        paths.pop();
        paths.push(path.into());
        // pm expands `~` itself, so it needs no quotes for that.
        let quoted = |path: &String| {
            if path.contains([' ', '\'', '"', '\\', '#']) { shell_words::quote(path).into() } else { path.clone() }
        };
        paths.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }

    fn split(self, typed: &str) -> Vec<String> {
        let Self::Files = self else { return vec![typed.into()] };
        // A letter added shows whether a space at the end began another path.
        let mut paths = shell_words::split(&format!("{typed}x")).unwrap_or_default();
        paths.last_mut().and_then(String::pop);
        paths
    }
}

/// How all of `candidates` start.
pub fn common_start(candidates: &[String]) -> &str {
    let (Some(first), Some(last)) = (candidates.first(), candidates.last()) else { return "" };
    let differs = first.char_indices().zip(last.chars()).find(|((_, one), other)| one != other);
    &first[..differs.map_or(first.len(), |((at, _), _)| at)]
}
