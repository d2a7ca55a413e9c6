use std::path::Path;

use clap::Args;
use serde::Serialize;
use walkdir::WalkDir;

use crate::git::Git;
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::ops::{Context, Operation, Unasked, feat};
use crate::store::copies::{Copies, State};
use crate::store::{Project, file};

/// What of main's is copied, as a top directory and a path in it.
const CUSTOMS: [(&str, &[&str]); 2] = [(".claude", &["settings.json"]), (".agents", &["agents", "skills"])];

/// Copy main's Claude Code settings, skills and agent definitions into a feature again
///
/// A file that the feature's branch tracks or has deleted is left alone, and so is a copy that was edited.
#[derive(Args)]
pub struct Pull {
    #[command(flatten)]
    pub feature: feat::OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Pulled {
    pub feature: String,
    pub copied: Vec<String>,
}

impl Operation for Pull {
    const NAME: &'static str = "harness pull";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Pulled;

    fn run(self, cx: &Context) -> Result<Pulled> {
        let (project, scope) = self.feature.find(cx)?;
        Ok(Pulled { copied: copy_customs(cx, &project, &scope)?, feature: scope.name })
    }
}

/// Returns the files that it wrote.
pub fn copy_customs(cx: &Context, project: &Project, scope: &Scope) -> Result<Vec<String>> {
    let (main, worktree) = (project.worktree(MAIN), project.worktree(&scope.name));
    let (mut written, mut edited) = (Vec::new(), Vec::new());
    for (top, parts) in CUSTOMS {
        let found = parts.iter().flat_map(|part| WalkDir::new(main.join(top).join(part)).follow_links(true)).flatten();
        let in_top =
            |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(main.join(top)).ok()?.to_str()?.to_owned());
        let files: Vec<_> = found.filter(|entry| entry.file_type().is_file()).filter_map(in_top).collect();
        if files.is_empty() {
            continue;
        }
        let tracked = Git::at(&worktree).ever_tracked(scope.base.as_deref().unwrap_or_default(), &[top])?;
        // A tracked link to a directory stands for all that is below it.
        let is_free = |file: &String| !tracked.iter().any(|path| Path::new(top).join(file).starts_with(path));
        let (mut copies, before) = (Copies::within(worktree.join(top))?, written.len());
        for name in files.into_iter().filter(is_free) {
            let (source, path) = (main.join(top).join(&name), format!("{top}/{name}"));
            match copies.state(&name) {
                _ if !copies.differs_from(&name, &source) => {}
                State::Absent | State::Unedited => copies.add(&name, &source).map(|()| written.push(path))?,
                State::Edited => edited.push(path),
                State::Foreign => {}
            }
        }
        (written.len() > before).then(|| copies.save()).transpose()?;
    }
    if !edited.is_empty() {
        let cause = format!("these were edited in `{}`, so they stay: {}", scope.name, text::some_of(&edited));
        cx.warn(Failure::conflict(cause, "to get main's, delete them and run `pm harness pull`"));
    }
    Ok(written)
}

/// Makes way for files that git is to bring, if all of `paths` are copies that nobody has edited.
pub fn remove_copies(worktree: &Path, paths: &[String]) -> Result<()> {
    let is_unedited = |path: &String| {
        let (top, name) = path.split_once('/').unwrap_or_default();
        Copies::within(worktree.join(top)).is_ok_and(|copies| copies.state(name) == State::Unedited)
    };
    if !paths.iter().all(is_unedited) {
        return Ok(());
    }
    paths.iter().try_for_each(|path| file::remove(&worktree.join(path)))
}
