use super::Action;
use crate::tui::app::App;
use crate::tui::cursor::Motion;
use crate::tui::views::{self, agents};

pub const ACTIONS: &[Action] = &[
    moving("down", "Move down", &["j", "down"], Motion::Lines(1)),
    moving("up", "Move up", &["k", "up"], Motion::Lines(-1)),
    moving("left", "Move left", &["h", "left"], Motion::Across(-1)),
    moving("right", "Move right", &["l", "right"], Motion::Across(1)),
    moving("first", "Go to the top", &["g", "home"], Motion::Start),
    LAST,
    moving("half-page-down", "Move half a page down", &["ctrl-d"], Motion::HalfPages(1)),
    moving("half-page-up", "Move half a page up", &["ctrl-u"], Motion::HalfPages(-1)),
    NEXT_PANEL,
    NEXT_NEED,
];

pub const LAST: Action = moving("last", "Go to the end, and follow a conversation", &["G", "end"], Motion::End);
pub const NEXT_PANEL: Action = moving("next-panel", "Go to the next panel", &["tab", "backtab"], Motion::NextPanel);

pub const NEXT_NEED: Action =
    Action::new("next-need", "Go to the most urgent need, or from one to the next", &["."], next_need)
        .when(|app| app.snapshot.needs().first().map(drop).ok_or_else(|| "Nothing needs you.".into()));

const fn moving(name: &'static str, about: &'static str, keys: &'static [&'static str], motion: Motion) -> Action {
    Action { motion: Some(motion), ..Action::new(name, about, keys, |_| {}) }
}

fn next_need(app: &mut App) {
    if !app.views.shows_rows() {
        views::show(app, agents::TITLE);
    }
    if app.list.needs() == 0 {
        app.set_filter("");
    }
    let next = Some(app.list.cursor + 1).filter(|&next| next < app.list.needs()).unwrap_or_default();
    app.list.step(next.cast_signed() - app.list.cursor.cast_signed());
    app.views.get::<agents::Agents>().is_in_detail = false;
}
