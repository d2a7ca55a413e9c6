use super::Action;
use crate::model::scope::Status;
use crate::ops::{Operation, feat};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;

pub const ACTIONS: &[Action] = &[MERGE];

pub const MERGE: Action = Action::new("merge", "Merge the feature into its base, and clean up", &["m"], run)
    .chip("merge")
    .on_row(super::has_feature);

fn run(app: &mut App) {
    let Ok(target) = super::feature(app) else { return };
    let (label, base) = (target.label(), target.scope.base.clone().unwrap_or_default());
    let caution = if target.scope.status == Status::Ready { "" } else { "Its team has not said that it is ready.\n" };
    let consequence = format!("{caution}Its agents are stopped, and its worktree, branch and session removed.");
    let merge = feat::Merge { feature: target.feature(), ..Default::default() };
    let done = format!("Merged {label} into {base}.");
    let work = |cx: &_| merge.run(cx).map(|_| done);
    app.open(Confirm::of_work(format!("Merge {label} into {base}?"), consequence, format!("Merging {label}"), work));
}
