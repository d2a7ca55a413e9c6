use super::reader::{Reader, Source, Subject};
use crate::model::Result;
use crate::model::transcript::{Entry, Kind, Page, Passage, Window};
use crate::ops::Context;
use crate::ops::call::Excerpt;
use crate::ops::msg::history::{self, History, Letter};
use crate::runtime::watcher::Change;
use crate::tui::actions::reply::MESSAGE;
use crate::tui::app::App;
use crate::tui::list::Target;

pub const TITLE: &str = "Mail";

pub fn open() -> Reader {
    Reader::of(&Source { title: TITLE, changes: Change::Mail, is_of_an_agent: false, follows: true, read, invitation })
}

fn read(cx: &Context, Subject { project, scope, .. }: &Subject, window: Window) -> Result<Excerpt> {
    let History { letters, more_before, more_after } = history::of_scope(cx, project, scope, window)?;
    let short = |address: &str| address.trim_suffix(&format!("@{scope}")).to_owned();
    let passage = |letter: &Letter| {
        let (envelope, (name, home)) = (&letter.message.envelope, &letter.to);
        let (from, to) = (short(&envelope.from), short(&format!("{name}@{home}")));
        let (sent, unread) =
            (crate::sys::local_time(envelope.sent, "%a %H:%M"), if letter.is_unread { " · unread" } else { "" });
        let heading = Entry::new(Kind::Person, &format!("{from} → {to} · {sent}{unread}"));
        Passage::new(letter.position(), vec![heading, Entry::new(Kind::Agent, &letter.message.body)])
    };
    Ok(Excerpt {
        page: Page { passages: letters.iter().filter_map(passage).collect(), more_before, more_after },
        ..Excerpt::default()
    })
}

fn invitation(_: Target, app: &App) -> String {
    format!("No mail here yet. Press {} to send some.", app.look.keys.first(&MESSAGE))
}
