//! A table of every setting, which edits the config files themselves.

mod edit;
mod entries;
pub mod release;

use std::rc::Rc;

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Span;
use strum::IntoEnumIterator;

use self::entries::Entry;
use super::{Kind, View};
use crate::model::{IoContext, text};
use crate::ops::config::InFile;
use crate::ops::context::InProject;
use crate::store::{Project, config, file};
use crate::sys::interactive;
use crate::tui::actions::{Action, movement::NEXT_PANEL};
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, Click, row_width};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::query::Query;
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{self, cell, column};

const TITLE: &str = "Settings";
pub const VIEW: Kind = Kind {
    title: TITLE,
    open: super::open::<Settings>,
    shows_rows: false,
    actions: &[
        Action::new("settings", "Show and change the settings", &["0"], |app| super::show(app, TITLE)),
        CHANGE,
        Action::new("unset", "Take the selected setting out of the file", &["x", "backspace"], |app| {
            match selected(app) {
                Some((entry, _)) if entry.key == release::ROW => app.refuse("That is not in any file."),
                Some((entry, file)) => edit::write(app, entry.key, None, file),
                None => {}
            }
        })
        .only_in(TITLE)
        .chip("unset"),
        Action::new("edit-file", "Open the config file in your editor", &["e"], edit_file)
            .only_in(TITLE)
            .chip("edit file"),
        Action::new("theme", "Choose a theme, seeing each as you go", &[], edit::pick_theme),
        release::UPGRADE,
    ],
};

const CHANGE: Action = Action::new("change", "Change the selected setting", &["enter", "space"], |app| {
    selected(app).into_iter().for_each(|(entry, file)| edit::edit(app, entry, file));
})
.only_in(TITLE)
.chip("change");

const SOURCE_COLUMNS: usize = 9;
/// From this width each row has its description beside it.
const ROOMY: usize = 110;

#[derive(Default)]
pub struct Settings {
    /// The project whose file is edited, or none for the global one.
    project: Option<String>,
    query: Query<(Option<String>, u64), Vec<Entry>>,
    cursor: Cursor,
    releases: release::Lookout,
}

fn file_of(project: Option<String>) -> InFile {
    InFile { global: project.is_none(), within: InProject { project } }
}

fn selected(app: &App) -> Option<(Entry, InFile)> {
    let view = app.views.get::<Settings>();
    Some((view.entries(app).get(view.cursor.at)?.clone(), file_of(view.project.clone())))
}

fn edit_file(app: &mut App) {
    let name = app.views.get::<Settings>().project.clone();
    let project = app.snapshot.own_projects().find(|view| Some(&view.name) == name.as_ref()).map(Project::of);
    let (path, dir) = (config::path(&app.cx.dirs, project.as_ref()), app.cx.dirs.config.clone());
    app.lend(move || file::create_dir(&dir).and_then(|()| interactive::edit(&path)).cannot_at("edit", &path));
}

impl Settings {
    fn entries(&self, app: &App) -> Vec<Entry> {
        let answer = self.query.latest().filter(|answer| answer.question.0 == self.project);
        let Some(settings) = answer.as_ref().map(|answer| &answer.value).filter(|all| !all.is_empty()) else {
            return Vec::new();
        };
        let fits = |entry: &Entry| text::has_words(&format!("{} {}", entry.key, entry.about), &app.list.filter);
        let update = self.project.is_none().then(|| self.releases.row());
        update.into_iter().chain(settings.iter().cloned()).filter(fits).collect()
    }

    fn draw_table(&mut self, canvas: &mut Canvas, area: Rect, entries: &[Entry]) {
        let (width, theme) = (row_width(area), canvas.theme);
        let keys = parts::column_width(entries.iter().map(|entry| &*entry.key), width / 2);
        let values = if width < ROOMY { width.saturating_sub(keys + SOURCE_COLUMNS) } else { 26 };
        for (row, index) in area.rows().zip(self.cursor.window(entries.len(), area.height.into())) {
            let Entry { key, setting, value, tier, about } = &entries[index];
            let spans = [
                column(
                    key,
                    keys,
                    theme[if setting.is_some() || key == release::ROW { Role::Base } else { Role::Error }],
                ),
                column(
                    if value.is_empty() { "–" } else { value },
                    values,
                    theme[if tier.is_some() { Role::Accent } else { Role::Muted }],
                ),
                cell(&tier.map_or_default(|tier| tier.to_string()), SOURCE_COLUMNS, theme[Role::Muted]),
                cell(about, width.saturating_sub(keys + values + SOURCE_COLUMNS), theme[Role::Muted]),
            ];
            canvas.row(spans, index == self.cursor.at, row);
            canvas.on_click(row, Click::Select(Rc::new(move |app| app.views.get::<Self>().cursor.at = index), &CHANGE));
        }
    }
}

impl View for Settings {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let read = |cx: &_, (project, _): &(Option<String>, _)| entries::read(cx, &file_of(project.clone()));
        let answer = self.query.ask(app, (self.project.clone(), app.configured), read);
        let [table, below] = area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(4)]));
        let title = self
            .project
            .as_ref()
            .map_or_else(|| "Settings of every project".into(), |name| format!("Settings of {name} alone"));
        let (inside, entries) = (canvas.panel(&title, true, table), self.entries(app));
        canvas.chip_at_end(Chip::of_action(&NEXT_PANEL, "next file", canvas.look), canvas::upper_edge(table));
        self.draw_table(canvas, inside, &entries);
        match answer.as_ref().and_then(|answer| answer.fault.as_ref()) {
            Some(fault) if entries.is_empty() => canvas.invitation(&fault.to_string(), inside.inner(Margin::new(1, 0))),
            None if entries.is_empty() && !app.list.filter.is_empty() => {
                canvas.invitation("No setting fits the filter.", inside.inner(Margin::new(1, 0)));
            }
            fault => canvas.fault(fault, table),
        }

        let Some(entry) = entries.get(self.cursor.at) else {
            canvas.panel("About", false, below);
            return;
        };
        let (inside, theme) = (canvas.panel(&entry.key, false, below).inner(Margin::new(1, 0)), canvas.theme);
        let samples = Role::iter().flat_map(|role| [Span::styled(role.to_string(), theme[role]), Span::raw(" ")]);
        let lines = match &*entry.key {
            crate::model::setting::THEME => {
                parts::flow(&samples.collect::<Vec<_>>(), &Default::default(), inside.width)
            }
            _ => parts::wrap(&format!("{}.", entry.about), inside.width, theme[Role::Base]),
        };
        canvas.lines(lines, inside);
    }

    fn steer(&mut self, motion: Motion, app: &mut App) {
        let step = match motion {
            Motion::NextPanel => 1,
            Motion::Across(step) => step,
            _ => return self.cursor.steer(motion, self.entries(app).len()),
        };
        let files: Vec<_> =
            [None].into_iter().chain(app.snapshot.own_projects().map(|project| Some(project.name.clone()))).collect();
        let place = files.iter().position(|file| *file == self.project).unwrap_or_default() + files.len();
        (self.project, self.cursor.at) = (files[place.saturating_add_signed(step) % files.len()].clone(), 0);
    }
}
