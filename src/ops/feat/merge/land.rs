//! Getting a feature's work onto its base.

use std::path::PathBuf;

use super::plan::Plan;
use crate::git::Git;
use crate::model::config::MergeStyle;
use crate::model::intent::{Intent, Merging};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result, text};
use crate::ops::feat::extent;
use crate::ops::feat::guard::{self, Standing};
use crate::ops::hold::Hold;
use crate::store::file;
use crate::sys::both;

/// How many subjects a squash lists, and how much of a message is kept. It has to fit on a command line.
const MAX_SUBJECTS: usize = 200;
const MAX_MESSAGE_BYTES: usize = 100_000;

/// Merges where the base is checked out, so that its ref, index and files agree. Returns its new tip.
pub fn land(
    hold: &Hold,
    (scope, standing): (&Scope, &Standing),
    merging: &mut Merging,
    (Plan { tip, tree, changes_nothing }, style): (Plan, MergeStyle),
) -> Result<String> {
    let (main, Merging { base, before, .. }) = (&standing.main, merging.clone());
    if changes_nothing && (style == MergeStyle::Squash || main.is_ancestor(&tip, &before)?) {
        return remove_scratch(hold).map(|()| before);
    }
    let existing = standing.checkout_of(&base).map(|worktree| worktree.path.clone());
    if existing.is_none() {
        intend(hold, merging)?;
    }
    // In a scratch checkout, an older git may merge by other attributes than the plan did.
    let may_be_ready_made = existing.is_some() && style != MergeStyle::Rebase;
    let checkout = base_checkout(hold, existing, &base)?;
    let (message, parents) = match style {
        MergeStyle::Squash => (squash_message(main, scope, &before, &tip)?, &[before.as_str()][..]),
        _ => (format!("Merge branch '{}'", scope.branch), &[before.as_str(), &tip][..]),
    };
    let ready_made = || if may_be_ready_made { checkout.ready_made(&tree, parents, &message) } else { Ok(None) };
    let (can_take, ready_made) = both(|| guard::check_can_take(&checkout, &tree), ready_made);
    can_take.and_then(|()| check_submodules(&standing.own, &checkout, &before, &tree))?;

    merging.staging = Some((checkout.dir.clone(), tree));
    intend(hold, merging)?;
    match ready_made? {
        Some(commit) => checkout.land_ready(&commit)?,
        None => checkout.merge(&tip, style, &message)?,
    }
    let after = main.tip(&base)?.ok_or_else(|| guard::lost_base(scope))?;
    remove_scratch(hold).map(|()| after)
}

/// Comes before the scratch checkout is made, and before the base is touched.
pub(super) fn intend(hold: &Hold, merging: &Merging) -> Result<()> {
    hold.intend(&Intent::Merge(merging.clone()))
}

/// A base that is checked out nowhere gets a checkout for the while, so that hooks and signing apply as usual.
pub fn base_checkout(hold: &Hold, existing: Option<PathBuf>, base: &str) -> Result<Git> {
    let main = hold.git(MAIN);
    let dir = existing.map_or_else(|| main.add_worktree(&scratch(hold), base, None).map(|()| scratch(hold)), Ok)?;
    Ok(main.beside(dir))
}

pub fn remove_scratch(hold: &Hold) -> Result<()> {
    if file::is_occupied(&scratch(hold)) {
        // It is pm's own, and git may not know it if making it was cut short.
        hold.git(MAIN).destroy_worktree(&scratch(hold)).or_else(|_| file::remove_tree(&scratch(hold)))?;
    }
    Ok(())
}

pub(super) fn scratch(hold: &Hold) -> PathBuf {
    hold.project.local().join("merging")
}

/// A commit made in the feature's copy of a submodule would be lost with its worktree.
fn check_submodules(feature: &Git, base: &Git, before: &str, tree: &str) -> Result<()> {
    let changes =
        feature.dir.join(".gitmodules").is_file().then(|| base.submodule_changes(before, tree)).transpose()?;
    for (path, commit) in changes.into_iter().flatten() {
        let [own, theirs] = [feature, base]
            .map(|git| Some(Git::at(git.dir.join(&path))).filter(|module| module.dir.join(".git").exists()));
        let is_pushed = |module: &Git| {
            module.holders_of(&commit).is_ok_and(|holders| holders.iter().any(|name| name.starts_with("refs/remotes/")))
        };
        if own.is_some_and(|own| own.has_commit(&commit) && !is_pushed(&own))
            && !theirs.is_some_and(|theirs| theirs.has_commit(&commit))
        {
            return Err(Failure::conflict(
                format!("the submodule {path} has commits that are only in this feature"),
                "push them, then retry",
            ));
        }
    }
    Ok(())
}

fn squash_message(git: &Git, scope: &Scope, before: &str, tip: &str) -> Result<String> {
    let others = extent::others(git, scope, before, tip)?;
    let message = match &git.subjects_besides(&others, tip)?[..] {
        [_] => git.messages_besides(&others, tip)?,
        subjects => {
            let rest = subjects.len().checked_sub(MAX_SUBJECTS + 1).map(|more| format!("and {} more", more + 1));
            let listed = subjects.iter().take(MAX_SUBJECTS).chain(&rest);
            listed.fold(format!("Squash branch '{}'\n", scope.branch), |message, subject| {
                format!("{message}\n- {subject}")
            })
        }
    };
    Ok(text::head(message.trim_end(), MAX_MESSAGE_BYTES).into())
}
