//! Getting a feature's work onto its base.

use std::path::PathBuf;

use crate::git::{Forecast, Git};
use crate::model::config::MergeStyle;
use crate::model::intent::{Intent, Merging};
use crate::model::scope::{MAIN, Scope};
use crate::model::{Failure, Result};
use crate::ops::feat::guard::{self, Standing};
use crate::ops::hold::Hold;
use crate::store::file;

/// What a merge will bring in, and the files that the base will have afterwards.
pub struct Plan {
    pub tip: String,
    pub tree: String,
    /// A checkout that was just found able to take them.
    cleared: Option<PathBuf>,
}

/// A plan, or the files that conflict.
pub type Prospect = Result<Plan, Vec<String>>;

/// The usual case, worked out while the feature is still being looked at: no replay, and the base in `main`.
pub struct HeadStart {
    /// The base's and the feature's.
    tips: [String; 2],
    prospect: Prospect,
}

impl HeadStart {
    /// It only reads. After any failure, the usual steps meet that again and report it.
    pub fn of(hold: &Hold, scope: &Scope) -> Option<Self> {
        let main = hold.git(MAIN);
        let (before, tip) = (main.tip(scope.base.as_ref()?).ok()??, main.tip(&scope.branch).ok()??);
        let clear = |plan: Plan| Plan {
            cleared: guard::check_can_take(&main, &plan.tree).ok().map(|()| main.dir.clone()),
            ..plan
        };
        Some(Self { prospect: forecast(&main, &before, tip.clone()).ok()?.map(clear), tips: [before, tip] })
    }
}

/// Changes nothing.
pub fn plan(
    hold: &Hold,
    scope: &Scope,
    merging: &Merging,
    style: MergeStyle,
    head_start: Option<HeadStart>,
) -> Result<Prospect> {
    let (main, Merging { before, tip, .. }) = (hold.git(MAIN), merging);
    if style == MergeStyle::Squash || (style == MergeStyle::Rebase && !main.is_ancestor(before, tip)?) {
        check_base_is_pulled(&main, scope, merging)?;
    }
    match (replayed(hold, scope, merging, style)?, head_start) {
        (None, Some(HeadStart { tips, prospect })) if tips.each_ref() == [before, tip] => Ok(prospect),
        (Some(Ok(replayed)), _) => forecast(&main, before, replayed),
        (Some(Err(files)), _) if style == MergeStyle::Rebase => Ok(Err(files)),
        // Its team may have merged the base in since, which a replay cannot follow.
        (Some(Err(_)) | None, _) => forecast(&main, before, tip.clone()),
    }
}

fn forecast(main: &Git, before: &str, tip: String) -> Result<Prospect> {
    Ok(match main.forecast(before, &tip)? {
        Forecast::Clean { tree } => Ok(Plan { tip, tree, cleared: None }),
        Forecast::Conflicts(files) => Err(files),
    })
}

/// Merges where the base is checked out, so that its ref, index and files agree. Returns its new tip.
pub fn land(
    hold: &Hold,
    (scope, standing): (&Scope, &Standing),
    merging: &mut Merging,
    (Plan { tip, tree, cleared }, style): (Plan, MergeStyle),
) -> Result<String> {
    let (main, Merging { base, before, .. }) = (&standing.main, merging.clone());
    if style == MergeStyle::Squash && main.holds(&before, &tip)? {
        return remove_scratch(hold).map(|()| before);
    }
    let existing = standing.checkout_of(&base).map(|worktree| worktree.path.clone());
    if existing.is_none() {
        intend(hold, merging)?;
    }
    let checkout = base_checkout(hold, existing, &base)?;
    if cleared.as_ref() != Some(&checkout.dir) {
        guard::check_can_take(&checkout, &tree)?;
    }
    check_submodules(&standing.own, &checkout, &before, &tree)?;

    merging.staging = Some((checkout.dir.clone(), tree));
    intend(hold, merging)?;
    let message = match style {
        MergeStyle::Squash => squash_message(scope, &main.subjects(&before, &tip)?),
        _ => format!("Merge branch '{}'", scope.branch),
    };
    checkout.merge(&tip, style, &message)?;
    let after = main.tip(&base)?.ok_or_else(|| guard::lost_base(scope))?;
    remove_scratch(hold).map(|()| after)
}

/// Comes before the scratch checkout is made, and before the base is touched.
fn intend(hold: &Hold, merging: &Merging) -> Result<()> {
    hold.intend(&Intent::Merge(merging.clone()))
}

/// A feature that started from the remote has commits of others, which must not be rewritten with its own.
fn check_base_is_pulled(main: &Git, scope: &Scope, Merging { base, before, .. }: &Merging) -> Result<()> {
    let is_missing = |start: &&String| *start != before && main.is_ancestor(start, before) == Ok(false);
    let holders = scope.start.as_ref().filter(is_missing).map(|start| main.holders_of(start)).transpose()?;
    let is_upstream = |name: &String| name.starts_with("refs/remotes/") && name.ends_with(&format!("/{base}"));
    if !holders.iter().flatten().any(is_upstream) {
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
