use super::reader::{Reader, Source, Subject};
use crate::model::Result;
use crate::model::transcript::{Entry, Kind, Page, Window};
use crate::ops::Context;
use crate::ops::call::{Excerpt, Reading};
use crate::runtime::watcher::Change;
use crate::store::Project;
use crate::tui::actions::project::NOTES;
use crate::tui::app::App;
use crate::tui::list::Target;

pub const TITLE: &str = "Summary";

pub fn open() -> Reader {
    Reader::of(&Source {
        title: TITLE,
        changes: Change::Summary,
        is_of_an_agent: false,
        follows: false,
        read,
        invitation,
    })
}

pub fn text(cx: &Context, project: &Project, scope: &str, is_afar: bool) -> Result<Option<String>> {
    if is_afar {
        Reading::Summary { scope: scope.into() }.of(cx, &project.name)
    } else {
        project.summary(scope)?.text()
    }
}

fn read(cx: &Context, subject: &Subject, window: Window) -> Result<Excerpt> {
    let text = text(cx, &subject.project, &subject.scope, subject.is_afar)?.unwrap_or_default();
    let passage = window.passage(0, text.as_bytes(), |_| vec![Entry::new(Kind::Agent, &text)]);
    Ok(Excerpt { page: Page { passages: passage.into_iter().collect(), ..Page::default() }, ..Excerpt::default() })
}

fn invitation(target: Target, app: &App) -> String {
    if target.is_main() {
        return format!("Only features have summaries. Press {} for the project's notes.", app.look.keys.first(&NOTES));
    }
    "No summary yet. Its team writes one before it says that the feature is ready.".into()
}
