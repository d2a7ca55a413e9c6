use super::Action;
use crate::ops::Operation;
use crate::ops::undo::{Preview, Undo};
use crate::tui::app::App;
use crate::tui::overlay::confirm::{Confirm, Then};

pub const ACTIONS: &[Action] =
    &[Action::new("undo", "Take back the latest merge or delete", &["u"], |app| offer(app, None)).chip("undo")];

/// Asks whether to take back what has that id in the trash, or else the latest thing.
pub fn offer(app: &mut App, id: Option<String>) {
    // The row of what was removed is gone, so this looks at every project wherever the cursor is.
    let look = |cx: &crate::ops::Context| Undo { id, ..Undo::default() }.preview(&cx.acting_as(&cx.caller.name));
    app.jobs.start("Looking in the trash", look, |app, preview| match preview {
        Ok(preview) => app.open_behind(question(preview)),
        Err(failure) => app.refuse(format!("{failure}.")),
    });
}

fn question(Preview { target, obstacle }: Preview) -> Confirm {
    let (question, undo) = (format!("Undo {}?", target.what), Undo { id: Some(target.id), ..Undo::default() });
    let then = |undo: Undo| -> Then {
        let done = format!("Undid {}.", target.what);
        Box::new(|app| app.perform("Undoing", |cx| undo.run(&cx.acting_as(&cx.caller.name)).map(|_| done)))
    };
    let Some(obstacle) = obstacle else {
        return Confirm::new(question, "All comes back as it was, and any agents on their conversations.", then(undo));
    };
    let answers = vec![
        ("r", "add a revert commit", then(Undo { revert: true, ..undo.clone() })),
        ("f", "restore only the feature", then(Undo { feature_only: true, ..undo })),
    ];
    Confirm::choice(question, format!("{}.", obstacle.cause), answers)
}
