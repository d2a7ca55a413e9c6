use serde::de::IgnoredAny;

use super::Action;
use crate::model::machine::SEPARATOR;
use crate::ops::call::{self, Reading};
use crate::ops::undo::{Preview, Undo, Undoable};
use crate::ops::{Context, Operation};
use crate::tui::app::App;
use crate::tui::list::Target;
use crate::tui::overlay::confirm::{Confirm, Then};

pub const ACTIONS: &[Action] =
    &[Action::new("undo", "Take back the latest merge or delete", &["u"], |app| offer(app, None)).chip("undo")];

const ALL_COMES_BACK: &str = "All comes back as it was, and any agents on their conversations.";

enum Latest {
    Here(Preview),
    /// In that project.
    Afar(Undoable, String),
}

/// Asks whether to take back what has that id in the trash, or else the latest thing.
pub fn offer(app: &mut App, id: Option<String>) {
    // The row of what was removed is gone, so this looks at every project wherever the cursor is.
    let selected = app.target().filter(Target::is_afar).map(|target| target.project.name.clone());
    let afar = app.changed_afar.clone().or(selected).filter(|_| id.is_none());
    let look = |cx: &Context| {
        let here = Undo { id, ..Undo::default() }.preview(&cx.acting_as(&cx.caller.name));
        let latest = |project: String| {
            Some((cx.or_warn(Reading::Trash {}.of::<Vec<Undoable>>(cx, &project))?.into_iter().next()?, project))
        };
        match afar.and_then(latest) {
            Some((there, project)) if here.as_ref().ok().is_none_or(|here| here.target.at < there.at) => {
                Ok(Latest::Afar(there, project))
            }
            _ => here.map(Latest::Here),
        }
    };
    app.jobs.start("Looking in the trash", look, |app, latest| match latest {
        Ok(Latest::Here(preview)) => app.open_behind(question(preview)),
        Ok(Latest::Afar(target, project)) => app.open_behind(question_afar(target, project)),
        Err(failure) => app.refuse(format!("{failure}.")),
    });
}

fn question_afar(Undoable { id, what, .. }: Undoable, project: String) -> Confirm {
    let question = format!("Undo {what}, on {}?", project.split(SEPARATOR).next().unwrap_or_default());
    let undo = call::Action::Undo { id, revert: false, feature_only: false };
    Confirm::of_work(question, ALL_COMES_BACK, "Undoing".into(), move |cx| {
        undo.on(cx, &project).map(|IgnoredAny| format!("Undid {what}."))
    })
}

fn question(Preview { target, obstacle }: Preview) -> Confirm {
    let (question, undo) = (format!("Undo {}?", target.what), Undo { id: Some(target.id), ..Undo::default() });
    let then = |undo: Undo| -> Then {
        let done = format!("Undid {}.", target.what);
        Box::new(|app| app.perform("Undoing", |cx| undo.run(&cx.acting_as(&cx.caller.name)).map(|_| done)))
    };
    let Some(obstacle) = obstacle else {
        return Confirm::new(question, ALL_COMES_BACK, then(undo));
    };
    let answers = vec![
        ("r", "add a revert commit", then(Undo { revert: true, ..undo.clone() })),
        ("f", "restore only the feature", then(Undo { feature_only: true, ..undo })),
    ];
    Confirm::choice(question, format!("{}.", obstacle.cause), answers)
}
