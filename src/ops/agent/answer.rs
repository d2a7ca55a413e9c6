use clap::Args;
use serde::Serialize;

use super::link;
use crate::model::address::Address;
use crate::model::dialog::{self, Dialog, Verdict};
use crate::model::journal::Change;
use crate::model::request::Request;
use crate::model::scope::Member;
use crate::model::{Failure, Result};
use crate::ops::context::{InProject, OnAgent};
use crate::ops::{Context, Operation, Unasked, snapshot};

/// Answer the permission prompt, question or plan that an agent shows
#[derive(Args)]
pub struct Answer {
    #[command(flatten)]
    pub agent: OnAgent,
    /// One for each question: an option's number or label, several numbers as 1,3, or your own words,
    /// which refuse a permission or a plan and say why
    #[arg(required = true, value_name = "ANSWER")]
    pub answers: Vec<String>,
    /// Answer only if this is still the open dialog; its id is in `pm agent list --json`
    #[arg(long, value_name = "ID")]
    pub dialog: Option<String>,
    /// Give the same answer to every agent of the project that asks the same
    #[arg(long)]
    pub alike: bool,
}

#[derive(Debug, Serialize)]
pub struct Answered {
    pub to: Vec<String>,
    pub dialog: String,
    pub answer: String,
}

impl Operation for Answer {
    const NAME: &'static str = "agent answer";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Answered;

    fn run(self, cx: &Context) -> Result<Answered> {
        let (agent, dialog) = Self::open_dialog(cx, &self.agent, self.dialog.as_deref())?;
        let parse = |(place, typed): (usize, &String)| {
            dialog.questions.get(place).map_or(dialog::Answer::Picked(Vec::new()), |question| question.parse(typed))
        };
        let answers = self.answers.iter().enumerate().map(parse).collect();
        Self::give(cx, &agent, &dialog, answers, self.alike)
    }
}

impl Answer {
    /// The agent's dialog of that id, or its first.
    pub fn open_dialog(cx: &Context, agent: &OnAgent, id: Option<&str>) -> Result<(Address, Dialog)> {
        let (project, scope, Member { name, .. }) = agent.find(cx)?;
        let mut open = link::running(&project, &scope.name, &name)?.evidence.dialogs.into_iter();
        let dialog = open.find(|open| id.is_none_or(|id| id == open.id)).ok_or_else(|| {
            Failure::conflict(
                format!("{name}@{} has no such dialog open", scope.name),
                "it may have been answered, or show only in its pane; `pm agent reply` speaks to an agent at its prompt",
            )
        })?;
        Ok((project.address(&scope.name, &name), dialog))
    }

    /// Answers a dialog that the person has seen. It fails if that one has closed since.
    pub fn give(
        cx: &Context,
        agent: &Address,
        dialog: &Dialog,
        answers: Vec<dialog::Answer>,
        alike: bool,
    ) -> Result<Answered> {
        let project = cx.project(&InProject::named(&agent.project))?;
        let answer = dialog.recount(&answers);
        let tell = |agent: &Address, id: &str| {
            link::call::<()>(
                &project,
                &agent.scope,
                &agent.name,
                &Request::Answer { dialog: id.into(), answers: answers.clone() },
            )?;
            let change =
                Change::DialogAnswered { agent: agent.name.clone(), dialog: dialog.headline(), answer: answer.clone() };
            cx.record(&project, &agent.scope, change).map(|()| agent.to_string())
        };
        // Taken first, so that what an agent asks next, though it be the same, is not answered unseen.
        let before = snapshot::of_project(&project, None);
        let granted = dialog.command.as_ref().filter(|_| dialog.verdict(&answers) == Verdict::Always);
        // A runner that sees the command again at once must already find it allowed.
        let is_open = link::running(&project, &agent.scope, &agent.name)?.evidence.dialogs.contains(dialog);
        if let Some(command) = granted.filter(|_| is_open && dialog.check(&answers).is_ok()) {
            project.grants().add(command)?;
            cx.record(&project, &agent.scope, Change::CommandAllowed { command: command.clone() })?;
        }
        let mut to = vec![tell(agent, &dialog.id)?];
        let others = before.asking_alike(dialog).filter(|(other, _)| other != agent && (alike || granted.is_some()));
        to.extend(cx.readable(others.map(|(other, theirs)| tell(&other, &theirs.id))));
        Ok(Answered { to, dialog: dialog.headline(), answer })
    }
}
