//! The journal of every project, newest first, with undo for what the trash still holds.

use std::rc::Rc;

use ratatui::layout::{Margin, Rect};

use super::{Kind, View};
use crate::ops::Operation;
use crate::ops::activity::{self, Happening};
use crate::runtime::watcher::Change;
use crate::tui::actions::{Action, undo};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click, row_width};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::query::Query;
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{self, cell, column};

const TITLE: &str = "Activity";
pub const VIEW: Kind = Kind {
    title: TITLE,
    open: super::open::<Activity>,
    shows_rows: false,
    actions: &[
        Action::new("activity", "Show what was done, and by whom", &["5"], |app| super::show(app, TITLE)),
        UNDO_THIS,
    ],
};

const UNDO_THIS: Action = Action::new("undo-this", "Take back the selected entry", &["u", "enter"], |app| {
    undo::offer(app, undoable(app).ok());
})
.only_in(TITLE)
.chip("undo this")
.when(|app| undoable(app).map(drop));

/// How many more entries are read whenever the cursor comes near the last.
const BATCH: usize = 200;
const TIME_COLUMNS: usize = 14;
const UNDO_COLUMNS: usize = 7;

/// The filter, how many entries, and what tells that the journal or the trash has changed.
type Question = (String, usize, u64, usize);

#[derive(Default)]
pub struct Activity {
    query: Query<Question, Vec<Happening>>,
    cursor: Cursor,
    /// Once the person has chosen an entry, the cursor stays on it as newer ones come.
    chosen: Option<Happening>,
    /// The entry that the cursor was last drawn on.
    shown: Option<Happening>,
}

fn undoable(app: &App) -> Result<String, String> {
    let none = || "That cannot be undone. Merges, deletes and rewinds can, while they are in the trash.".into();
    let view = app.views.get::<Activity>();
    view.chosen.as_ref().or(view.shown.as_ref()).and_then(|entry| entry.undo.clone()).ok_or_else(none)
}

impl View for Activity {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let (inside, theme) = (canvas.panel(TITLE, true, area), canvas.theme);
        let wanted = (self.cursor.at / BATCH + 2) * BATCH;
        let question = (app.list.filter.clone(), wanted, app.revision(Change::Journal), app.snapshot.projects.len());
        let read = |cx: &_, (filter, entries, ..): &Question| {
            activity::Activity { words: vec![filter.clone()], entries: *entries, all: true, ..Default::default() }
                .run(cx)
        };
        let Some(answer) = self.query.ask(app, question, read) else { return };
        let (entries, width) = (&answer.value, row_width(inside));
        canvas.fault(answer.fault.as_ref(), area);
        if entries.is_empty() {
            canvas.invitation(
                "Nothing to show. What you and the agents do is listed here.",
                inside.inner(Margin::new(1, 0)),
            );
        }
        let is_chosen = |entry: &Happening| {
            self.chosen.as_ref().is_some_and(|chosen| (chosen.at, &chosen.place) == (entry.at, &entry.place))
        };
        let place = entries.iter().position(is_chosen);
        (self.cursor.at, self.chosen) = (place.unwrap_or_default(), place.map(|place| entries[place].clone()));
        self.shown = entries.get(self.cursor.at).cloned();

        let places = parts::column_width(entries.iter().map(|entry| &*entry.place), width / 4);
        let actors = parts::column_width(entries.iter().map(actor), width / 5);
        for (row, index) in inside.rows().zip(self.cursor.window(entries.len(), inside.height.into())) {
            let entry = entries[index].clone();
            let spans = [
                column(&crate::sys::local_time(entry.at, "%b %d %H:%M"), TIME_COLUMNS, theme[Role::Muted]),
                column(&entry.place, places, theme[Role::Person]),
                column(actor(&entry), actors, theme[Role::Tool]),
                column(
                    &entry.what,
                    width.saturating_sub(TIME_COLUMNS + places + actors + UNDO_COLUMNS),
                    theme[Role::Base],
                ),
                cell(if entry.undo.is_some() { "↶ undo" } else { "" }, UNDO_COLUMNS, theme[Role::Accent]),
            ];
            canvas.row(spans, index == self.cursor.at, row);
            canvas.on_click(
                row,
                Click::Select(Rc::new(move |app| app.views.get::<Self>().chosen = Some(entry.clone())), &UNDO_THIS),
            );
        }
    }

    fn steer(&mut self, motion: Motion, _: &mut App) {
        let Some(answer) = self.query.latest() else { return };
        self.cursor.steer(motion, answer.value.len());
        self.chosen = answer.value.get(self.cursor.at).cloned();
    }

    fn hide(&mut self) {
        *self = Self::default();
    }
}

/// An agent of the place itself needs no more than its name.
fn actor(Happening { by, place, .. }: &Happening) -> &str {
    by.split_once('@').filter(|(_, scope)| place.ends_with(&format!("/{scope}"))).map_or(by, |(name, _)| name)
}
