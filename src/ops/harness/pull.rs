use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use clap::Args;
use serde::Serialize;
use walkdir::WalkDir;

use crate::git::Git;
use crate::model::scope::{MAIN, Scope};
use crate::model::{IoContext, Result};
use crate::ops::{Context, Operation, Unasked, feat};
use crate::store::{Project, file};

/// What of main's is copied, as a top directory and a path in it.
const CUSTOMS: [(&str, &[&str]); 2] = [(".claude", &["settings.json"]), (".agents", &["agents", "skills"])];
/// Heads the `.gitignore` that lists the copies, so that they are never committed or taken for work.
const HEADING: &str = "# pm copied these from the main checkout.\n/.gitignore\n";

/// Copy main's Claude Code settings, skills and agent definitions into a feature again
///
/// A file that the feature's branch tracks or has deleted is left alone.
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
        Ok(Pulled { copied: copy_customs(&project, &scope)?, feature: scope.name })
    }
}

/// Returns the files that it wrote.
pub fn copy_customs(project: &Project, scope: &Scope) -> Result<Vec<String>> {
    let (main, worktree) = (project.worktree(MAIN), project.worktree(&scope.name));
    let mut written = Vec::new();
    for (top, parts) in CUSTOMS {
        let found = parts.iter().flat_map(|part| WalkDir::new(main.join(top).join(part)).follow_links(true)).flatten();
        let in_top =
            |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(main.join(top)).ok()?.to_str()?.to_owned());
        let files: Vec<_> = found.filter(|entry| entry.file_type().is_file()).filter_map(in_top).collect();
        if !files.is_empty() {
            let tracked = Git::at(&worktree).ever_tracked(scope.base.as_deref().unwrap_or_default(), &[top])?;
            // A tracked link to a directory stands for all that is below it.
            let is_free = |file: &String| !tracked.iter().any(|path| Path::new(top).join(file).starts_with(path));
            let copied = copy(&main.join(top), &worktree.join(top), files.into_iter().filter(is_free))?;
            written.extend(copied.iter().map(|file| format!("{top}/{file}")));
        }
    }
    Ok(written)
}

fn copy(from: &Path, to: &Path, files: impl Iterator<Item = String>) -> Result<Vec<String>> {
    let (ignore_file, mut written) = (to.join(".gitignore"), Vec::new());
    let listing = file::read(&ignore_file)?.unwrap_or_else(|| HEADING.into());
    let mut listed: BTreeSet<_> = listing.strip_prefix(HEADING).unwrap_or_default().lines().map(String::from).collect();
    for name in files {
        let (source, target, pattern) = (from.join(&name), to.join(&name), ignore_pattern(&name));
        let is_the_features_own = file::is_occupied(&target) && !listed.contains(&pattern);
        if !is_the_features_own && fs::read(&source).ok() != fs::read(&target).ok() {
            let parent = target.parent().unwrap_or(to);
            fs::create_dir_all(parent).and_then(|()| fs::copy(&source, &target)).cannot_at("copy", &source)?;
            listed.insert(pattern);
            written.push(name);
        }
    }
    if listing.starts_with(HEADING) && !written.is_empty() {
        file::write(
            &ignore_file,
            &listed.into_iter().fold(HEADING.to_owned(), |listing, pattern| listing + &pattern + "\n"),
        )?;
    }
    Ok(written)
}

fn ignore_pattern(path: &str) -> String {
    let escaped = path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    "/".chars().chain(escaped).collect()
}
