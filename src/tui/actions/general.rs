use super::Action;
use crate::tui::app::App;
use crate::tui::overlay::notice::{Notice, Paragraph};
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] = &[HELP, QUIT];

pub const HELP: Action = Action::new("help", "List the keys", &["?"], help);
pub const QUIT: Action =
    Action::new("quit", "Leave the dashboard; the agents go on", &["q", "ctrl-c"], |app| app.is_leaving = true);

fn help(app: &mut App) {
    let keys = &app.look.keys;
    let line =
        |keys: String, about: &str| Paragraph { mark: format!("  {keys:<15} "), ..Paragraph::new(Role::Base, about) };
    let mut paragraphs = Vec::new();
    let mut groups: Vec<_> = super::groups().collect();
    groups.sort_by_key(|(group, _)| app.views.shows_rows() || *group != app.views.title());
    for (group, actions) in groups {
        paragraphs.push(Paragraph::new(
            Role::Person,
            if paragraphs.is_empty() { group.into() } else { format!("\n{group}") },
        ));
        for action in actions {
            let bound = keys.of(action).collect::<Vec<_>>().join(" ");
            paragraphs.push(line(if bound.is_empty() { keys.first(action) } else { bound }, action.about));
        }
    }
    paragraphs.push(Paragraph::new(Role::Person, "\nIn tmux"));
    paragraphs.push(line(format!("prefix {}", app.look.tmux_key), "Come back here, or open the dashboard in a popup"));
    app.open(Notice::new("Keys", paragraphs));
}
