//! Getting a feature's work onto its base.

use std::path::PathBuf;

use crate::git::{Forecast, Git};
use crate::model::config::MergeStyle;
use crate::model::intent::{Intent, Merging};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::ops::feat::extent;
use crate::ops::feat::guard::{self, Standing};
use crate::ops::hold::Hold;
use crate::store::file;
use crate::sys::both;

/// What a merge will bring in, and the files that the base will have afterwards.
pub struct Plan {
    pub tip: String,
    pub tree: String,
    /// Whether the base has those files already.
    changes_nothing: bool,
}

/// A plan, or the files that conflict.
pub type Prospect = Result<Plan, Vec<String>>;

/// Changes nothing.
pub fn plan(hold: &Hold, scope: &Scope, merging: &Merging, style: MergeStyle) -> Result<Prospect> {
    let (main, Merging { before, tip, .. }) = (hold.git(MAIN), merging);
    if style == MergeStyle::Squash || (style == MergeStyle::Rebase && !main.is_ancestor(before, tip)?) {
        check_base_is_pulled(&main, scope, merging)?;
    }
    let tip = match replayed(hold, scope, merging, style)? {
        Some(Ok(replayed)) => replayed,
        Some(Err(files)) if style == MergeStyle::Rebase => return Ok(Err(files)),
        // Its team may have merged the base in since, which a replay cannot follow.
        Some(Err(_)) | None => tip.clone(),
    };
    let (forecast, present) = both(|| main.forecast(before, &tip), || main.tree_of(before));
    Ok(match forecast? {
        Forecast::Clean { tree } => Ok(Plan { changes_nothing: tree == present?, tip, tree }),
        Forecast::Conflicts(files) => Err(files),
    })
}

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
    let checkout = base_checkout(hold, existing, &base)?;
    let (message, parents) = match style {
        MergeStyle::Squash => (squash_message(scope, &main.subjects(&before, &tip)?), &[before.as_str()][..]),
        _ => (format!("Merge branch '{}'", scope.branch), &[before.as_str(), &tip][..]),
    };
    let ready_made =
        || if style == MergeStyle::Rebase { Ok(None) } else { checkout.ready_made(&tree, parents, &message) };
    let (can_take, ready_made) = both(|| guard::check_can_take(&checkout, &tree), ready_made);
    can_take.and_then(|()| check_submodules(&standing.own, &checkout, &before, &tree))?;

    merging.staging = Some((checkout.dir.clone(), tree));
    intend(hold, merging)?;
    match ready_made? {
        Some(commit) => checkout.merge(&commit, MergeStyle::Rebase, &message)?,
        None => checkout.merge(&tip, style, &message)?,
    }
    let after = main.tip(&base)?.ok_or_else(|| guard::lost_base(scope))?;
    remove_scratch(hold).map(|()| after)
}

/// Comes before the scratch checkout is made, and before the base is touched.
fn intend(hold: &Hold, merging: &Merging) -> Result<()> {
    hold.intend(&Intent::Merge(merging.clone()))
}

/// A feature that started from the remote has commits of others, which must not be rewritten with its own.
fn check_base_is_pulled(main: &Git, scope: &Scope, Merging { base, before, .. }: &Merging) -> Result<()> {
    if extent::unpulled_start(main, scope, before)?.is_none() {
        return Ok(());
    }
    Err(Failure::conflict(
        format!("`{}` started from commits of the remote that `{base}` does not have yet", scope.name),
        format!("pull `{base}` first, or merge with --commit"),
    ))
}

/// The feature's own commits on top of the base, if they have to be put there first.
///
/// That is so for a rebase, and for a feature that still has the commits of a parent which landed squashed.
fn replayed(
    hold: &Hold,
    scope: &Scope,
    merging @ Merging { tip, before, .. }: &Merging,
    style: MergeStyle,
) -> Result<Option<Result<String, Vec<String>>>> {
    let main = hold.git(MAIN);
    let is_foreign =
        |commit: &&String| main.is_ancestor(commit, tip) == Ok(true) && main.is_ancestor(commit, before) == Ok(false);
    let upstream = match scope.inherited.as_ref().filter(is_foreign) {
        Some(inherited) => inherited,
        None if style == MergeStyle::Rebase && !main.is_ancestor(before, tip)? => before,
        None => return Ok(None),
    };
    intend(hold, merging)?;
    main.add_detached_worktree(&scratch(hold), tip)?;
    let replayed = main.beside(scratch(hold)).replay(upstream, before)?;
    remove_scratch(hold).map(|()| Some(replayed))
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

fn scratch(hold: &Hold) -> PathBuf {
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

fn squash_message(scope: &Scope, subjects: &[String]) -> String {
    match subjects {
        [only] => only.clone(),
        _ => subjects
            .iter()
            .fold(format!("Squash branch '{}'\n", scope.branch), |message, subject| format!("{message}\n- {subject}")),
    }
}
