//! What differs between two trees.

use git2::DiffOptions;

use super::{Git, fields};
use crate::model::diff::{FileChange, How, Line, Version};
use crate::model::{Failure, Result, text};

/// Plumbing, so that no setting of the user's changes the answer.
const DIFF: [&str; 4] = ["diff-tree", "-r", "--find-renames", "--ignore-submodules=none"];

impl Git {
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        let listing = self.run(DIFF.into_iter().chain(["-z", "--raw", "--numstat", from, to]))?;
        let (mut fields, mut files) = (fields(&listing).peekable(), Vec::new());
        while let Some(raw) = fields.next_if(|field| field.starts_with(':')) {
            files.extend(parse_raw(&raw[1..], &mut fields));
        }
        // Then come the counts, in the same order, and after those of a rename its two paths.
        for file in &mut files {
            let mut counts = fields.next().unwrap_or_default().split('\t').map(|count| count.parse().ok());
            let counts = counts.next().flatten().zip(counts.next().flatten());
            (file.is_binary, (file.added, file.removed)) = (counts.is_none(), counts.unwrap_or_default());
            file.from.as_ref().and_then(|_| fields.nth(1));
        }
        Ok(files)
    }

    /// As `git apply` takes it, of `paths` or else of everything.
    pub fn patch(&self, from: &str, to: &str, paths: &[&str]) -> Result<String> {
        let start = ["--literal-pathspecs", "-c", "core.quotePath=false"].into_iter().chain(DIFF);
        self.run(start.chain(["--patch", from, to, "--"]).chain(paths.iter().copied()))
    }

    pub fn content(&self, object: &str) -> Result<Vec<u8>> {
        Ok(self.finish(&mut self.command(["cat-file", "blob", object]))?.stdout)
    }

    pub fn size_of(&self, object: &str) -> Result<u64> {
        Ok(self.run(["cat-file", "-s", object])?.parse().unwrap_or_default())
    }
}

fn parse_raw<'a>(raw: &str, paths: &mut impl Iterator<Item = &'a str>) -> Option<FileChange> {
    let [old_mode, new_mode, old, new, letter] = raw.split(' ').collect::<Vec<_>>()[..] else { return None };
    let version =
        |(mode, object): (&str, &str)| (mode != "000000").then(|| Version { mode: mode.into(), object: object.into() });
    let how = [How::Added, How::Deleted, How::Renamed].into_iter().find(|how| letter.starts_with(how.letter()));
    Some(FileChange {
        from: if how == Some(How::Renamed) { Some(paths.next()?.into()) } else { None },
        path: paths.next()?.into(),
        how: how.unwrap_or(How::Modified),
        versions: [(old_mode, old), (new_mode, new)].map(version),
        added: 0,
        removed: 0,
        is_binary: false,
    })
}

/// The changed lines of a file with a few around them, each hunk after its heading.
pub fn changed_lines(old: &[u8], new: &[u8]) -> Result<Vec<Line>> {
    let line = |numbers, bytes: &[u8]| Line { numbers, text: line_text(bytes), partner: None };
    let compare = || {
        let mut options = DiffOptions::new();
        let patch =
            git2::Patch::from_buffers(old, None, new, None, Some(options.force_text(true).indent_heuristic(true)))?;
        let mut lines = Vec::new();
        for hunk in 0..patch.num_hunks() {
            let (heading, length) = patch.hunk(hunk)?;
            lines.push(line([None, None], heading.header()));
            for place in 0..length {
                let found = patch.line_in_hunk(hunk, place)?;
                let is_code = matches!(found.origin(), ' ' | '+' | '-');
                lines.extend(is_code.then(|| line([found.old_lineno(), found.new_lineno()], found.content())));
            }
        }
        Ok(lines)
    };
    compare().map_err(|error: git2::Error| {
        Failure::system(format!("cannot compare the file: {error}"), "use `pm feat diff`")
    })
}

pub fn line_text(bytes: &[u8]) -> String {
    text::visible(String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']))
}
