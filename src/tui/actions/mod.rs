//! Everything that the person can do. The keys, the footer, the palette, the help and the manual all
//! come from this table. A new action is a file here, with its `ACTIONS`, and a line below.

use super::app::App;
use super::cursor::Motion;
use super::list::Target;
use super::views;
use crate::model::address::Address;
use crate::model::snapshot::{AgentView, ProjectView};

macro_rules! table {
    ($($group:literal: $($file:ident,)*;)*) => {
        $($(pub mod $file;)*)*

        static GROUPS: &[(&str, &[&[Action]])] = &[$(($group, &[$($file::ACTIONS),*])),*];
    };
}

table! {
    "Work":
        attach,
        reply,
        dispatch,
        merge,
        landing,
        agent,
        autopilot,
        delete,
        undo,
        snooze,
        worktree,
        pull_request,
        project,
    ;
    "Review":
        review,
    ;
    "Finding your way":
        movement,
        marks,
        search,
        palette,
        command,
        general,
    ;
}

pub struct Action {
    /// Its name in the palette and in the `[keys]` table.
    pub name: &'static str,
    pub about: &'static str,
    /// Its default keys. With none it is in the palette alone.
    pub keys: &'static [&'static str],
    /// Its word in the footer, if it is there.
    pub(super) chip: Option<&'static str>,
    /// The title of the one view that it is for.
    pub(super) only_in: Option<&'static str>,
    pub(super) acts_on_row: bool,
    /// Whether that row may be another machine's.
    works_afar: bool,
    /// What it does in place of running, in the view or in an overlay.
    pub(super) motion: Option<Motion>,
    /// Why it is unavailable now. Cheap, since every frame asks; the operation checks again.
    check: fn(&App) -> Result<(), String>,
    pub(super) run: fn(&mut App),
}

/// Each heading of the help, with its actions.
pub fn groups() -> impl Iterator<Item = (&'static str, Vec<&'static Action>)> {
    let general = GROUPS.iter().map(|(group, files)| (*group, files.iter().copied().flatten().collect()));
    general.chain(views::ALL.iter().map(|view| (view.title, view.actions.iter().collect())))
}

pub fn all() -> impl Iterator<Item = &'static Action> {
    groups().flat_map(|(_, actions)| actions)
}

impl Action {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        keys: &'static [&'static str],
        run: fn(&mut App),
    ) -> Self {
        Self {
            name,
            about,
            keys,
            chip: None,
            only_in: None,
            acts_on_row: false,
            works_afar: false,
            motion: None,
            check: |_| Ok(()),
            run,
        }
    }

    pub(super) const fn chip(self, word: &'static str) -> Self {
        Self { chip: Some(word), ..self }
    }

    pub(super) const fn only_in(self, view: &'static str) -> Self {
        Self { only_in: Some(view), ..self }
    }

    pub(super) const fn when(self, check: fn(&App) -> Result<(), String>) -> Self {
        Self { check, ..self }
    }

    /// Like [`Self::when`], for one that must not act on a row that has just moved under the cursor.
    pub(super) const fn on_row(self, check: fn(&App) -> Result<(), String>) -> Self {
        Self { acts_on_row: true, check, ..self }
    }

    pub(super) const fn also_afar(self) -> Self {
        Self { works_afar: true, ..self }
    }

    pub(super) fn belongs_in(&self, view: &str) -> bool {
        self.only_in.is_none_or(|own| own == view)
    }

    pub(super) fn availability(&self, app: &App) -> Result<(), String> {
        if self.acts_on_row && !app.views.shows_rows() {
            return Err("Select something in the Agents view first.".into());
        }
        match app.target().filter(|_| self.acts_on_row).map(|target| target.project) {
            Some(ProjectView { machine: Some(machine), stale_since: Some(_), .. }) => {
                Err(format!("{machine} does not answer. pm goes on trying."))
            }
            Some(ProjectView { machine: Some(machine), .. }) if !self.works_afar => Err(format!(
                "That is not done on {machine} from here. Press {} to run a command there.",
                app.look.keys.first(&command::COMMAND)
            )),
            _ => (self.check)(app),
        }
    }
}

fn target(app: &App) -> Result<Target<'_>, String> {
    app.target().ok_or_else(|| match &*app.list.filter {
        "" => format!("There is no project yet. Press {} to add one.", app.look.keys.first(&project::NEW_PROJECT)),
        _ => "Nothing fits the filter.".into(),
    })
}

fn has_target(app: &App) -> Result<(), String> {
    target(app).map(drop)
}

fn feature(app: &App) -> Result<Target<'_>, String> {
    Some(target(app)?).filter(|target| !target.is_main()).ok_or_else(|| "Select a feature; main stays.".into())
}

fn has_feature(app: &App) -> Result<(), String> {
    feature(app).map(drop)
}

fn agent(app: &App) -> Result<(Address, &AgentView), String> {
    let target = target(app)?;
    target.address().zip(target.agent).ok_or_else(|| format!("{} has no agent.", target.label()))
}

fn has_agent(app: &App) -> Result<(), String> {
    agent(app).map(drop)
}

pub fn running_agent(app: &App) -> Result<(Address, &AgentView), String> {
    let (address, view) = agent(app)?;
    let stopped =
        || format!("{} is not running. Press {} to start it.", view.name, app.look.keys.first(&agent::RESTART));
    view.state.is_running().then_some((address, view)).ok_or_else(stopped)
}

/// `name in project/scope`.
fn describe(Address { name, scope, project }: &Address) -> String {
    format!("{name} in {project}/{scope}")
}

/// A form's text, unless it was left empty.
fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
