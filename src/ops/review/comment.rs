//! Comments on a feature's lines, kept until they are sent together.

use clap::Args;
use serde::Serialize;

use super::{Comparison, compare};
use crate::git::{self, Git};
use crate::model::diff::Line;
use crate::model::journal::Change;
use crate::model::review::{Comment, Spot};
use crate::model::scope::{MAIN, Scope, Status};
use crate::model::{Failure, Result, message};
use crate::ops::context::InScope;
use crate::ops::feat::{self, OnFeature};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, Unasked, msg, queue};
use crate::store::Project;

/// Comment on a file or on lines of it. The team hears nothing until `pm feat comment send`
#[derive(Args)]
pub struct Add {
    /// FILE, FILE:LINE or FILE:FIRST-LAST, from the top of the repository
    pub spot: String,
    /// The comment, in place of any earlier one there; "" takes that away, and `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Add {
    const NAME: &'static str = "feat comment add";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Comment>;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.text)
    }

    fn run(self, cx: &Context) -> Result<Vec<Comment>> {
        let (project, scope) = OnFeature::at(self.place).find(cx)?;
        let known =
            project.landing().review(&scope)?.comments.into_iter().find(|known| known.spot.label() == self.spot);
        // The lines of an earlier comment may have left the file.
        let spot =
            locate(&project, &scope, &self.spot).or_else(|missing| known.map(|known| known.spot).ok_or(missing))?;
        say(&project, &scope, Comment { spot, text: self.text.trim().into() })
    }
}

/// Returns all that is now waiting to be sent.
pub fn say(project: &Project, scope: &Scope, comment: Comment) -> Result<Vec<Comment>> {
    message::check_size(comment.text.len())?;
    project.landing().update_review(scope, |review| {
        review.say(comment);
        review.comments.clone()
    })
}

pub fn check_are_sent(project: &Project, scope: &Scope) -> Result<()> {
    let unsent =
        || Failure::conflict(format!("your comments on `{}` have not been sent", scope.name), "send them first");
    project.landing().review(scope)?.comments.is_empty().ok_or_else(unsent)
}

fn locate(project: &Project, scope: &Scope, written: &str) -> Result<Spot> {
    let range = |lines: &str| {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some(first.parse::<u32>().ok()?..=last.parse().ok()?)
    };
    let (path, range) =
        written.rsplit_once(':').and_then(|(path, lines)| Some((path, Some(range(lines)?)))).unwrap_or((written, None));
    let (path, Comparison { to, files, .. }) = (path.trim_start_matches("./"), compare(project, scope, false)?);
    if range.is_none() && files.iter().any(|file| file.path == path) {
        return Ok(Spot::of(path, &[]));
    }
    let missing = |_| Failure::not_found(format!("`{}` has no file {path}", scope.name), "see `pm feat diff --stat`");
    let content = Git::at(project.worktree(MAIN)).content(&format!("{to}:{path}")).map_err(missing)?;
    let all = (1..).zip(content.split_inclusive(|&byte| byte == b'\n'));
    let wanted = all.filter(|(number, _)| range.as_ref().is_some_and(|range| range.contains(number)));
    let lines: Vec<_> = wanted
        .map(|(number, bytes)| Line { numbers: [Some(number); 2], text: git::line_text(bytes), partner: None })
        .collect();
    let spot = Spot::of(path, &lines.iter().collect::<Vec<_>>());
    let is_whole = spot.lines == range.map(std::ops::RangeInclusive::into_inner);
    is_whole.then_some(spot).ok_or_else(|| {
        Failure::invalid(format!("there are no such lines as {written}"), "count from 1, in the file as it is now")
    })
}

/// List the comments that are waiting to be sent
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    pub feature: OnFeature,
}

impl Operation for List {
    const NAME: &'static str = "feat comment list";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Comment>;

    fn run(self, cx: &Context) -> Result<Vec<Comment>> {
        let (project, scope) = self.feature.find(cx)?;
        Ok(project.landing().review(&scope)?.comments)
    }
}

/// End a review: send all comments to the team as one message, and set the feature to wip
///
/// With no comments it only notes how far you have reviewed, for `pm feat diff --since-review`.
#[derive(Args)]
pub struct Send {
    #[command(flatten)]
    pub feature: OnFeature,
    /// What the person had before them, if not the files as they are now.
    #[arg(skip)]
    pub shown: Option<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Sent {
    pub name: String,
    pub comments: usize,
    pub to: Option<String>,
}

impl Operation for Send {
    const NAME: &'static str = "feat comment send";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Sent;

    fn run(self, cx: &Context) -> Result<Sent> {
        let (project, scope) = self.feature.find(cx)?;
        let (name, review) = (scope.name.clone(), project.landing().review(&scope)?);
        let shown = self.shown.map_or_else(|| compare(&project, &scope, false), Ok)?;
        let deliver = || {
            let nobody = || {
                Failure::conflict(
                    format!("`{name}` has no agent to send comments to"),
                    "add one with `pm agent spawn`; they are kept",
                )
            };
            let (to, body) = (feat::contact(cx, &project, &scope).ok_or_else(nobody)?, review.message());
            message::check_body(&body)?;
            let hold = Hold::take(cx, &project)?;
            queue::withdraw(&hold, &scope, None)?;
            feat::set_status(cx, &project, &scope, Status::Wip, None)?;
            project.scopes().update(&name, |scope| scope.rounds = 0)?;
            msg::Send::now(&project.address(&name, &to), body).run(cx)?;
            project
                .landing()
                .update_review(&scope, |now| now.comments.retain(|comment| !review.comments.contains(comment)))
                .map(|()| to)
        };
        let to = (!review.comments.is_empty()).then(deliver).transpose()?;
        super::end(&project, &scope, &shown)?;
        cx.record(&project, &name, Change::Reviewed { comments: review.comments.len() })?;
        Ok(Sent { name, comments: review.comments.len(), to })
    }
}
