use super::{Present, lines, local_time, table};
use crate::model::ask::Ask;
use crate::model::round::{Ending, MIN_ROUNDS, Round};
use crate::model::text;
use crate::ops::ask::Asked;
use crate::ops::doctrine::Doctrines;
use crate::ops::harness::connect::{Changed, Connected};
use crate::ops::round::{Judged, Scored};
use crate::ops::rules::Ruled;

impl Present for Asked {
    fn present(&self) -> String {
        match (&self.ask.closed, self.is_woken) {
            (Some(_), _) => format!("Withdrew {}.", self.ask.id),
            (None, true) => {
                format!("Asked {}. The answer will wake you: go on with other work, or end your turn.", self.ask.id)
            }
            (None, false) => format!(
                "Asked {}. The answer comes with your next prompt, or wait for it with `pm msg wait`.",
                self.ask.id
            ),
        }
    }
}

impl Present for Ask {
    fn present(&self) -> String {
        format!("Answered {}: {}", self.asker(), self.answer.as_deref().unwrap_or_default())
    }
}

impl Present for Vec<Ask> {
    fn present(&self) -> String {
        let of = |ask: &Ask| {
            let heading = format!("{}  {}  {} from {}", ask.id, local_time(ask.created.at), ask.topic, ask.asker());
            let options = (1..).zip(&ask.options).map(|(number, option)| format!("{number}. {option}"));
            let outcome = ask.closed.as_ref().map(|closed| match &ask.answer {
                Some(answer) => format!("{} answered: {answer}", closed.by),
                None => format!("{} withdrew it", closed.by),
            });
            [format!(
                "{heading}\n{}",
                textwrap::indent(&lines([ask.question.clone()].into_iter().chain(options).chain(outcome)), "    ")
            )]
        };
        table(self.iter().map(of), "No question is waiting.")
    }
}

impl Present for Doctrines {
    fn present(&self) -> String {
        if self.is_listing {
            return table(
                self.all.iter().map(|one| [one.name.clone(), one.tier.to_string(), one.description.clone()]),
                "",
            );
        }
        lines(self.all.iter().map(|doctrine| format!("{}\n", doctrine.text)))
    }
}

impl Present for Judged {
    fn present(&self) -> String {
        let row = |(number, Scored { mean, scores, votes }): (usize, &Scored)| {
            let all: Vec<_> = scores.iter().map(f64::to_string).chain(votes.iter().map(ToString::to_string)).collect();
            [
                format!("Round {number}"),
                format!("{mean:.2}"),
                all.join(" "),
                if number == self.best { "best".into() } else { String::new() },
            ]
        };
        let has_votes = self.rounds.last().is_some_and(|last| !last.votes.is_empty());
        let verdict = match self.ending {
            None if has_votes => "continue: not all approve yet.".into(),
            None if self.rounds.len() < MIN_ROUNDS => {
                format!("continue: a review has at least {}.", text::count(MIN_ROUNDS, "round"))
            }
            None => "continue: it has neither passed nor converged.".into(),
            Some(ending) if has_votes && ending != Ending::Approved => {
                format!("stuck: {ending}, and not all approve. Ask the person.")
            }
            Some(ending) => format!("stop: {ending}."),
        };
        let restore = (self.ending.is_some() && self.best != self.rounds.len()).then(|| {
            format!(
                "Round {} was the best. `pm round best` prints it, to restore {} from.",
                self.best,
                self.file.display()
            )
        });
        lines([table((1..).zip(&self.rounds).map(row), ""), verdict].into_iter().chain(restore))
    }
}

impl Present for Round {
    fn present(&self) -> String {
        self.text.clone()
    }
}

impl Present for Ruled {
    fn present(&self) -> String {
        let what = match (self.has_rules, self.changed) {
            (true, true) => "now has pm's rules",
            (true, false) => "has pm's rules already",
            (false, true) => "no longer has pm's rules",
            (false, false) => "does not have pm's rules",
        };
        format!("{} {what}.", self.path.display())
    }
}

impl Present for Connected {
    fn present(&self) -> String {
        let (harness, verb) = (self.harness, if self.is_connected { "Added to" } else { "Took pm out of" });
        let file = |Changed { path, backup }: &Changed| {
            let backup = backup.as_ref().map(|backup| format!("\n    as it was before: {}", backup.display()));
            format!("  {verb} {}{}", path.display(), backup.unwrap_or_default())
        };
        let (lead, last) = match (self.is_connected, self.files.is_empty()) {
            (true, _) => (
                "is connected, from its next session on",
                (!self.is_global).then(|| "What was added names paths of this machine, so do not commit it.".into()),
            ),
            (false, false) => ("is disconnected", None),
            (false, true) => ("was not connected", None),
        };
        lines([format!("{harness} {lead}.")].into_iter().chain(self.files.iter().map(file)).chain(last))
    }
}
