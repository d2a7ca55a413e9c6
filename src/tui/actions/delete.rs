use serde::de::IgnoredAny;

use super::Action;
use crate::model::failure::Kind;
use crate::ops::context::InScope;
use crate::ops::{Operation, call, feat};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;

pub const ACTIONS: &[Action] = &[DELETE];

pub const DELETE: Action = Action::new("delete", "Remove the feature without merging it", &["d"], run)
    .chip("delete")
    .on_row(super::has_feature)
    .also_afar();

fn run(app: &mut App) {
    let Ok(target) = super::feature(app) else { return };
    let (label, place) = (target.label(), target.place());
    let ending = "Its agents are stopped, and its worktree, branch and session removed.";
    if target.is_afar() {
        let (project, done) = (target.project.name.clone(), format!("Deleted {label}."));
        let (delete, consequence) = (
            call::Action::Delete { scope: target.scope.name.clone() },
            format!("{ending}\nIf it has unmerged work, pm refuses."),
        );
        app.changed_afar = Some(project.clone());
        let work = move |cx: &_| delete.on(cx, &project).map(|IgnoredAny| done);
        return app.open(Confirm::of_work(format!("Delete {label}?"), consequence, format!("Deleting {label}"), work));
    }
    let consequence = format!("{ending}\nIf it has unmerged work, pm asks again.");
    app.open(Confirm::new(format!("Delete {label}?"), consequence, move |app| delete(app, label, place, false)));
}

fn delete(app: &mut App, label: String, place: InScope, force: bool) {
    let operation = feat::Delete { feature: feat::OnFeature::at(place.clone()), force };
    app.jobs.start(
        format!("Deleting {label}"),
        |cx| operation.run(cx),
        move |app, outcome| match outcome {
            Err(refusal) if refusal.kind == Kind::Conflict && !force => {
                let consequence =
                    format!("{}.\nIt would go to the trash, from where an undo brings it back.", refusal.cause);
                let again = Confirm::new(format!("Discard the work in {label}?"), consequence, move |app| {
                    delete(app, label, place, true)
                });
                app.open_behind(again);
            }
            outcome => app.report(outcome.map(|_| format!("Deleted {label}."))),
        },
    );
}
