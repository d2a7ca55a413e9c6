use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::dialog::{self, Dialog};
use crate::model::journal::Change;
use crate::model::request::Request;
use crate::model::{Failure, Result};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};
use crate::store::Project;

/// Answer the permission prompt, question or plan that an agent shows
#[derive(Args)]
pub struct Answer {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub name: String,
    /// One for each question: an option's number or label, several numbers as 1,3, or your own words,
    /// which refuse a permission or a plan and say why
    #[arg(required = true, value_name = "ANSWER")]
    pub answers: Vec<String>,
    /// Answer only if this is still the open dialog; its id is in `pm agent list --json`
    #[arg(long, value_name = "ID")]
    pub dialog: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Answered {
    pub to: String,
    pub dialog: String,
    pub answer: String,
}

impl Operation for Answer {
    const NAME: &'static str = "agent answer";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Answered;

    fn run(self, cx: &Context) -> Result<Answered> {
        let (project, scope, name) = cx.agent(&self.name, &self.place)?;
        scope.member(&name)?;
        let mut open = link::running(&project, &scope.name, &name)?.evidence.dialogs.into_iter();
        let dialog = open.find(|open| self.dialog.as_ref().is_none_or(|id| *id == open.id)).ok_or_else(|| {
            Failure::conflict(
                format!("{name}@{} has no such dialog open", scope.name),
                "it may have been answered; `pm agent reply` speaks to an agent at its prompt",
            )
        })?;
        let parse = |(place, typed): (usize, &String)| {
            dialog.questions.get(place).map_or(dialog::Answer::Picked(Vec::new()), |question| question.parse(typed))
        };
        Self::give(cx, &project, (&scope.name, &name), &dialog, self.answers.iter().enumerate().map(parse).collect())
    }
}

impl Answer {
    /// Answers a dialog that the person has seen. It fails if that one has closed since.
    pub fn give(
        cx: &Context,
        project: &Project,
        (scope, name): (&str, &str),
        dialog: &Dialog,
        answers: Vec<dialog::Answer>,
    ) -> Result<Answered> {
        let words = dialog.questions.iter().zip(&answers).map(|(question, answer)| question.words(answer).join(", "));
        let (headline, answer) = (dialog.headline(), words.collect::<Vec<_>>().join("; "));
        link::call::<()>(project, scope, name, &Request::Answer { dialog: dialog.id.clone(), answers })?;
        cx.record(
            project,
            scope,
            Change::DialogAnswered { agent: name.into(), dialog: headline.clone(), answer: answer.clone() },
        )?;
        Ok(Answered { to: format!("{name}@{scope}"), dialog: headline, answer })
    }
}
