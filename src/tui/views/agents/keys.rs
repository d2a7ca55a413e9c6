//! The actions of the Agents view itself.

use super::{Agents, TITLE, with_reader};
use crate::tui::actions::{self, Action};
use crate::tui::app::App;
use crate::tui::cursor::Motion;
use crate::tui::list::Row;
use crate::tui::tabs::pane::{self, Typist};
use crate::tui::views;

pub const ACTIONS: &[Action] = &[
    Action::new("agents", "Show the agents and what needs you", &["1"], |app| views::show(app, TITLE)),
    own("next-tab", "Show the next tab of the detail", &["]"], |app| app.views.get::<Agents>().turn_tabs(1))
        .chip("tab"),
    own("previous-tab", "Show the tab before", &["["], |app| app.views.get::<Agents>().turn_tabs(-1)),
    own("scroll-down", "Scroll the detail down", &["pagedown", "J"], |app| scroll(app, 1)),
    own("scroll-up", "Scroll the detail up", &["pageup", "K"], |app| scroll(app, -1)),
    own("zoom", "Give the detail the whole screen, or take that back", &["+"], |app| {
        app.views.get::<Agents>().is_zoomed ^= true
    }),
    own("fold", "Unfold or fold the lowest tool call on screen", &["z"], |app| {
        with_reader(app, |reader| reader.lowest_call().into_iter().for_each(|call| reader.toggle(call)));
    }),
    own("fold-all", "Unfold or fold every tool call", &["Z"], |app| {
        with_reader(app, |reader| {
            reader.folds.all_open ^= true;
            reader.folds.toggled.clear();
        });
    }),
    own("older-match", "Go to the match before, of what was found in the detail", &["ctrl-p"], |app| {
        with_reader(app, |reader| reader.find.step(true));
    }),
    own("newer-match", "Go to the match after", &["ctrl-n"], |app| with_reader(app, |reader| reader.find.step(false))),
    PASS_KEYS,
    RELEASE_KEYS,
];

pub const PASS_KEYS: Action = own("pass-keys", "Type into the agent's pane from here", &["p"], pass_keys)
    .on_row(|app| actions::running_agent(app).map(drop));

pub const RELEASE_KEYS: Action = own("release-keys", "Stop typing into the pane", &["ctrl-q"], |_| {})
    .when(|_| Err("Your keys are going to the dashboard already.".into()));

const fn own(name: &'static str, about: &'static str, keys: &'static [&'static str], run: fn(&mut App)) -> Action {
    Action::new(name, about, keys, run).only_in(TITLE)
}

fn scroll(app: &mut App, half_pages: isize) {
    app.views.get::<Agents>().tab().steer(Motion::HalfPages(half_pages));
}

fn pass_keys(app: &mut App) {
    let Some((agent, pane)) = app.target().and_then(|target| target.address().zip(target.agent?.live_pane())) else {
        return;
    };
    // A scope's row could come to stand for another of its agents.
    app.list.choose(&Row::of_agent(&agent, &app.snapshot));
    app.views.get::<Agents>().show_tab(pane::TITLE);
    let was_zoomed = std::mem::replace(&mut app.views.get::<Agents>().is_zoomed, true);
    app.open(Typist::new(agent.name, pane, was_zoomed));
}
