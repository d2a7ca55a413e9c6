//! A question that a harness puts to the person, in one form for every harness.

use serde::{Deserialize, Serialize};

use super::{Failure, Result, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    /// Never reused, so a late answer cannot land on a later dialog.
    pub id: String,
    pub kind: Kind,
    /// The shell command that a permission is for.
    pub command: Option<String>,
    /// Usually one; a harness may ask several things at once.
    pub questions: Vec<Question>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Permission,
    Plan,
    Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub title: String,
    /// The command, the edit or the plan.
    pub detail: String,
    pub options: Vec<Choice>,
    /// Whether several options may be picked together.
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub description: String,
}

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// Indexes into the question's options.
    Picked(Vec<usize>),
    /// The person's own words. To a permission or a plan they mean "no, because".
    Text(String),
}

/// What an answer to a permission or a plan means.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Yes,
    /// Yes, and to the same command anywhere in the project from now on.
    Always,
    No {
        why: Option<String>,
    },
}

const YES: &str = "Yes";
const ALWAYS: &str = "Always here";
const NO: &str = "No";

impl Dialog {
    pub fn permission(id: String, title: String, detail: String) -> Self {
        Self::choice(id, Kind::Permission, title, detail, &[YES, NO])
    }

    pub fn command(id: String, command: String) -> Self {
        let dialog =
            Self::choice(id, Kind::Permission, "Allow this command?".into(), command.clone(), &[YES, ALWAYS, NO]);
        Self { command: Some(command), ..dialog }
    }

    /// The agent's own reason goes with the choice that allows, where it cannot pass for part of the command.
    pub fn because(mut self, reason: &str) -> Self {
        let allowing = self.questions.iter_mut().flat_map(|question| question.options.first_mut());
        allowing.for_each(|choice| choice.description = text::summary(reason));
        self
    }

    pub fn plan(id: String, plan: String) -> Self {
        Self::choice(id, Kind::Plan, "Go ahead with this plan?".into(), plan, &[YES, NO])
    }

    pub fn questions(id: String, questions: Vec<Question>) -> Self {
        Self { id, kind: Kind::Question, command: None, questions }
    }

    fn choice(id: String, kind: Kind, title: String, detail: String, labels: &[&str]) -> Self {
        let options = labels.iter().map(|&label| Choice { label: label.into(), description: String::new() }).collect();
        Self { kind, ..Self::questions(id, vec![Question { title, detail, options, multiple: false }]) }
    }

    /// The answer that allows a permission.
    pub fn yes() -> Vec<Answer> {
        vec![Answer::Picked(vec![0])]
    }

    /// Whether one answer fits both.
    pub fn is_like(&self, other: &Self) -> bool {
        match &self.command {
            // Each agent words its own reason.
            Some(_) => self.command == other.command,
            None => (self.kind, &self.questions) == (other.kind, &other.questions),
        }
    }

    /// Each question with the words that answer it.
    pub fn pair<'a>(&'a self, answers: &'a [Answer]) -> impl Iterator<Item = (&'a Question, Vec<&'a str>)> {
        self.questions.iter().zip(answers).map(|(question, answer)| (question, question.words(answer)))
    }

    /// The answers in a line. Words of one's own refuse a permission or a plan, and it says so.
    pub fn recount(&self, answers: &[Answer]) -> String {
        let said = self.pair(answers).map(|(_, words)| words.join(", ")).collect::<Vec<_>>().join("; ");
        let is_refusal = matches!((self.kind, answers), (Kind::Permission | Kind::Plan, [Answer::Text(_)]));
        if is_refusal { format!("No: {said}") } else { said }
    }

    /// The line that stands for the dialog in a list.
    pub fn headline(&self) -> String {
        let line = |first: &Question| match self.kind {
            Kind::Permission if !first.detail.is_empty() => text::summary(&first.detail),
            _ => text::summary(&first.title),
        };
        self.questions.first().map_or_default(line)
    }

    pub fn check(&self, answers: &[Answer]) -> Result<()> {
        if answers.len() != self.questions.len() {
            return Err(Failure::invalid(
                format!("the dialog has {}", text::count(self.questions.len(), "question")),
                "give one answer for each, in order",
            ));
        }
        self.questions.iter().zip(answers).try_for_each(|(question, answer)| question.check(answer))
    }

    pub fn verdict(&self, answers: &[Answer]) -> Verdict {
        match self.questions.first().zip(answers.first()) {
            Some((_, Answer::Text(why))) => Verdict::No { why: Some(why.clone()) },
            Some((question, picked)) if question.words(picked) == [YES] => Verdict::Yes,
            Some((question, picked)) if question.words(picked) == [ALWAYS] && self.command.is_some() => Verdict::Always,
            _ => Verdict::No { why: None },
        }
    }
}

impl Verdict {
    /// What to tell the model, if this is a no.
    pub fn refusal(&self) -> Option<String> {
        match self {
            Self::Yes | Self::Always => None,
            Self::No { why: None } => Some("The user said no.".into()),
            Self::No { why: Some(why) } => Some(format!("The user said no: {why}")),
        }
    }
}

impl Question {
    /// Reads an answer as typed on a command line: option numbers from 1, a label, or free text.
    pub fn parse(&self, typed: &str) -> Answer {
        let is_named = |label: &str| {
            let shorthands: &[&str] = match label {
                YES => &["y", "allow"],
                ALWAYS => &["always"],
                _ => &[],
            };
            shorthands.iter().chain([&label]).any(|name| name.eq_ignore_ascii_case(typed.trim()))
        };
        let by_label = self.options.iter().position(|option| is_named(&option.label));
        let numbers = typed.split(',').map(|n| n.trim().parse::<usize>().ok().map(|n| n.wrapping_sub(1)));
        let by_number = || numbers.collect::<Option<_>>().filter(|_| !self.options.is_empty());
        by_label.map(|index| vec![index]).or_else(by_number).map_or_else(|| Answer::Text(typed.into()), Answer::Picked)
    }

    /// The labels picked, or the text given.
    fn words<'a>(&'a self, answer: &'a Answer) -> Vec<&'a str> {
        match answer {
            Answer::Picked(picks) => picks.iter().filter_map(|&i| Some(self.options.get(i)?.label.as_str())).collect(),
            Answer::Text(text) => vec![text],
        }
    }

    fn check(&self, answer: &Answer) -> Result<()> {
        let fits = match answer {
            Answer::Picked(picks) => {
                (picks.len() == 1 || (self.multiple && !picks.is_empty()))
                    && picks.iter().all(|&pick| pick < self.options.len())
            }
            Answer::Text(text) => !text.trim().is_empty(),
        };
        if fits {
            return Ok(());
        }
        let options: Vec<_> = (1..).zip(&self.options).map(|(n, option)| format!("{n} {}", option.label)).collect();
        Err(Failure::invalid(
            format!("that does not answer \"{}\"", text::summary(&self.title)),
            format!("give your own words, or pick from: {}", options.join(", ")),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_yes_allows() {
        let dialog = Dialog::permission("1".into(), "Allow?".into(), "make".into());
        let verdict = |typed| dialog.verdict(&[dialog.questions[0].parse(typed)]);
        assert_eq!(verdict("1"), Verdict::Yes);
        assert_eq!([verdict("yes"), verdict("y"), verdict("Allow")], [Verdict::Yes, Verdict::Yes, Verdict::Yes]);
        assert_eq!(verdict("no"), Verdict::No { why: None });
        assert_eq!(verdict("yes, but later"), Verdict::No { why: Some("yes, but later".into()) });
        for typed in ["0", "9", "1,2", " "] {
            assert!(dialog.check(&[dialog.questions[0].parse(typed)]).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_command_is_asked_alike_whatever_the_reason() {
        let asking = |command: &str| Dialog::command("d".into(), command.into());
        assert!(asking("make").because("To build").is_like(&asking("make").because("To check")));
        assert!(asking("make").because("To build").is_like(&asking("make")));
        assert!(!asking("make").is_like(&asking("make clean")));
    }
}
