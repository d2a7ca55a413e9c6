use std::cmp::Reverse;

use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use super::context::InProject;
use super::{Context, Operation, Unasked};
use crate::model::journal::Entry;
use crate::model::{Result, text};
use crate::store::Project;

/// List what was done, newest first, with the id by which `pm undo` takes it back
#[derive(Args, Default)]
pub struct Activity {
    /// Only what has all of these words
    pub words: Vec<String>,
    /// How many entries
    #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
    pub entries: usize,
    /// Of every project, as outside one
    #[arg(long, conflicts_with = "project")]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Happening {
    pub at: Timestamp,
    pub by: String,
    /// `project/scope`, or a deleted project's name.
    pub place: String,
    pub what: String,
    pub undo: Option<String>,
}

impl Happening {
    pub fn of(project: &Project, Entry { at, by, scope, change }: &Entry) -> Self {
        Self {
            at: *at,
            by: by.clone(),
            place: format!("{}/{scope}", project.name),
            what: change.describe(),
            undo: None,
        }
    }
}

impl Operation for Activity {
    const NAME: &'static str = "activity";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Happening>;

    fn run(self, cx: &Context) -> Result<Vec<Happening>> {
        let mut all = Vec::new();
        let projects = match if self.all { None } else { cx.project_if_any(&self.within)? } {
            Some(project) => vec![project],
            None => {
                all.extend(deleted_projects(cx)?.filter(|happening| self.wants(happening)));
                cx.projects()?
            }
        };
        all.extend(cx.readable(projects.iter().map(|project| self.of_project(cx, project))).into_iter().flatten());
        all.sort_by_key(|happening| Reverse(happening.at));
        all.truncate(self.entries);
        Ok(all)
    }
}

impl Activity {
    fn wants(&self, Happening { by, place, what, .. }: &Happening) -> bool {
        text::has_words(&format!("{place} {by} {what}"), &self.words.join(" "))
    }

    fn of_project(&self, cx: &Context, project: &Project) -> Result<Vec<Happening>> {
        let bins = cx.readable(project.trash().all()?);
        let tell = |entry: &Entry| Happening {
            undo: bins.iter().find(|bin| entry.change.is_kept_in(&bin.entry)).map(|bin| bin.entry.id.clone()),
            ..Happening::of(project, entry)
        };
        let entries = project.journal(self.entries, |entry| self.words.is_empty() || self.wants(&tell(entry)))?;
        Ok(entries.iter().map(tell).collect())
    }
}

/// Their journals went into the trash with them.
fn deleted_projects(cx: &Context) -> Result<impl Iterator<Item = Happening>> {
    Ok(cx.readable(cx.dirs.trash().all()?).into_iter().map(|bin| bin.entry).map(|entry| Happening {
        at: entry.at,
        by: entry.by,
        place: entry.project,
        what: "deleted the project".into(),
        undo: Some(entry.id),
    }))
}
