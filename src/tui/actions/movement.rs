use super::Action;
use crate::tui::app::{App, Focus};

pub const DOWN: Action = Action::plain("down", "Move down", |app| step(app, 1));
pub const UP: Action = Action::plain("up", "Move up", |app| step(app, -1));
pub const HALF_PAGE_DOWN: Action =
    Action::plain("half-page-down", "Move half a page down", |app| step(app, half_page(app, app.focus)));
pub const HALF_PAGE_UP: Action =
    Action::plain("half-page-up", "Move half a page up", |app| step(app, -half_page(app, app.focus)));

pub const FIRST: Action = Action::plain("first", "Go to the top", |app| match app.focus {
    Focus::List => app.list.step(isize::MIN),
    Focus::Conversation => app.conversation.go_to_start(),
});

pub const LAST: Action = Action::plain("last", "Go to the end, and follow a conversation", |app| match app.focus {
    Focus::List if app.conversation.is_following() => app.list.step(isize::MAX),
    _ => app.conversation.go_to_end(),
});

pub const NEXT_PANEL: Action = Action::plain("next-panel", "Switch between the list and the conversation", |app| {
    app.focus = if app.focus == Focus::List { Focus::Conversation } else { Focus::List };
});

pub const SCROLL_DOWN: Action = Action::plain("scroll-down", "Scroll the conversation down", |app| {
    app.conversation.scroll(half_page(app, Focus::Conversation));
});

pub const SCROLL_UP: Action = Action::plain("scroll-up", "Scroll the conversation up", |app| {
    app.conversation.scroll(-half_page(app, Focus::Conversation));
});

fn step(app: &mut App, by: isize) {
    match app.focus {
        Focus::List => app.list.step(by),
        Focus::Conversation => app.conversation.scroll(by),
    }
}

fn half_page(app: &App, panel: Focus) -> isize {
    let height = if panel == Focus::List { app.list.height } else { app.conversation.height() };
    (height / 2).max(1).cast_signed()
}
