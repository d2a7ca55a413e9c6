//! `pm undo`: what there is to take back, and whether that can be done.

mod base;
mod bins;
mod gc;
mod project;
mod shelve;
mod unshelve;

use clap::Args;
use serde::{Deserialize, Serialize};

pub use bins::{fill, restore};
pub use gc::{Collected, Gc, collect, collect_now_and_then, size_of};
pub use project::resume_project;

use super::context::InProject;
use super::hold::{Hold, hold_registry};
use super::{Context, Operation, Unasked, feat};
use crate::model::intent::{BaseUndo, Intent};
use crate::model::scope::MAIN;
use crate::model::trash::{Entry, What};
use crate::model::{Failure, Result};
use crate::store::Project;
use crate::store::trash::Bin;

/// Take back the last merge, rewind, or delete of a feature, an agent, a task, a decision or a project
///
/// A merge is taken off its base only if nothing has come after it and it was not pushed.
#[derive(Args, Clone, Default)]
pub struct Undo {
    /// An older one, by its id in --list or the start of that
    pub id: Option<String>,
    /// List what can be undone, newest first
    #[arg(long, conflicts_with_all = ["id", "revert", "feature_only"])]
    pub list: bool,
    /// Of a merge: leave the base's history, and add a commit that reverts it
    #[arg(long, conflicts_with = "feature_only")]
    pub revert: bool,
    /// Of a merge: bring the feature back and leave the base as it is
    #[arg(long)]
    pub feature_only: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Undone {
    Listed(Vec<Undoable>),
    Done(Undoable),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undoable {
    pub id: String,
    pub at: jiff::Timestamp,
    pub by: String,
    pub project: String,
    pub what: String,
    pub is_merge: bool,
}

impl From<&Entry> for Undoable {
    fn from(entry: &Entry) -> Self {
        let (Entry { id, at, by, project, .. }, is_merge) = (entry.clone(), entry.landing().is_some());
        Self { id, at, by, project, what: entry.describe(), is_merge }
    }
}

/// What an undo would be about, and why a merge cannot simply be taken off its base if it cannot.
pub struct Preview {
    pub target: Undoable,
    pub obstacle: Option<Failure>,
}

impl Operation for Undo {
    const NAME: &'static str = "undo";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Undone;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        if self.list || self.yes || !has_terminal {
            return Ok(None);
        }
        let Preview { target, obstacle } = self.preview(cx)?;
        self.id = Some(target.id);
        obstacle.map_or(Ok(Some(format!("Undo {}?", target.what))), Err)
    }

    fn run(self, cx: &Context) -> Result<Undone> {
        if self.list {
            return Ok(Undone::Listed(self.candidates(cx)?.iter().map(|(_, bin)| (&bin.entry).into()).collect()));
        }
        let (owner, bin) = self.target(cx)?;
        let gone = || Failure::conflict("that has just been undone or emptied", "see `pm undo --list`");
        match (&owner, &bin.entry.what) {
            (Some(owner), _) => {
                let hold = Hold::take(cx, owner)?;
                self.undo_in(&hold, &owner.trash().find(&bin.entry.id)?.ok_or_else(gone)?)?;
            }
            (None, what) => {
                let _lock = hold_registry(cx)?;
                cx.dirs.trash().find(&bin.entry.id)?.ok_or_else(gone)?;
                project::undo(cx, &bin, what)?;
            }
        }
        Ok(Undone::Done((&bin.entry).into()))
    }
}

impl Undo {
    pub fn preview(&self, cx: &Context) -> Result<Preview> {
        let (owner, bin) = self.target(cx)?;
        let merge = owner.as_ref().zip(bin.entry.landing()).filter(|_| !self.revert && !self.feature_only);
        let obstacle = merge.and_then(|(owner, landing)| {
            base::check_can_move_back(&crate::git::Git::at(owner.worktree(MAIN)), landing).err()
        });
        Ok(Preview { target: (&bin.entry).into(), obstacle })
    }

    /// Newest first: of the caller's project, or outside one of every project, deleted ones too.
    fn candidates(&self, cx: &Context) -> Result<Vec<(Option<Project>, Bin)>> {
        let is_deleted = self.within.project.as_ref().is_some_and(|name| cx.registry().get(name).is_err());
        let (projects, deleted) = match if is_deleted { None } else { cx.project_if_any(&self.within)? } {
            Some(project) => (vec![project], Vec::new()),
            None => (if is_deleted { Vec::new() } else { cx.projects()? }, cx.dirs.trash().all()?),
        };
        let mut bins: Vec<_> = cx.readable(deleted).into_iter().map(|bin| (None, bin)).collect();
        bins.retain(|(_, bin)| self.within.project.as_ref().is_none_or(|name| *name == bin.entry.project));
        for project in projects {
            bins.extend(cx.readable(project.trash().all()?).into_iter().map(|bin| (Some(project.clone()), bin)));
        }
        bins.sort_by_key(|(_, bin)| bin.entry.rank());
        Ok(bins)
    }

    fn target(&self, cx: &Context) -> Result<(Option<Project>, Bin)> {
        let mut matching = self
            .candidates(cx)?
            .into_iter()
            .filter(|(_, bin)| self.id.as_ref().is_none_or(|id| !id.is_empty() && bin.entry.id.starts_with(id)));
        match (matching.next(), &self.id) {
            (Some(_), Some(id)) if matching.next().is_some() => {
                Err(Failure::invalid(format!("several ids start with `{id}`"), "give more of it"))
            }
            (Some(target), _) => Ok(target),
            (None, Some(id)) => {
                Err(Failure::not_found(format!("nothing in the trash has the id `{id}`"), "see `pm undo --list`"))
            }
            (None, None) => Err(Failure::not_found(
                "there is nothing to undo",
                "the trash keeps merges and deletes for the time in trash.keep",
            )),
        }
    }

    /// Checks everything first, so that a refusal changes nothing.
    pub(super) fn undo_in(&self, hold: &Hold, bin: &Bin) -> Result<()> {
        match &bin.entry.what {
            What::Feature(shelved) => unshelve::check_has_room(hold, shelved)?,
            What::Agent { scope, member } if bins::now(hold, scope)?.member(&member.name).is_ok() => {
                return Err(Failure::conflict(
                    format!("there is another agent `{}` by now", member.name),
                    "delete that one first",
                ));
            }
            What::Records { places, .. } => {
                if let Some(taken) =
                    places.iter().map(|place| hold.project.state().join(place)).find(|path| path.exists())
                {
                    return Err(Failure::conflict(
                        format!("{} is in the way", taken.display()),
                        "move it away, then retry",
                    ));
                }
            }
            What::Rewind { feature, from, .. } => {
                drop(feat::Rewind::save_present(hold, &bins::now(hold, feature)?, from)?)
            }
            _ => {}
        }
        let base = match bin.entry.landing().filter(|_| !self.feature_only) {
            Some(landing) if self.revert => base::plan_revert(hold, landing)?,
            Some(landing) => base::check_can_move_back(&hold.git(MAIN), landing).map(|()| BaseUndo::MoveBack)?,
            None => BaseUndo::Leave,
        };
        hold.carry_out(&Intent::Restore { bin: bin.entry.id.clone(), base })
    }
}
