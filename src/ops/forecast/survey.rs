//! Real merges of each feature with its base, and of each pair whose changes meet.

use super::memo::Memo;
use crate::git::{Forecast, Git};
use crate::model::Result;
use crate::model::forecast::{Conflict, Footprint, Outlook, Outlooks};
use crate::model::scope::{MAIN, Scope};
use crate::ops::Context;
use crate::store::Project;
use crate::store::landing::Turn;

struct Feature<'a> {
    scope: &'a Scope,
    base_tip: &'a str,
    work: &'a str,
}

struct Surveyed<'a> {
    feature: &'a Feature<'a>,
    fork: &'a str,
    footprint: &'a Footprint,
    /// The files that conflict with its base.
    with_base: &'a [String],
}

/// Brings the project's outlooks up to date, redoing only what has changed.
pub fn refresh(cx: &Context, project: &Project) -> Result<Outlooks> {
    let (store, git) = (project.landing(), Git::at(project.worktree(MAIN)));
    let _turn = store.take_turn(Turn::Forecast)?;
    let scopes: Vec<_> = project.scopes().all()?.into_iter().flatten().collect();
    let live: Vec<_> = scopes.iter().filter(|scope| scope.pr.as_ref().is_none_or(|pr| pr.ending().is_none())).collect();
    let heads = git.heads()?;
    let works = git.latest_work(&heads, &live.iter().map(|scope| (&*scope.id, &*scope.branch)).collect::<Vec<_>>())?;
    let features: Vec<_> = std::iter::zip(live, &works)
        .filter_map(|(scope, work)| {
            Some(Feature { scope, base_tip: heads.tip(scope.base.as_ref()?)?, work: work.as_ref()? })
        })
        .collect();

    let mut memo: Memo = store.memo();
    let Memo { with_bases, footprints, pairs } = &mut memo;
    with_bases.settle(cx, features.iter().map(Feature::question), |question| with_base(&git, question));
    let forked: Vec<_> =
        features.iter().filter_map(|one| Some((one, with_bases.get(one.question())?.as_ref()?))).collect();
    footprints.settle(cx, forked.iter().map(|(one, (fork, _))| [fork, one.work]), |[fork, work]| {
        Ok(if fork == work { Footprint::default() } else { Footprint::of(&git.changed_files(fork, work)?) })
    });
    let surveyed: Vec<_> = forked
        .iter()
        .filter_map(|&(feature, (fork, with_base))| {
            Some(Surveyed { feature, fork, with_base, footprint: footprints.get([fork, feature.work])? })
        })
        .collect();

    let each_pair =
        surveyed.iter().enumerate().flat_map(|(place, one)| surveyed[..place].iter().map(move |other| [other, one]));
    let rivals: Vec<_> = each_pair.filter(|[one, other]| one.may_conflict_with(other, &scopes)).collect();
    pairs.settle(cx, rivals.iter().map(|pair| pair.map(|one| one.feature.work)), |[one, other]| {
        conflicts(&git, one, other)
    });

    let mut outlooks: Outlooks = surveyed.iter().map(|one| (one.feature.scope.id.clone(), one.outlook())).collect();
    for [one, other] in rivals {
        let mut files = pairs.get([one.feature.work, other.feature.work]).cloned().unwrap_or_default();
        files.retain(|file| !one.is_only_with_base(file, other) && !other.is_only_with_base(file, one));
        for [own, with] in [[one, other], [other, one]].into_iter().filter(|_| !files.is_empty()) {
            let conflict = Conflict { with: with.feature.scope.name.clone(), files: files.clone() };
            outlooks.entry(own.feature.scope.id.clone()).or_default().conflicts.push(conflict);
        }
    }
    store.keep_forecast(&outlooks, memo.has_grown().then_some(&memo)).map(|()| outlooks)
}

impl Feature<'_> {
    fn question(&self) -> [&str; 3] {
        [self.base_tip, self.work, self.scope.inherited.as_deref().unwrap_or_default()]
    }
}

impl Surveyed<'_> {
    /// Within a stack, a conflict is one with a base.
    fn may_conflict_with(&self, other: &Self, all: &[Scope]) -> bool {
        let is_on = |upper: &Self, lower: &Self| {
            upper.feature.scope.ancestors(all).any(|below| below.id == lower.feature.scope.id)
        };
        let is_either_or = self.feature.scope.is_variant_of(other.feature.scope);
        self.footprint.meets(other.footprint) && !is_on(self, other) && !is_on(other, self) && !is_either_or
    }

    /// A feature that started later carries the base's change of a file, without having touched that itself.
    fn is_only_with_base(&self, file: &String, other: &Self) -> bool {
        self.fork != other.fork && self.with_base.contains(file) && !other.footprint.paths.contains(file)
    }

    fn outlook(&self) -> Outlook {
        let base = self.feature.scope.base.clone().filter(|_| !self.with_base.is_empty());
        let conflicts = base.map(|with| Conflict { with, files: self.with_base.into() }).into_iter().collect();
        Outlook { conflicts, added: self.footprint.added, removed: self.footprint.removed }
    }
}

/// None if the two have no history in common.
fn with_base(git: &Git, [base, work, inherited]: [&str; 3]) -> Result<Option<(String, Vec<String>)>> {
    let fork = if base == work {
        Some(base.into())
    } else {
        git.fork_point(base, work, Some(inherited).filter(|id| !id.is_empty()))?
    };
    let Some(fork) = fork else { return Ok(None) };
    let files = match &*fork {
        fork if fork == base || fork == work => Vec::new(),
        fork if fork == inherited => conflicts(git, &git.holding_fork(base, fork)?, work)?,
        _ => conflicts(git, base, work)?,
    };
    Ok(Some((fork, files)))
}

fn conflicts(git: &Git, one: &str, other: &str) -> Result<Vec<String>> {
    Ok(if let Forecast::Conflicts(files) = git.forecast(one, other)? { files } else { Vec::new() })
}
