use super::Action;
use crate::model::scope::Status;
use crate::ops::{Operation, feat};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;

pub const MERGE: Action =
    Action::on_row("merge", "Merge the feature into its base, and clean up", |app| super::feature(app).map(drop), run);

fn run(app: &mut App) {
    let Ok(target) = super::feature(app) else { return };
    let (label, place, base) = (target.label(), target.place(), target.scope.base.clone().unwrap_or_default());
    let caution = if target.scope.status == Status::Ready { "" } else { "Its team has not said that it is ready.\n" };
    let consequence = format!("{caution}Its agents are stopped, and its worktree, branch and session removed.");
    app.open(Confirm::new(format!("Merge {label} into {base}?"), consequence, move |app| {
        let merge = feat::Merge { feature: feat::OnFeature::at(place), ..Default::default() };
        let work = |cx: &_| merge.run(cx).map(|merged| format!("Merged {} into {}.", merged.removed.name, merged.base));
        app.jobs.start(format!("Merging {label}"), work, App::report);
    }));
}
