use super::Action;
use crate::tui::overlay::notice::Notice;

pub const HELP: Action = Action {
    in_footer: true,
    ..Action::plain("help", "List the keys", |app| app.open(Notice::of_keys(&app.keys, &app.tmux_key)))
};

pub const QUIT: Action = Action {
    in_footer: true,
    ..Action::plain("quit", "Leave the dashboard; the agents go on", |app| app.is_leaving = true)
};
