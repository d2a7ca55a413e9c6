//! Keeps a feature's agents from editing the main checkout. It sees file tools, not shell commands.

use std::path::{Component, Path, PathBuf};

use serde_json::json;

use crate::model::launch::Launch;
use crate::model::request::Printed;
use crate::sys::socket::Responder;

/// More links in a row than any system follows.
const MAX_LINKS: usize = 40;

pub struct Fence {
    worktree: PathBuf,
    off_limits: Option<PathBuf>,
}

impl Fence {
    pub fn of(launch: &Launch) -> Self {
        Self { worktree: launch.worktree.clone(), off_limits: launch.off_limits.clone() }
    }

    /// Why an edit of `files` is refused, if it is.
    pub fn objection<'a>(&self, files: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let main = self.off_limits.as_ref()?;
        // Some tools drop `..` before the system sees the path, which can lead elsewhere.
        let destinations = |file: &str| {
            [resolve(&self.worktree.join(file), MAX_LINKS), resolve(&lexical(&self.worktree.join(file)), MAX_LINKS)]
        };
        let file = files.into_iter().find(|file| destinations(file).iter().any(|real| real.starts_with(main)))?;
        Some(format!(
            "{file} is in the main checkout, which a feature's agents do not edit. Make the change in {} instead.",
            self.worktree.display()
        ))
    }
}

/// The files that a patch in the `*** Begin Patch` format touches.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    const HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    patch.lines().filter_map(|line| HEADERS.iter().find_map(|header| line.trim().strip_prefix(header))).map(str::trim)
}

/// Claude Code and codex take the same answer from a `PreToolUse` hook.
pub fn answer_hook(objection: Option<String>, hook: Responder) {
    let Some(reason) = objection else { return };
    let output =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    let _ =
        hook.respond(&Printed { stdout: json!({ "hookSpecificOutput": output }).to_string(), ..Printed::default() });
}

/// Where a write to `path` would land. Neither it nor a link's target need exist yet.
fn resolve(path: &Path, links_left: usize) -> PathBuf {
    path.components().fold(PathBuf::new(), |so_far, part| {
        let next = lexical(&so_far.join(part));
        match next.read_link() {
            Ok(target) if links_left > 0 => resolve(&so_far.join(target), links_left - 1),
            _ => next,
        }
    })
}

fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn every_way_into_main_is_seen() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let (main, worktree) = (top.join("app"), top.join("app-pm/login"));
        [&main.join("src"), &worktree].iter().for_each(|dir| std::fs::create_dir_all(dir).unwrap());
        for (link, target) in
            [("../main", "../app"), ("dangling", "../main/new"), ("deep", "../main/src"), ("round", "round")]
        {
            symlink(target, worktree.join(link)).unwrap();
        }
        let fence = Fence { worktree, off_limits: Some(main.clone()) };
        for file in [
            "../main/a",
            "../../app/new/a",
            "dangling",
            "deep/a",
            "deep/../a",
            "new/../../main/a",
            main.to_str().unwrap(),
        ] {
            assert!(fence.objection([file]).is_some(), "{file}");
        }
        for file in ["a", "main/a", "../.pm/summaries/login.md", "../../app-other/a", "round"] {
            assert_eq!(fence.objection([file]), None, "{file}");
        }
    }
}
