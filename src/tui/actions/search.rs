//! Narrowing a view, finding text in the detail, and finding it everywhere.

use crossterm::event::KeyCode;
use ratatui::text::Line;

use super::{Action, palette};
use crate::model::needle::Needle;
use crate::ops::Operation;
use crate::ops::context::InScope;
use crate::ops::search::{self, Found, Hit};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Click, row_width};
use crate::tui::cursor::Cursor;
use crate::tui::input::Stroke;
use crate::tui::list::Row;
use crate::tui::overlay::bar::Bar;
use crate::tui::overlay::{self, Flow, Overlay, picker};
use crate::tui::query::Query;
use crate::tui::tabs::reader::Find;
use crate::tui::tabs::{conversation, mail};
use crate::tui::theme::Role;
use crate::tui::views;
use crate::tui::views::agents::{self, Agents};
use crate::tui::widgets::field::Field;
use crate::tui::widgets::parts;

pub const ACTIONS: &[Action] = &[
    FILTER,
    Action::new("search", "Find text in every agent's conversation and mail", &["ctrl-f"], |app| {
        app.open(Search::default())
    }),
];

pub const FILTER: Action =
    Action::new("filter", "Filter the view; in the detail, find text there", &["/"], filter).chip("filter");

const HITS_OF_EACH: u16 = 20;
const ROWS: usize = 24;

fn filter(app: &mut App) {
    let is_in_text = app.views.title() == agents::TITLE && {
        let mut view = app.views.get::<Agents>();
        view.has_detail_focus() && view.reader().is_some()
    };
    if is_in_text {
        return app.open(Bar {
            label: "Find",
            field: Field::line(""),
            hints: &[("ctrl-p", "older"), ("ctrl-n", "newer"), ("enter", "stay here"), ("esc", "clear")],
            on_change: |app, words| agents::with_reader(app, |reader| reader.find.look_for(words)),
            on_move: |app, motion| agents::with_reader(app, |reader| reader.find.step(motion.distance(1) < 0)),
        });
    }
    let mut field = Field::line("");
    field.set(&app.list.filter);
    let hints = &[("enter", "keep"), ("esc", "clear")];
    app.open(Bar { label: "Filter", field, hints, on_change: App::set_filter, on_move: views::steer });
}

struct Search {
    field: Field,
    query: Query<String, Found>,
    cursor: Cursor,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            field: Field::line("Text from any conversation or mail"),
            query: Query::default(),
            cursor: Cursor::default(),
        }
    }
}

impl Search {
    fn go_to_hit(&self, app: &mut App) -> Option<()> {
        let answer = self.query.latest()?;
        let (Hit { agent, mail_from, position, .. }, needle) =
            (answer.value.hits.get(self.cursor.at)?, Needle::new(&answer.question).ok()?);
        views::show(app, agents::TITLE);
        palette::go_to(app, &Row::of_agent(agent, &app.snapshot));
        let mut view = app.views.get::<Agents>();
        view.show_tab(if mail_from.is_some() { mail::TITLE } else { conversation::TITLE });
        view.is_in_detail = true;
        let reader = view.reader()?;
        reader.turn_to(app.target()?);
        reader.find = Find::at(needle, *position);
        reader.go_to(*position);
        Some(())
    }
}

impl Overlay for Search {
    fn draw(&mut self, canvas: &mut Canvas, app: &App) {
        let (text, theme) = (self.field.text(), canvas.theme);
        let answer = self.query.ask(app, text.clone(), |cx, text| match text.is_empty() {
            true => Ok(Found::default()),
            false => search::Search { text: text.clone(), limit: HITS_OF_EACH, place: InScope::default() }.run(cx),
        });
        let title = match answer.as_ref().filter(|answer| answer.question == text) {
            _ if text.is_empty() => "Search".into(),
            Some(answer) => {
                format!("Search: {}{} found", answer.value.hits.len(), if answer.value.has_more { "+" } else { "" })
            }
            None => "Search: looking…".into(),
        };
        let inside = overlay::window(canvas, &title, &[("enter", "go there"), ("esc", "close")], ROWS);
        let list = picker::prompt(canvas, &mut self.field, inside);
        let Some((answer, needle)) =
            answer.and_then(|answer| Needle::new(&answer.question).ok().map(|needle| (answer, needle)))
        else {
            return;
        };
        canvas.fault(answer.fault.as_ref(), inside.outer(ratatui::layout::Margin::new(2, 1)));

        let (hits, width) = (&answer.value.hits, row_width(list));
        let places: Vec<_> =
            hits.iter().map(|Hit { agent, .. }| format!("{}/{} {}", agent.project, agent.scope, agent.name)).collect();
        let columns = parts::column_width(places.iter().map(String::as_str), width * 2 / 5);
        for (row, index) in list.rows().zip(self.cursor.window(hits.len(), list.height.into())) {
            let source = if hits[index].mail_from.is_some() { canvas.look.glyphs.mail() } else { ' ' };
            let excerpt =
                Line::from(parts::cell(&hits[index].excerpt, width.saturating_sub(columns + 2), theme[Role::Base]));
            let lead = [
                parts::column(&places[index], columns, theme[Role::Tool]),
                parts::cell(&source.to_string(), 2, theme[Role::Muted]),
            ];
            canvas.row(lead.into_iter().chain(parts::lit(&excerpt, &needle, theme)), index == self.cursor.at, row);
            canvas.on_click(row, Click::Item(index));
        }
    }

    fn handle(&mut self, stroke: &Stroke, app: &mut App) -> Flow {
        match (stroke, stroke.plain(), stroke.motion()) {
            (_, Some(KeyCode::Esc), _) => return Flow::Close,
            (_, Some(KeyCode::Enter), _) => return self.go_to_hit(app).map_or(Flow::Stay, |()| Flow::Close),
            (Stroke::Item(index), ..) => {
                self.cursor.at = *index;
                return self.go_to_hit(app).map_or(Flow::Stay, |()| Flow::Close);
            }
            (.., Some(motion)) => {
                self.cursor.steer(motion, self.query.latest().map_or(0, |answer| answer.value.hits.len()))
            }
            _ => {
                self.field.handle(stroke, app);
                self.cursor.at = 0;
            }
        }
        Flow::Stay
    }
}
