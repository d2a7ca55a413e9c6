//! Reading a feature's change in the Diff tab, and commenting on it.

use super::Action;
use crate::model::memory::decision::Standing;
use crate::model::review::Comment;
use crate::model::text;
use crate::ops::Operation;
use crate::ops::context::InScope;
use crate::ops::feat::OnFeature;
use crate::ops::review::{self, comment};
use crate::tui::app::App;
use crate::tui::overlay::form::{Complaint, Form, Part};
use crate::tui::overlay::notice::{Notice, Paragraph};
use crate::tui::tabs::diff::{self, Diff};
use crate::tui::theme::Role;
use crate::tui::views;
use crate::tui::views::agents::{self, Agents};

pub const ACTIONS: &[Action] = &[
    DIFF,
    NEXT_FILE,
    in_diff("previous-file", "In the diff, go to the file before", &["{"], |app| {
        _ = with_diff(app, |diff| diff.turn(-1))
    }),
    SEEN,
    RANGE,
    COMMENT,
    SEND,
    SPLIT,
    SINCE,
    WHY,
];

pub const DIFF: Action =
    Action::new("diff", "Review the feature's change on the whole screen, or read it afresh", &["D"], show)
        .chip("diff")
        .on_row(super::has_feature);
pub const NEXT_FILE: Action =
    in_diff("next-file", "In the diff, go to the next file", &["}"], |app| _ = with_diff(app, |diff| diff.turn(1)));
pub const SEEN: Action = in_diff("seen", "Mark the file as seen until it changes, and go on", &["v"], mark);
pub const RANGE: Action = in_diff("range", "Start or drop a range of lines", &["V"], |app| {
    _ = with_diff(app, |diff| diff.sheet.toggle_range())
});
pub const COMMENT: Action =
    in_diff("comment", "Comment on the line or the range, or change that comment", &["c"], write);
pub const SEND: Action = in_diff("send-review", "End the review, sending all comments to the team", &["C"], send);
pub const SPLIT: Action = in_diff("side-by-side", "Show the diff side by side, or unified", &["|"], |app| {
    _ = with_diff(app, |diff| diff.sheet.wants_split ^= true)
});
pub const SINCE: Action =
    in_diff("since-review", "Show only what changed since your last review, or all", &["L"], since);

pub const WHY: Action = in_diff("why", "Read the decisions made on the feature", &["W"], why);

const fn in_diff(name: &'static str, about: &'static str, keys: &'static [&'static str], run: fn(&mut App)) -> Action {
    Action::new(name, about, keys, run).only_in(agents::TITLE).on_row(|app| {
        let is_shown = with_diff(app, |diff| diff.shown.is_some()) == Some(true);
        is_shown.ok_or_else(|| format!("That is for a diff. Press {} on a feature.", app.look.keys.first(&DIFF)))
    })
}

pub fn with_diff<T>(app: &App, act: impl FnOnce(&mut Diff) -> T) -> Option<T> {
    app.views.get::<Agents>().tab_as().map(act)
}

fn show(app: &mut App) {
    views::show(app, agents::TITLE);
    app.views.get::<Agents>().show_tab(diff::TITLE);
    app.views.get::<Agents>().is_zoomed = true;
    with_diff(app, |diff| diff.visits += 1);
}

fn why(app: &mut App) {
    let of = |Standing { decision, .. }: Standing| {
        let title = Paragraph::new(Role::Person, format!("\n{} ({})", decision.title, decision.status));
        let grounds =
            [("  Why: ", decision.reasoning), ("  Do:  ", decision.action), ("  ", decision.created.byline())];
        let grounds = grounds.into_iter().filter(|(_, text)| !text.is_empty());
        [title]
            .into_iter()
            .chain(grounds.map(|(mark, text)| Paragraph { mark: mark.into(), ..Paragraph::new(Role::Base, text) }))
    };
    match with_diff(app, |diff| diff.decisions()).filter(|all| !all.is_empty()) {
        Some(all) => app.open(Notice::new("Decisions made on this feature", all.into_iter().flat_map(of).collect())),
        None => app.refuse("Its team has recorded no decisions."),
    }
}

fn since(app: &mut App) {
    if with_diff(app, |diff| diff.since_review || diff.review().is_some_and(|review| review.reviewed.is_some()))
        == Some(true)
    {
        with_diff(app, |diff| diff.since_review ^= true);
    } else {
        app.refuse(format!(
            "You have not reviewed it yet. A review ends with {}, or when every file is seen.",
            app.look.keys.first(&SEND)
        ));
    }
}

fn mark(app: &mut App) {
    let look = |diff: &mut Diff| {
        let (shown, file) = (diff.shown.clone()?, diff.file()?.clone());
        let is_seen = !diff.review()?.has_seen(&file);
        diff.turn(is_seen.into());
        Some((shown, file, is_seen))
    };
    let Some((shown, file, is_seen)) = with_diff(app, look).flatten() else { return };
    app.perform("Marking", move |_| {
        let (project, name) = &shown.question.whose;
        let is_through = review::mark(project, &project.scopes().get(name)?, &shown.value, &file, is_seen)?;
        Ok(if is_through { format!("You have seen all of {name}.") } else { String::new() })
    });
}

fn write(app: &mut App) {
    let look = |diff: &mut Diff| {
        let (whose, spot) = (diff.shown.as_ref()?.question.whose.clone(), diff.spot()?);
        let is_range = diff.sheet.end_range();
        let covers = |old: &Comment| match (old.spot.lines, spot.lines) {
            (Some((_, last)), Some((_, line))) if !is_range => {
                (&old.spot.path, old.spot.side, last) == (&spot.path, spot.side, line)
            }
            _ => old.spot.label() == spot.label(),
        };
        let earlier = diff.review()?.comments.into_iter().find(|old| covers(old) && old.spot.quotes(&spot));
        Some((whose, earlier.unwrap_or(Comment { spot, text: String::new() })))
    };
    let Some(((project, name), Comment { spot, text })) = with_diff(app, look).flatten() else { return };
    let (title, code) = (format!("On {} in {}/{name}", spot.label(), project.name), text::tail(&spot.code, 6));
    let submit = move |[text]: [String; 1], _: &mut App| {
        // At once, so that the very next key can send it.
        let kept = project
            .scopes()
            .get(&name)
            .and_then(|scope| comment::say(&project, &scope, Comment { spot: spot.clone(), text }));
        kept.map(|_| None).map_err(|failure| Complaint("Comment", failure.to_string()))
    };
    let part = Part::text("Comment", "It is sent with the others. Left empty, it is removed").holding(&text);
    Form::new(title, "keep", [part], submit).introduced(Role::Muted, super::given(code)).open(app);
}

fn send(app: &mut App) {
    let Some(shown) = with_diff(app, |diff| diff.shown.clone()).flatten().filter(|shown| shown.fault.is_none()) else {
        return;
    };
    let (project, name) = &shown.question.whose;
    let send =
        comment::Send { feature: OnFeature::at(InScope::named(&project.name, name)), shown: Some(shown.value.clone()) };
    app.jobs.start(
        "Sending the review",
        |cx| send.run(cx),
        |app, sent| {
            if sent.as_ref().is_ok_and(|sent| sent.to.is_some()) {
                let mut view = app.views.get::<Agents>();
                (view.is_zoomed, view.is_in_detail) = (false, false);
            }
            with_diff(app, |diff| diff.visits += 1);
            app.report(sent.map(|comment::Sent { name, comments, to }| match to {
                Some(to) => format!("Sent {} to {to}; {name} is wip again.", text::count(comments, "comment")),
                None => format!("{name} counts as reviewed up to here."),
            }));
        },
    );
}
