//! News of a release, and the row that installs it.

use super::Settings;
use super::entries::Entry;
use crate::model::{IoContext, Result};
use crate::ops::agent::Verdict;
use crate::ops::update::{self, Release, Update, Updated};
use crate::ops::{Context, Operation};
use crate::present::Present;
use crate::sys::{env, succession};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::query::Query;

pub const ROW: &str = "pm update";
const ABOUT: &str = "Install a newer release of pm, and restart stale agents";
pub const UPGRADE: Action = Action::new("upgrade", ABOUT, &[], offer);

/// Asked again when the config or the hour has changed, and only as a frame is drawn, so it needs no timer.
#[derive(Default)]
pub struct Lookout(Query<(u64, i64), Option<String>>);

impl Lookout {
    pub fn row(&self) -> Entry {
        let value =
            self.0.latest().and_then(|answer| answer.value.clone()).unwrap_or_else(|| "look for a release".into());
        Entry { key: ROW.into(), setting: None, value, tier: None, about: ABOUT }
    }
}

/// A few words, if there is a later pm than this one.
pub fn news(app: &App) -> Option<String> {
    // The demo's home is new each time, and would not remember that it has looked.
    app.options.banner.is_none().then_some(())?;
    let look = |cx: &Context, _: &_| {
        if env::was_replaced() {
            return Ok(Some("reopen for the new pm".into()));
        }
        Ok(update::daily_look(cx)?.map(|version| format!("{version} is out")))
    };
    let question = (app.configured, app.cx.now().as_second() / 3600);
    app.views.get::<Settings>().releases.0.ask(app, question, look)?.value.clone()
}

pub fn offer(app: &mut App) {
    if env::was_replaced() {
        let consequence = "A new pm is installed, and this is still the old one. Agents are not disturbed.";
        return app.open_behind(Confirm::new("Reopen the dashboard?".into(), consequence, reopen));
    }
    let preview = |cx: &Context| Update { dry_run: true, ..Update::default() }.run(cx);
    app.jobs.start("Looking for a release", preview, |app, preview| match preview {
        Ok(preview) => confirm(app, preview),
        Err(failure) => app.fail(failure),
    });
}

fn confirm(app: &mut App, mut preview: Updated) {
    let has_stale =
        preview.refreshed.agents.iter().flatten().any(|one| matches!(one.verdict, Verdict::Deferred { .. }));
    let (question, update) = match &preview.release {
        Release::Available { version, location, .. } => {
            (format!("Install pm {version}?"), Update { agreed: Some(location.clone()), ..Update::default() })
        }
        _ if has_stale => ("Restart the stale agents?".into(), Update { local: true, ..Update::default() }),
        _ => return show(app, Ok(preview)),
    };
    // The question cannot be scrolled, so a long list of agents is cut.
    let unlisted = preview.refreshed.agents.as_mut().map_or(0, |agents| agents.drain(agents.len().min(6)..).count());
    let more = if unlisted > 0 { format!("\nAnd {unlisted} more.") } else { String::new() };
    app.open_behind(Confirm::new(question, preview.present() + &more, |app| {
        app.jobs.start("Updating", |cx| update.run(cx), show);
    }));
}

/// Each box waits behind the one before, and all of them behind whatever the person has opened meanwhile.
fn show(app: &mut App, updated: Result<Updated>) {
    app.reconfigure();
    app.report(updated.as_ref().map(|updated| format!("{ROW}\n{}", updated.present())).map_err(Clone::clone));
    updated.iter().flat_map(Present::problems).for_each(|problem| app.fail(problem.clone()));
    if env::was_replaced() {
        offer(app);
    }
}

fn reopen(app: &mut App) {
    if !app.jobs.running.is_empty() {
        return app.refuse("Something is still under way. Reopen when it is done.");
    }
    app.lend(|| Err(succession::hand_over()).cannot("start the new pm"));
}
