//! Where an edit would land. The guardrails see file tools, not shell commands.

use std::path::{Component, Path, PathBuf};

use crate::model::scope::MAIN;
use crate::store::Project;

/// More links in a row than any system follows.
const MAX_LINKS: usize = 40;

/// Why an agent of the feature in `worktree` may not edit `files`, if it may not.
pub fn objection(main: &Path, worktree: &Path, files: &[PathBuf]) -> Option<String> {
    let file = files.iter().find(|file| destinations(file).iter().any(|real| real.starts_with(main)))?;
    Some(format!(
        "{} is in the main checkout, which a feature's agents do not edit. Make the change in {} instead.",
        file.display(),
        worktree.display()
    ))
}

/// Those of `files` that are in a checkout of the project's repository.
pub fn of_the_repository(project: &Project, files: &[PathBuf]) -> Vec<PathBuf> {
    let main = project.worktree(MAIN);
    let is_in_a_feature = |real: &Path| {
        let top = real.strip_prefix(&project.root).ok().and_then(|rest| rest.iter().next()?.to_str());
        top.is_some_and(|name| project.scopes().exists(name))
    };
    files
        .iter()
        .filter_map(|file| destinations(file).into_iter().find(|real| real.starts_with(&main) || is_in_a_feature(real)))
        .filter(|real| !real.starts_with(main.join(".git")))
        .collect()
}

/// Some tools drop `..` before the system sees the path, which can lead elsewhere.
fn destinations(file: &Path) -> Vec<PathBuf> {
    let plain = Some(lexical(file)).filter(|plain| plain != file);
    [file].into_iter().chain(plain.as_deref()).map(|path| resolve(path, MAX_LINKS)).collect()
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
        let objection = |file| objection(&main, &worktree, &[worktree.join(file)]);
        for file in [
            "../main/a",
            "../../app/new/a",
            "dangling",
            "deep/a",
            "deep/../a",
            "new/../../main/a",
            main.to_str().unwrap(),
        ] {
            assert!(objection(file).is_some(), "{file}");
        }
        for file in ["a", "main/a", "../.pm/summaries/login.md", "../../app-other/a", "round"] {
            assert_eq!(objection(file), None, "{file}");
        }
    }
}
