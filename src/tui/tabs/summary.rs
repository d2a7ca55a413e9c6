use super::reader::{Excerpt, Reader, Source, Subject};
use crate::model::Result;
use crate::model::transcript::{Entry, Kind, Page, Window};
use crate::ops::Context;
use crate::runtime::watcher::Change;
use crate::tui::actions::project::NOTES;
use crate::tui::app::App;
use crate::tui::list::Target;

pub fn open() -> Reader {
    Reader::of(&Source {
        title: "Summary",
        changes: Change::Summary,
        is_of_an_agent: false,
        follows: false,
        read,
        invitation,
    })
}

fn read(_: &Context, subject: &Subject, window: Window) -> Result<Excerpt> {
    let text = subject.project.summary(&subject.scope)?.text()?.unwrap_or_default();
    let passage = window.passage(0, text.as_bytes(), |_| vec![Entry::new(Kind::Agent, &text)]);
    Ok(Excerpt { page: Page { passages: passage.into_iter().collect(), ..Page::default() }, screen: None })
}

fn invitation(target: Target, app: &App) -> String {
    if target.is_main() {
        return format!("Only features have summaries. Press {} for the project's notes.", app.look.keys.first(&NOTES));
    }
    "No summary yet. Its team writes one before it says that the feature is ready.".into()
}
