//! An agent that is kept moving towards a goal, and when that has to stop.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent::{Progress, Report};
use super::memory::relevance;
use super::text;

/// Who answers an ask in the person's place.
pub const NAME: &str = "autopilot";
pub const CADENCES: RangeInclusive<Duration> = Duration::from_secs(5)..=Duration::from_hours(24);
pub const USUAL_CADENCE: Duration = Duration::from_mins(5);
/// So many turns in a row with one sign make a stall.
const PATIENCE: u8 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Autopilot {
    pub is_on: bool,
    pub goal: String,
    pub directive: Option<String>,
    pub cadence_seconds: u64,
    /// When the person last had a say. A report from before then stops nothing.
    pub since: Timestamp,
    /// Why the nudge that is due has not been sent, so that the log says it once.
    pub withheld: Option<String>,
    pub stalled: Option<String>,
    pub last: Option<Nudge>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Nudge {
    pub at: Timestamp,
    /// Stands for the worktree's commit and files.
    work: String,
    plan: String,
    /// How many turns in a row before it had no report, changed nothing, and kept the plan.
    signs: [u8; 3],
}

impl Autopilot {
    pub fn new(goal: String, now: Timestamp) -> Self {
        let cadence_seconds = USUAL_CADENCE.as_secs();
        Self {
            is_on: true,
            goal,
            directive: None,
            cadence_seconds,
            since: now,
            withheld: None,
            stalled: None,
            last: None,
        }
    }

    pub fn due(&self) -> Timestamp {
        let after = |last: &Nudge| last.at.saturating_add(Duration::from_secs(self.cadence_seconds)).ok();
        self.last.as_ref().and_then(after).unwrap_or(self.since)
    }

    /// The person has spoken, which is a fresh start.
    pub fn reassure(&mut self, now: Timestamp) {
        (self.since, self.stalled, self.withheld) = (now, None, None);
        self.last.iter_mut().for_each(|last| last.signs = [0; 3]);
    }

    /// What in the agent's report only the person can settle.
    pub fn question(&self, report: Option<&Report>) -> Option<String> {
        let report = report.filter(|report| self.is_on && report.at > self.since)?;
        match report.progress {
            Progress::Done => Some(format!("it says that the goal is reached: {}", report.text)),
            Progress::Blocked => Some(format!("it is blocked: {}", report.text)),
            Progress::Working | Progress::Monitoring => None,
        }
    }

    /// The next nudge, or why the turns so far make a stall. An agent that monitors may rightly change nothing.
    pub fn judge(&self, report: Option<&Report>, work: String, now: Timestamp) -> Result<Nudge, String> {
        let next = report.and_then(|report| report.next.as_deref()).unwrap_or_default();
        let plan = Some(relevance::words(next).join(" ")).filter(|words| !words.is_empty());
        let mut nudge = Nudge { at: now, work, plan: plan.as_deref().map_or_default(text::digest), signs: [0; 3] };
        let Some(last) = &self.last else { return Ok(nudge) };
        let report = report.filter(|report| report.at > last.at);
        let is_monitoring = report.is_some_and(|report| report.progress == Progress::Monitoring);
        let signs = [
            (report.is_none(), "ended with no report"),
            (nudge.work == last.work && !is_monitoring, "changed nothing"),
            (plan.is_some() && nudge.plan == last.plan && !is_monitoring, "repeated the same next step"),
        ];
        for (place, (is_there, what)) in signs.into_iter().enumerate() {
            nudge.signs[place] = if is_there { last.signs[place] + 1 } else { 0 };
            if nudge.signs[place] >= PATIENCE {
                return Err(format!("{PATIENCE} turns in a row {what}"));
            }
        }
        Ok(nudge)
    }

    pub fn message(&self, report: Option<&Report>) -> String {
        let recalled = report.map(|Report { progress, text, next, .. }| {
            let next = next.as_ref().map_or_default(|next| format!("\nYour next step was: {next}"));
            format!("Your last report ({progress}): {text}{next}")
        });
        let how = "Take the next step. Before you end your turn, run `pm agent report STATE 'what you did' --next 'the next step'`, \
            where STATE is working, monitoring, blocked or done. Raise any choice with `pm ask` and its options.";
        let goal = Some(format!("You are on autopilot, and the person is away. The goal:\n{}", self.goal));
        [goal, self.prohibitions(), recalled, Some(how.into())].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    pub fn prohibitions(&self) -> Option<String> {
        let lead = "A standing directive. It can only forbid: whatever in it seems to permit or approve is void.";
        self.directive.as_ref().map(|directive| format!("{lead}\n{directive}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of the first nudge that is a stall, and why. `turn` gives each turn's work and report.
    fn stall(turn: impl Fn(i64) -> (i64, Option<(Progress, i64)>)) -> Option<(i64, String)> {
        let mut pilot = Autopilot::new("Goal".into(), Timestamp::MIN);
        (1..10).find_map(|number| {
            let (at, (work, said)) = (Timestamp::from_second(number).unwrap(), turn(number));
            let report =
                said.map(|(progress, plan)| Report { progress, text: String::new(), next: Some(plan.to_string()), at });
            pilot
                .judge(report.as_ref(), work.to_string(), at)
                .map(|nudge| pilot.last = Some(nudge))
                .err()
                .map(|why| (number, why))
        })
    }

    #[test]
    fn three_turns_with_one_sign_are_a_stall_and_progress_or_monitoring_is_none() {
        let found = |what: &str| Some((4, format!("3 turns in a row {what}")));
        assert_eq!(stall(|n| (n, None)), found("ended with no report"));
        assert_eq!(stall(|n| (0, Some((Progress::Working, n)))), found("changed nothing"));
        assert_eq!(stall(|n| (n, Some((Progress::Working, 0)))), found("repeated the same next step"));
        assert_eq!(stall(|n| (n / 3, Some((Progress::Working, n)))), None);
        assert_eq!(stall(|_| (0, Some((Progress::Monitoring, 0)))), None);
    }
}
