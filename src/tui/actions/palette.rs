use super::{Action, command};
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::overlay::picker::{Item, Picker};
use crate::tui::views::{self, agents};

pub const ACTIONS: &[Action] = &[PALETTE];

pub const PALETTE: Action = Action::new("palette", "Find any action, scope or pm command by name", &[":"], run);

fn run(app: &mut App) {
    let selected = app.list.selected().cloned();
    let of_action = |action: &'static Action| {
        let meant = selected.clone();
        let invoke = move |app: &mut App| {
            // The list lives on behind the palette.
            if app.list.selected().zip(meant.as_ref()).is_some_and(|(row, meant)| !row.is_of_the_scope_of(meant)) {
                app.list.displace();
            }
            app.invoke(action);
        };
        let key = app.look.keys.of(action).next().unwrap_or_default().into();
        Item { key, obstacle: action.availability(app).err(), ..Item::new(action.name, action.about, invoke) }
    };
    let actions = super::all()
        .filter(|action| {
            action.belongs_in(app.views.title())
                && action.motion.is_none()
                && ![PALETTE.name, agents::RELEASE_KEYS.name].contains(&action.name)
        })
        .map(of_action);
    let scopes = app.snapshot.scopes().map(|(project, scope)| {
        let row = Row::of_scope(&project.name, &scope.name);
        Item::new(
            format!("{}/{}", project.name, scope.name),
            format!("Go there: {}", app.look.glyphs.of_scope(scope)),
            move |app| go_to(app, &row),
        )
    });
    let others = scopes.chain(command::items()).map(|item| Item { is_minor: true, ..item });
    app.open(Picker::new("Commands", actions.chain(others).collect()));
}

pub fn go_to(app: &mut App, row: &Row) {
    if !app.views.shows_rows() {
        views::show(app, agents::TITLE);
    }
    app.set_filter("");
    app.list.choose(row);
}
