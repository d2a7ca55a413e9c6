use super::{Action, given};
use crate::ops::{Operation, pr};
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Form, Part};
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] =
    &[Action::new("pr", "Open a pull request, or push to its own and mark that ready", &["P"], run)
        .on_row(super::has_feature)];

const DRAFT: &str = "draft";

fn run(app: &mut App) {
    let Ok(target) = super::feature(app) else { return };
    let (label, feature) = (target.label(), target.feature());
    if let Some(open) = target.scope.pr.as_ref().filter(|pr| pr.ending().is_none()) {
        let (question, ready) =
            (format!("Push {label}, and mark PR #{} ready for review?", open.number), pr::Ready { feature });
        return app.open(Confirm::of_work(question, &open.url, "Pushing".into(), |cx| ready.run(cx).map(linked)));
    }
    let states =
        [(DRAFT, "Not yet for review"), ("ready", "For review")].map(|(state, about)| (state.into(), about.into()));
    let parts = [
        Part::line("Title", "The subject of its first commit"),
        Part::text("Text", "A list of its commits"),
        Part::choice("State", states.into()),
    ];
    let submit = move |[title, body, state]: [String; 3], _: &mut App| {
        let create =
            pr::Create { feature: feature.clone(), title: given(title), body: given(body), ready: state != DRAFT };
        form::task("Opening the pull request", |cx| create.run(cx).map(linked))
    };
    let form = Form::new(format!("Pull request for {label}"), "push and open", parts, submit);
    form.introduced(Role::Muted, Some(format!("This pushes {} to its remote.", target.scope.branch))).open(app);
}

fn linked(linked: pr::Linked) -> String {
    format!("PR {}: {}", linked.pr.standing(), linked.pr.url)
}
