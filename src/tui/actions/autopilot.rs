//! Autopilot, variants, and the digest of an absence.

use jiff::{SignedDuration, Timestamp};

use super::{Action, given};
use crate::model::autopilot::{Autopilot, USUAL_CADENCE};
use crate::model::{Result, text};
use crate::ops::context::{InScope, OnAgent};
use crate::ops::feat::OnFeature;
use crate::ops::feat::variants::{Compare, Contender, Pick};
use crate::ops::{Context, Operation, auto, digest};
use crate::present::Present;
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Form, Part};
use crate::tui::overlay::notice::Notice;
use crate::tui::overlay::picker::{Item, Picker};
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] = &[
    SWITCH,
    GOAL,
    Action::new("directive", "Set what the agent on autopilot must never do", &["X"], |app| steer(app, 2))
        .on_row(super::has_agent),
    LOG,
    COMPARE,
    Action::new("digest", "Show what has happened while you were away", &["I"], |app| show_digest(app, None)),
];

pub const SWITCH: Action =
    Action::new("autopilot", "Switch the agent's autopilot on or off", &["A"], switch).on_row(super::has_agent);
pub const GOAL: Action =
    Action::new("goal", "Set the goal and the cadence of its autopilot", &["ctrl-g"], |app| steer(app, 0))
        .on_row(super::has_agent);
pub const LOG: Action =
    Action::new("autopilot-log", "Show what autopilot has done, decided and held back there", &["H"], log)
        .on_row(super::has_target);
pub const COMPARE: Action = Action::new("compare", "Compare the feature's variants, and pick one", &["="], compare)
    .on_row(|app| {
        super::feature(app)?.scope.variant.as_ref().map(drop).ok_or_else(|| "That feature is not a variant.".into())
    });

fn switch(app: &mut App) {
    let Ok((address, agent)) = super::agent(app) else { return };
    if agent.piloted().is_none() {
        return steer(app, 0);
    }
    let off = auto::Off { agent: OnAgent::at(&address) };
    app.perform("Switching", |cx| off.run(cx).map(|off| format!("The autopilot of {} is off.", off.agent)));
}

fn steer(app: &mut App, focus: usize) {
    let Ok((address, agent)) = super::agent(app) else { return };
    let (pilot, verb) = (agent.autopilot.clone(), if agent.piloted().is_some() { "save" } else { "switch on" });
    let Autopilot { goal, directive, cadence_seconds, .. } =
        pilot.unwrap_or_else(|| Autopilot::new(String::new(), Timestamp::MIN));
    let cadence = SignedDuration::from_secs(cadence_seconds.cast_signed());
    let parts = [
        Part::text("Goal", "What should it reach, and how will it know?").holding(&goal),
        Part::line("Cadence", &format!("From 5s to 24h, usually {}m", USUAL_CADENCE.as_secs() / 60))
            .holding(&format!("{cadence:#}")),
        Part::text("Directive", "Anything that it must never do").holding(directive.as_deref().unwrap_or_default()),
    ];
    let title = format!("Autopilot of {}", super::describe(&address));
    let submit = move |[goal, cadence, text]: [String; 3], _: &mut App| {
        form::required("Goal", &goal, "Say what it is to reach.")?;
        let (agent, text) =
            (OnAgent::at(&address), Some(text).filter(|text| text != directive.as_deref().unwrap_or_default()));
        let on = auto::On { agent, goal: Some(goal), cadence: given(cadence), directive: text };
        form::task("Switching", |cx| on.run(cx).map(|on| format!("The autopilot of {} is on.", on.agent)))
    };
    let intro = "It is nudged while idle. A model answers its ordinary choices; anything risky comes to you.";
    Form::new(title, verb, parts, submit).introduced(Role::Muted, Some(intro.into())).focused_on(focus).open(app);
}

fn log(app: &mut App) {
    let Some((place, label)) = app.target().map(|target| (target.place(), target.label())) else { return };
    let read = |cx: &Context| {
        let entries = auto::Log { agent: None, entries: 200, place }.run(cx)?;
        let lines: Vec<_> = entries
            .iter()
            .map(|one| format!("{}  {} {}", crate::sys::local_time(one.at, "%b %d %H:%M"), one.by, one.what))
            .collect();
        Ok(Some(given(lines.join("\n")).unwrap_or_else(|| "It has done nothing there yet.".into())))
    };
    show(app, format!("Autopilot in {label}"), read);
}

/// With the start of an absence, it shows only if there is news.
pub fn show_digest(app: &mut App, from: Option<Timestamp>) {
    show(app, "While you were away".into(), move |cx| {
        let digest = digest::Digest { from, ..Default::default() }.run(cx)?;
        Ok((from.is_none() || digest.has_news()).then(|| digest.present()))
    });
}

fn show(app: &mut App, title: String, read: impl FnOnce(&Context) -> Result<Option<String>> + Send + 'static) {
    app.jobs.start("Reading", read, move |app, text| match text {
        Ok(text) => text.into_iter().for_each(|text| app.open_behind(Notice::of_text(&title, &text))),
        Err(failure) => app.fail(failure),
    });
}

fn compare(app: &mut App) {
    let Some((feature, project)) = app.target().map(|target| (target.feature(), target.project.name.clone())) else {
        return;
    };
    app.jobs.start(
        "Comparing",
        |cx| Compare { feature }.run(cx),
        move |app, contenders| {
            let all = match contenders {
                Ok(all) => all,
                Err(failure) => return app.fail(failure),
            };
            let table = all.present();
            let item = |(Contender { name, .. }, line): (&Contender, &str)| {
                let others: Vec<_> = all.iter().map(|other| &other.name).filter(|other| *other != name).collect();
                let (question, place) =
                    (format!("Keep {name}, and delete {}?", text::some_of(&others)), InScope::named(&project, name));
                Item::new(name.clone(), line[name.len()..].trim_start(), move |app| {
                    let pick = Pick { feature: OnFeature::at(place.clone()) };
                    let work = |cx: &Context| pick.run(cx).map(|picked| picked.present());
                    app.open(Confirm::of_work(question.clone(), "An undo brings each back.", "Picking".into(), work));
                })
            };
            app.open_behind(Picker::new("Pick a variant", all.iter().zip(table.lines()).map(item).collect()));
        },
    );
}
