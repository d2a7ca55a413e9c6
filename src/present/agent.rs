use super::{Present, lines, table};
use crate::model::agent::Report;
use crate::model::snapshot::AgentView;
use crate::model::transcript::{Entry, Kind};
use crate::ops::agent::launch::Outcome;
use crate::ops::agent::{
    Answered, Deleted, Explained, InMode, Interrupted, Listed, Logged, Replied, Restarted, Started, Stopped, Verdict,
};

const OUTPUT_LINES: usize = 4;

impl Present for Started {
    fn present(&self) -> String {
        let Self { name, scope, harness, .. } = self;
        let started = match self.outcome {
            Outcome::Fresh => format!("Started {name}@{scope} on {harness}."),
            Outcome::Resumed => format!("Started {name}@{scope} on {harness}, on the same conversation."),
            Outcome::Forked => format!("Started {name}@{scope} on {harness}, on a copy of the conversation."),
            Outcome::AlreadyRunning => format!("{name}@{scope} is running already."),
        };
        let held =
            self.held.iter().map(|reason| format!("  {reason}. Run `pm` and press enter on it; its mail waits."));
        super::config::with_notes(lines([started].into_iter().chain(held)), &self.notes)
    }
}

impl Present for Vec<Restarted> {
    fn present(&self) -> String {
        let line = |Restarted { agent, verdict }: &Restarted| match verdict {
            Verdict::Restarted(started) => {
                started.present().replacen(&format!("{}@{}", started.name, started.scope), agent, 1)
            }
            Verdict::Deferred { when } => format!("{agent} restarts {when}."),
            Verdict::Skipped { why } => format!("Skipped {agent}: {why}."),
            Verdict::Failed(failure) => format!("Failed to restart {agent}: {failure}."),
        };
        let count = |is: fn(&Verdict) -> bool| self.iter().filter(|one| is(&one.verdict)).count();
        let total = format!(
            "{} restarted, {} to follow, {} skipped, {} failed.",
            count(|verdict| matches!(verdict, Verdict::Restarted(_))),
            count(|verdict| matches!(verdict, Verdict::Deferred { .. })),
            count(|verdict| matches!(verdict, Verdict::Skipped { .. })),
            count(|verdict| matches!(verdict, Verdict::Failed(_))),
        );
        lines(self.iter().map(line).chain((self.len() != 1 || !self.is_success()).then_some(total)))
    }

    fn is_success(&self) -> bool {
        !self.iter().any(|one| matches!(one.verdict, Verdict::Failed(_)))
    }
}

impl Present for Deleted {
    fn present(&self) -> String {
        format!("Deleted {}. `pm undo` takes this back.", self.agent)
    }
}

impl Present for Interrupted {
    fn present(&self) -> String {
        if self.was_in_turn {
            format!("Interrupted {}.", self.agent)
        } else {
            format!("{} was not in a turn.", self.agent)
        }
    }
}

impl Present for InMode {
    fn present(&self) -> String {
        self.mode.clone()
    }
}

impl Present for Explained {
    fn present(&self) -> String {
        let facts = self.evidence.iter().map(|fact| format!("  - {fact}"));
        lines([format!("{} is {}.", self.agent, self.state)].into_iter().chain(facts))
    }
}

impl Present for Stopped {
    fn present(&self) -> String {
        format!("Stopped {}@{}.", self.name, self.scope)
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let row = |Listed { agent, .. }: &Listed| {
            [agent.name.clone(), agent.harness.clone(), state(agent), agent.line().into()]
        };
        table(
            self.iter().map(row),
            "No agents in this scope. Name another with --scope, or start one with `pm agent spawn NAME`.",
        )
    }
}

pub fn state(agent: &AgentView) -> String {
    match agent.unread {
        0 => agent.state.to_string(),
        unread => format!("{}, {unread} unread", agent.state),
    }
}

impl Present for Logged {
    fn present(&self) -> String {
        let screen = self.screen.iter().map(|screen| format!("--- its pane ---\n{screen}"));
        let log = lines(self.entries.iter().map(entry).chain(screen));
        if log.is_empty() { "Nothing has been said yet.".into() } else { log }
    }
}

fn entry(entry: &Entry) -> String {
    let (label, shown) = match entry.kind {
        Kind::Person => ("you", usize::MAX),
        Kind::Agent => ("agent", usize::MAX),
        Kind::Tool => ("tool", OUTPUT_LINES),
        Kind::Output => ("", OUTPUT_LINES),
        Kind::Error => ("error", OUTPUT_LINES),
        Kind::Notice => ("note", usize::MAX),
    };
    let more = entry.text.lines().nth(shown).map(|_| "…");
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    lines(labels.zip(entry.text.lines().take(shown).chain(more)).map(|(label, line)| format!("{label:>5} | {line}")))
}

impl Present for Report {
    fn present(&self) -> String {
        format!("Reported {}.", self.progress)
    }
}

impl Present for Replied {
    fn present(&self) -> String {
        format!("Gave {} your words as {}.", self.to, if self.as_prompt { "a prompt" } else { "a message" })
    }
}

impl Present for Answered {
    fn present(&self) -> String {
        format!("Answered {}: {} → {}", self.to.join(", "), self.dialog, self.answer)
    }
}
