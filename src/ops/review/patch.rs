//! One file of a comparison, as lines.

use bytesize::ByteSize;

use crate::git::{self, Git};
use crate::model::diff::{FileChange, Patch, Version};
use crate::model::scope::MAIN;
use crate::model::{Result, text};
use crate::store::Project;

const MOST_LINES: u64 = 500_000;

pub fn patch_of(project: &Project, file: &FileChange) -> Result<Patch> {
    let (git, [old, new]) = (Git::at(project.worktree(MAIN)), &file.versions);
    let mut notes = Vec::from_iter(file.from.as_ref().map(|from| format!("Renamed from {from}.")));
    let both = old.as_ref().zip(new.as_ref());
    notes.extend(
        both.filter(|(old, new)| old.mode != new.mode)
            .map(|(old, new)| format!("Its mode goes from {} to {}.", old.mode, new.mode)),
    );
    let course = |of: &dyn Fn(&Version) -> Result<String>| {
        let [old, new] = [old, new].map(|version| version.as_ref().map_or_else(|| Ok("nothing".into()), of));
        Result::<_>::Ok(format!("{} → {}", old?, new?))
    };
    let instead = if both.is_some_and(|(old, new)| old.object == new.object) {
        Some("Its content is the same.".into())
    } else if file.versions.iter().flatten().any(Version::is_submodule) {
        Some(format!("A submodule: {}.", course(&|version| Ok(text::short_id(&version.object).into()))?))
    } else if file.is_binary {
        Some(format!(
            "A binary file: {}.",
            course(&|version| Ok(ByteSize(git.size_of(&version.object)?).display().si().to_string()))?
        ))
    } else {
        (file.added + file.removed > MOST_LINES)
            .then(|| "Too many lines to show here; `pm feat diff` prints them.".into())
    };
    if let Some(instead) = instead {
        return Ok(Patch::new([notes, vec![instead]].concat(), Vec::new()));
    }
    let [old, new] =
        [old, new].map(|version| version.as_ref().map_or(Ok(Vec::new()), |version| git.content(&version.object)));
    let (old, new) = (old?, new?);
    notes.extend(unseen_changes(&old, &new).map(Into::into));
    Ok(Patch::new(notes, git::changed_lines(&old, &new)?))
}

/// What would otherwise show as a line replaced by the very same.
fn unseen_changes(old: &[u8], new: &[u8]) -> impl Iterator<Item = &'static str> {
    let has_crlf = |text| memchr::memmem::find(text, b"\r\n").is_some();
    let is_edit = !old.is_empty() && !new.is_empty();
    let notes = [
        (old.is_empty() && new.is_empty(), "An empty file."),
        (is_edit && has_crlf(new) && !has_crlf(old), "It now has CRLF line ends."),
        (is_edit && has_crlf(old) && !has_crlf(new), "It no longer has CRLF line ends."),
        (is_edit && new.ends_with(b"\n") && !old.ends_with(b"\n"), "It now ends in a newline."),
        (is_edit && old.ends_with(b"\n") && !new.ends_with(b"\n"), "It no longer ends in a newline."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note)
}
