//! A scope is `main` or a feature: a worktree, a tmux session and a team.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::autopilot::Autopilot;
use super::check::{Checked, Setback};
use super::pull_request::PullRequest;
use super::{Failure, Result, text};

pub const MAIN: &str = "main";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    #[default]
    Wip,
    Blocked,
    Ready,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub name: String,
    /// Stays through a rename, and is not shared with a later feature of the same name.
    pub id: String,
    pub branch: String,
    /// The branch that a feature merges into. `main` has none.
    pub base: Option<String>,
    /// The commit that pm made the branch at. An adopted branch has none.
    pub start: Option<String>,
    /// Its branch's commits up to this one are a parent's, which the base has under other ids.
    pub inherited: Option<String>,
    /// The commit that brought those onto the base.
    pub inherited_as: Option<String>,
    pub workflow: Option<String>,
    /// The ids of the tasks whose work its branch has: its own, then those of features that were merged into it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<String>,
    pub created: Timestamp,
    pub status: Status,
    /// When the status was last set.
    pub since: Timestamp,
    /// The question of a blocked scope.
    pub reason: Option<String>,
    /// The agent that set the status, if one did.
    pub set_by: Option<String>,
    /// A digest of the summary that the orchestrator was last asked to review.
    pub announced: Option<String>,
    /// Whether the orchestrator has yet to answer that, with the feature ready ever since.
    #[serde(default)]
    pub awaits_review: bool,
    /// Why each lifecycle hook that failed did, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failed_hooks: BTreeMap<String, String>,
    /// How often in a row failed checks have gone back to the team.
    #[serde(default)]
    pub rounds: usize,
    /// What the team has been told of, so that each thing is told once.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub heard: BTreeSet<String>,
    pub checked: Option<Checked>,
    pub setback: Option<Setback>,
    pub pr: Option<PullRequest>,
    pub snooze: Option<Snooze>,
    pub variant: Option<Variant>,
    /// By agent.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub autopilots: BTreeMap<String, Autopilot>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub team: Vec<Member>,
}

/// One of several tries at the same brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// Shared by them all.
    pub group: String,
    /// In place of what the config gives its agents.
    pub harness: Option<String>,
    pub model: Option<String>,
}

/// One need that the person has put off. Any other shows at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snooze {
    pub need: String,
    pub until: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub definition: String,
    /// The harness it was last started on.
    pub harness: String,
    /// False once stopped on purpose, which tells `stopped` from `dead`.
    pub active: bool,
}

impl Scope {
    pub fn new(name: &str, branch: &str, now: Timestamp) -> Self {
        Self {
            name: name.into(),
            branch: branch.into(),
            id: text::digest(&format!("{name} {now}"))[..8].into(),
            base: None,
            start: None,
            inherited: None,
            inherited_as: None,
            workflow: None,
            tasks: Vec::new(),
            created: now,
            status: Status::Wip,
            since: now,
            reason: None,
            set_by: None,
            announced: None,
            awaits_review: false,
            failed_hooks: BTreeMap::new(),
            rounds: 0,
            heard: BTreeSet::new(),
            checked: None,
            setback: None,
            pr: None,
            snooze: None,
            variant: None,
            autopilots: BTreeMap::new(),
            team: Vec::new(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.name == MAIN
    }

    pub fn is_variant_of(&self, other: &Self) -> bool {
        self.variant.as_ref().zip(other.variant.as_ref()).is_some_and(|(one, other)| one.group == other.group)
    }

    /// The scopes that it is stacked on, the nearest first.
    pub fn ancestors<'a>(&'a self, all: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let parent = move |scope: &Self| all.iter().find(|other| Some(&other.branch) == scope.base.as_ref());
        std::iter::successors(parent(self), move |scope| parent(scope)).take(all.len())
    }

    /// Forgets what was found of any other commit than `tip`.
    pub fn lapse(&mut self, tip: &str) {
        self.checked.take_if(|checked| checked.commit != tip);
        self.setback.take_if(|setback| setback.commit != tip);
    }

    pub fn member(&self, name: &str) -> Result<&Member> {
        self.team.iter().find(|member| member.name == name).ok_or_else(|| {
            let team: Vec<_> = self.team.iter().map(|member| &member.name).collect();
            Failure::not_found(
                format!("`{}` has no agent `{name}` (its agents: {})", self.name, text::some_of(&team)),
                format!("see `pm agent list --scope {}`; `pm agent spawn` adds one", self.name),
            )
        })
    }

    /// Adds `member`, or replaces the one of that name where it stands.
    pub fn enlist(&mut self, member: Member) {
        match self.team.iter_mut().find(|known| known.name == member.name) {
            Some(known) => *known = member,
            None => self.team.push(member),
        }
    }
}
