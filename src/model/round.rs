//! The rounds of a loop in which a team improves one document, and when that should end.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::memory::words;

pub const MIN_ROUNDS: usize = 3;
pub const MAX_ROUNDS: usize = 10;
pub const USUAL_TARGET: f64 = 8.5;
/// A document passes only if no dimension is further below the target than this.
const WEAKEST: f64 = 2.0;
/// Smaller differences between means are noise.
const NOISE: f64 = 0.25;
const STEEP_FALL: f64 = 1.0;

words! {
    Vote { #[default] Approve, Revise, }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub at: Timestamp,
    /// One for each dimension, from 1 to 10.
    pub scores: Vec<f64>,
    /// In a planning loop, one for each agent.
    pub votes: Vec<Vote>,
    pub target: f64,
    /// The document as it was.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Ending {
    Approved,
    Passed,
    /// Twice in a row just short of the target.
    NearThreshold,
    /// Three rounds alike.
    Plateau,
    /// Up and down for four rounds, with no new best.
    Oscillation,
    /// Down twice in a row, or far below the best.
    Regression,
    Limit,
}

impl Round {
    pub fn mean(&self) -> f64 {
        self.scores.iter().sum::<f64>() / self.scores.len() as f64
    }

    fn is_approved(&self) -> bool {
        !self.votes.is_empty() && !self.votes.contains(&Vote::Revise)
    }

    fn passes(&self) -> bool {
        self.votes.is_empty()
            && self.mean() >= self.target
            && self.scores.iter().all(|score| *score >= self.target - WEAKEST)
    }
}

/// The place of the best: the highest of those that pass or that all have approved, else of all. Of equals, the latest.
pub fn best(rounds: &[Round]) -> Option<usize> {
    let is_good = |place: usize| rounds[place].is_approved() || rounds[place].passes();
    let by_mean = |one: usize, other: usize| rounds[one].mean().total_cmp(&rounds[other].mean());
    (0..rounds.len()).max_by(|&one, &other| is_good(one).cmp(&is_good(other)).then(by_mean(one, other)))
}

/// Why there should be no further round, if there should not.
pub fn ending(rounds: &[Round]) -> Option<Ending> {
    let (last, means): (_, Vec<_>) = (rounds.last()?, rounds.iter().rev().map(Round::mean).collect());
    if last.is_approved() {
        return Some(Ending::Approved);
    }
    let [now, before, earlier, ..] = means[..] else { return None };
    let (target, is_by_score) = (last.target, last.votes.is_empty());
    let (highest, lowest) = (now.max(before).max(earlier), now.min(before).min(earlier));
    let record = means[1..].iter().copied().fold(f64::MIN, f64::max);
    let steps: Vec<_> = means.array_windows().map(|[later, earlier]| later - earlier).take(3).collect();
    let swings = steps.len() == 3 && steps.array_windows().all(|[one, next]| one * next < 0.0) && now <= record;
    let rules = [
        (Ending::Passed, last.passes()),
        (
            Ending::NearThreshold,
            is_by_score
                && [now, before].iter().all(|mean| (target - 2.0 * NOISE..target).contains(mean))
                && steps[0] < NOISE,
        ),
        (Ending::Plateau, highest - lowest <= NOISE),
        (Ending::Regression, (steps[0] < 0.0 && steps[1] < 0.0) || now <= record - STEEP_FALL),
        (Ending::Oscillation, swings),
        (Ending::Limit, rounds.len() >= MAX_ROUNDS),
    ];
    rules.into_iter().find(|(_, applies)| *applies).map(|(ending, _)| ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounds(means: &[f64]) -> Vec<Round> {
        let round = |&mean| Round {
            at: Timestamp::MIN,
            scores: vec![mean],
            votes: Vec::new(),
            target: 8.5,
            text: String::new(),
        };
        means.iter().map(round).collect()
    }

    #[test]
    fn each_pattern_ends_a_loop_and_none_before_the_third_round() {
        for (means, expected) in [
            (&[9.0, 9.5][..], None),
            (&[5.0, 6.0, 7.0], None),
            (&[6.0, 7.0, 6.6], None),
            (&[6.0, 7.0, 8.5], Some(Ending::Passed)),
            (&[6.0, 8.2, 8.3], Some(Ending::NearThreshold)),
            (&[7.0, 7.2, 7.1], Some(Ending::Plateau)),
            (&[7.5, 7.2, 6.9], Some(Ending::Regression)),
            (&[6.0, 7.5, 6.4], Some(Ending::Regression)),
            (&[6.5, 7.2, 6.6, 7.1], Some(Ending::Oscillation)),
            (&[1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5], Some(Ending::Limit)),
        ] {
            assert_eq!(ending(&rounds(means)), expected, "{means:?}");
        }
        assert_eq!(best(&rounds(&[6.0, 7.5, 6.4])), Some(1));
        let mut uneven = rounds(&[9.0, 8.6]);
        uneven[0].scores = vec![10.0, 10.0, 10.0, 6.0];
        assert_eq!(best(&uneven), Some(1));
    }
}
