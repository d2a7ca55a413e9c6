use serde::de::IgnoredAny;

use super::Action;
use crate::model::check::{Gate, Verdict};
use crate::model::scope::Status;
use crate::ops::{Operation, call, feat};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;

pub const ACTIONS: &[Action] = &[MERGE];

pub const MERGE: Action = Action::new("merge", "Merge the feature into its base, and clean up", &["m"], run)
    .chip("merge")
    .on_row(super::has_feature)
    .also_afar();

fn run(app: &mut App) {
    let Ok(target) = super::feature(app) else { return };
    let (label, base) = (target.label(), target.scope.base.clone().unwrap_or_default());
    let checks = target.scope.checks.filter(|&verdict| verdict != Verdict::Passed);
    let failed_merged = target.scope.setback.as_ref().is_some_and(|back| back.gate == Gate::MergedChecks);
    let checks = if failed_merged {
        Some("failed once it was merged".into())
    } else {
        checks.map(|verdict| verdict.to_string())
    };
    if let Some(how) = checks.as_ref().filter(|_| target.is_afar()) {
        return app.refuse(format!("Its checks {how}, and nothing is forced on another machine from here."));
    }
    let cautions = [
        (target.scope.status != Status::Ready).then(|| "Its team has not said that it is ready.\n".into()),
        checks.as_ref().map(|how| format!("Its checks {how}. This merges it all the same.\n")),
    ];
    let cautions: String = cautions.into_iter().flatten().collect();
    let consequence = format!("{cautions}Its agents are stopped, and its worktree, branch and session removed.");
    let forced = checks.map(|_| feat::Merge { feature: target.feature(), force: true, ..Default::default() });
    let (project, merge) = (target.project.name.clone(), call::Action::Merge { scope: target.scope.name.clone() });
    let to_check = (forced.is_none() && !target.is_afar()).then(|| target.feature());
    let changed_afar = target.is_afar().then(|| project.clone());
    let done = format!("Merged {label} into {base}.");
    let work = move |cx: &_| match forced {
        Some(forced) => forced.run(cx).map(|_| done),
        None => merge.on(cx, &project).map(|IgnoredAny| done),
    };
    app.changed_afar = changed_afar.or(app.changed_afar.take());
    let confirm =
        Confirm::of_work(format!("Merge {label} into {base}?"), consequence, format!("Merging {label}"), work);
    app.open(confirm.checked_by(move |cx| to_check.as_ref().map_or(Ok(()), |feature| feat::Merge::check(cx, feature))));
}
