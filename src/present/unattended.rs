use jiff::SignedDuration;

use super::{Present, lines, table};
use crate::model::cost::amount;
use crate::model::job::{Job, State};
use crate::model::schedule::{Run, Waiting};
use crate::model::{diff, text};
use crate::ops::activity::Happening;
use crate::ops::auto::Piloted;
use crate::ops::cost::{Bill, By, Row};
use crate::ops::digest::Digested;
use crate::ops::feat::Dispatched;
use crate::ops::feat::variants::{Contender, Picked};
use crate::ops::schedule::Scheduled;

const BAR_COLUMNS: u64 = 30;
/// How many of each kind a digest names.
const DIGEST_LINES: usize = 25;

fn length(seconds: u64) -> String {
    format!("{:#}", SignedDuration::from_secs(seconds.cast_signed()))
}

impl Present for Piloted {
    fn present(&self) -> String {
        let Self { agent, autopilot: pilot } = self;
        let state = match &pilot.stalled {
            _ if !pilot.is_on => "is off".into(),
            Some(why) => format!("has stalled: {why}"),
            None => format!("is on, with a nudge at most every {}", length(pilot.cadence_seconds)),
        };
        let directive = pilot.directive.as_ref().map(|directive| format!("Directive: {directive}"));
        lines(
            [format!("The autopilot of {agent} {state}."), format!("Goal: {}", pilot.goal)]
                .into_iter()
                .chain(directive),
        )
    }
}

impl Present for Job {
    fn present(&self) -> String {
        let more = match self.state {
            State::Waiting | State::Running => " Its result will come as a message.".into(),
            State::Applied => format!(" Its work is in {}.", self.scope.name),
            _ if self.change.is_some() => format!(" Its work is on the branch {}.", self.branch()),
            _ => String::new(),
        };
        format!("Job {}, {}: {}.{more}", self.id, self.title, self.state)
    }
}

impl Present for Vec<Job> {
    fn present(&self) -> String {
        let row = |job: &Job| {
            let outcome = text::fit(&text::summary(job.result.as_deref().unwrap_or_default()), 60);
            [
                job.id.clone(),
                job.state.to_string(),
                format!("{}@{}", job.parent, job.scope.name),
                job.title.clone(),
                outcome,
            ]
        };
        table(self.iter().map(row), "No jobs.")
    }
}

impl Present for Run {
    fn present(&self) -> String {
        let landing = if self.lands { "landing what passes" } else { "leaving merges to you" };
        let fault = self.obstacle().map_or_default(|fault| format!(": {fault}"));
        format!("{} of {} done, {} at once, {landing}{fault}", self.done, self.total, self.parallel)
    }
}

impl Present for Scheduled {
    fn present(&self) -> String {
        let run = |run: &Run| [format!("{} {}", run.task, run.title), run.standing().into(), run.present()];
        let feature = |Waiting { name, fault, .. }: &Waiting| match fault {
            Some(fault) => [name.clone(), "stopped".into(), fault.clone()],
            None => [name.clone(), "waiting".into(), "starts when there is a place".into()],
        };
        table(self.runs.iter().map(run).chain(self.waiting.iter().map(feature)), "No run, and no feature is waiting.")
    }
}

impl Present for Dispatched {
    fn present(&self) -> String {
        match self {
            Self::One(created) => created.present(),
            Self::Variants(all) => {
                let next = all.first().map(|first| format!("`pm feat compare {}` sets them side by side.", first.name));
                lines(all.iter().map(Present::present).chain(next))
            }
            Self::Waiting { name, waiting } => {
                format!("{name} is number {waiting} of those that wait for a place. `pm run` lists them.")
            }
        }
    }
}

impl Contender {
    fn cells(&self) -> [String; 7] {
        [
            self.name.clone(),
            self.model.as_ref().map_or_else(|| self.harness.clone(), |model| format!("{} {model}", self.harness)),
            self.status.to_string(),
            self.checks.map_or_else(|| "not checked".into(), |verdict| format!("checks {verdict}")),
            diff::size(self.added, self.removed),
            length(self.seconds),
            self.cost.to_string(),
        ]
    }
}

impl Present for Vec<Contender> {
    fn present(&self) -> String {
        table(self.iter().map(Contender::cells), "")
    }
}

impl Present for Picked {
    fn present(&self) -> String {
        format!("Kept {} and deleted {}. `pm undo` brings each back.", self.name, text::some_of(&self.deleted))
    }
}

impl Present for Bill {
    fn present(&self) -> String {
        let most = self.rows.iter().map(|row| row.tokens).max().unwrap_or_default().max(1);
        let cells = |Row { name, tokens, usage }: &Row, bar: u64| {
            let [all, input, output, cached] =
                [*tokens, usage.input, usage.output, usage.cache_read + usage.cache_write].map(amount);
            [
                text::fit(name, 50),
                all,
                input,
                output,
                cached,
                usage.money_text().unwrap_or_default(),
                "█".repeat(bar as usize),
            ]
        };
        let bar = |row: &Row| if self.by == By::Day { (row.tokens * BAR_COLUMNS).div_ceil(most) } else { 0 };
        let price = if self.total.usage.money.is_some() { "Price" } else { "" };
        let heading = ["", "Tokens", "Input", "Output", "Cached", price, ""].map(String::from);
        let rows = [heading]
            .into_iter()
            .chain(self.rows.iter().map(|row| cells(row, bar(row))))
            .chain([cells(&self.total, 0)]);
        let overruns = self.overruns.iter().map(|overrun| format!("Note: {}.", overrun.reason));
        lines([table(rows.filter(|_| !self.rows.is_empty()), "Nothing has been used yet.")].into_iter().chain(overruns))
    }
}

impl Present for Digested {
    fn present(&self) -> String {
        let said = |all: &[Happening]| all.iter().map(|one| format!("{} · {}", one.place, one.what)).collect();
        let cost = (self.cost.tokens() > 0).then(|| self.cost.to_string());
        let parts: [(&str, Vec<String>); 5] = [
            ("Landed", self.landed.iter().map(|one| one.place.clone()).collect()),
            ("Failed", said(&self.failed)),
            ("Decided by autopilot", said(&self.decided)),
            ("Cost", cost.into_iter().collect()),
            ("Waiting", self.waits.clone()),
        ];
        let part = |(title, all): (&str, Vec<String>)| {
            let more = (all.len() > DIGEST_LINES).then(|| format!("and {} more", all.len() - DIGEST_LINES));
            let shown = all.into_iter().take(DIGEST_LINES).chain(more).map(|line| format!("  {line}"));
            lines([format!("\n{title}")].into_iter().chain(shown))
        };
        let news = if self.has_news() { "" } else { " nothing has happened." };
        let heading = format!("Since {}:{news}", crate::sys::local_time(self.since, "%a %F %H:%M"));
        lines([heading].into_iter().chain(parts.into_iter().filter(|(_, all)| !all.is_empty()).map(part)))
    }
}
