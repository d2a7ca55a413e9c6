//! The discipline that agents are held to, and what pm keeps of each in order to hold it to that.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::memory::relevance;
use super::text;

pub const ROUTER: &str = "router";
pub const DECISIONS: &str = "decisions";
/// What a bug or a change may come to.
pub const QUICK_FILES: usize = 4;
pub const QUICK_EDITS: usize = 10;
/// Past this a story is warned of.
pub const STORY_FILES: usize = 3;
pub const EXPLORATION: usize = 3;
const TALLIES_KEPT: usize = 16;
/// No rule looks further than that.
const FILES_KEPT: usize = 8 * QUICK_FILES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardLevel {
    Off,
    /// It says what it would refuse.
    Guide,
    #[default]
    Enforce,
}

/// Each has a level, and a doctrine of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumIter)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    Planning,
    Questions,
    Followup,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    None,
    /// Its doctrine is advised.
    #[default]
    Medium,
    /// Its doctrine has to be read before any edit.
    #[serde(alias = "thorough")]
    All,
}

impl Step {
    /// Those that a prompt lets the agent leave out.
    pub fn skipped_by(prompt: &str) -> BTreeSet<Self> {
        let words = format!(" {} ", relevance::words(text::head(prompt, 8 << 10)).join(" "));
        // "This is not a quick fix" asks for the opposite.
        let is_meant = |(at, _): (usize, &str)| {
            let before: Vec<_> = words[..at].rsplit(' ').take(3).collect();
            // In "don't ask, and no follow-up" the first denial is a signal of its own.
            !before
                .iter()
                .take_while(|word| !["and", "ask"].contains(word))
                .any(|word| ["not", "t", "never", "no"].contains(word))
        };
        let is_said = |signal: &&str| words.match_indices(&format!(" {signal} ")).any(is_meant);
        Self::iter().filter(|step| ["quick fix", "just do it"].iter().chain(step.signals()).any(is_said)).collect()
    }

    fn signals(self) -> &'static [&'static str] {
        match self {
            Self::Planning => &["skip planning", "skip the plan", "no planning"],
            Self::Questions => &["no questions", "skip questions", "don t ask"],
            Self::Followup => &["no followup", "no follow up", "skip followup", "skip follow up"],
        }
    }

    pub fn level(self, depth: Depth) -> &'static str {
        match depth {
            Depth::None => "none",
            Depth::Medium => "medium",
            Depth::All if self == Self::Planning => "all",
            Depth::All => "thorough",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conduct {
    /// The task that it claimed last, which spares looking through all of them before each edit.
    pub claimed: Option<String>,
    /// Of an agent that pm did not start.
    pub model: Option<String>,
    /// What it has edited for each of its latest tasks, the latest last.
    tallies: Vec<(String, Tally)>,
    pub talk: Talk,
}

/// What holds for one conversation, until it is compacted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Talk {
    pub id: Option<String>,
    /// The doctrines that it has read.
    pub pulled: BTreeSet<String>,
    /// The decisions and the reminders that it has been given.
    pub told: BTreeSet<String>,
    /// By the latest prompt.
    pub skipped: BTreeSet<Step>,
    /// By task, with an empty id for none.
    pub explored: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub files: BTreeSet<PathBuf>,
    pub edits: usize,
}

impl Conduct {
    pub fn tally(&self, task: &str) -> Option<Tally> {
        self.tallies.iter().find(|(id, _)| id == task).map(|(_, tally)| tally.clone())
    }

    /// As it will be after one more edit.
    pub fn tally_after(&self, task: &str, files: &[PathBuf]) -> Tally {
        let so_far = self.tally(task).unwrap_or_default();
        let files = so_far.files.into_iter().chain(files.iter().cloned()).take(FILES_KEPT).collect();
        Tally { files, edits: so_far.edits + 1 }
    }

    pub fn count_edit(&mut self, task: &str, files: &[PathBuf]) -> Tally {
        let tally = self.tally_after(task, files);
        self.tallies.retain(|(id, _)| id != task);
        self.tallies.drain(..self.tallies.len().saturating_sub(TALLIES_KEPT - 1));
        self.tallies.push((task.into(), tally.clone()));
        tally
    }
}

impl Talk {
    /// True the first time in a conversation.
    pub fn is_news(&mut self, key: impl Into<String>) -> bool {
        self.told.insert(key.into())
    }
}

impl Tally {
    pub fn has_outgrown_a_quick_task(&self) -> bool {
        self.files.len() > QUICK_FILES || self.edits > QUICK_EDITS
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let or_more = if self.files.len() >= FILES_KEPT { " or more" } else { "" };
        write!(out, "{} in {}{or_more}", text::count(self.edits, "edit"), text::count(self.files.len(), "file"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skip_signal_counts_unless_it_is_denied() {
        let skipped = |prompt| Vec::from_iter(Step::skipped_by(prompt));
        assert_eq!(skipped("Quick-fix: the typo").len(), 3);
        assert_eq!(skipped("Rename it. Don't ask, and no follow-up."), [Step::Questions, Step::Followup]);
        for prompt in ["This isn't a quick fix", "Do not just do it", "a quick fixture", "Plan it"] {
            assert_eq!(skipped(prompt), [], "{prompt}");
        }
    }
}
