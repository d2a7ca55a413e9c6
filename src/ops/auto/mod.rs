//! Autopilot: the person's switches here, and the driver's part in the files beside this one.

mod decider;
mod nudge;

use clap::Args;
use serde::Serialize;

pub use self::decider::decide;
pub use self::nudge::{hindrance, nudge_if_due};
use super::activity::Happening;
use super::context::{InScope, OnAgent};
use super::{Context, Operation, Unasked, chores};
use crate::model::autopilot::{Autopilot, CADENCES};
use crate::model::journal::{Change, Deed, Entry};
use crate::model::{Failure, Result, duration, text};
use crate::store::Project;

/// Each goes into every nudge, and every snapshot.
const MAX_BYTES: usize = 8 << 10;

/// Keep an agent moving towards a goal while you are away. It is not restarted
///
/// It is nudged by a message whenever the cadence is due and it is idle. Its ordinary choices go to the decider,
/// and the rest to you. Running this again changes the goal or the cadence, and ends a stall.
#[derive(Args)]
pub struct On {
    #[command(flatten)]
    pub agent: OnAgent,
    /// What it is to reach [default: its last goal]
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub goal: Option<String>,
    /// The least time between two nudges, from 5s to 24h [default: 5m]
    #[arg(long, value_name = "DURATION")]
    pub cadence: Option<String>,
    /// What it must never do, from the first nudge on
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub directive: Option<String>,
}

/// Stop nudging an agent and deciding for it. Its goal and directive are kept
#[derive(Args)]
pub struct Off {
    #[command(flatten)]
    pub agent: OnAgent,
}

/// Show an agent's autopilot, or give it another goal
#[derive(Args)]
pub struct Goal {
    #[command(flatten)]
    pub agent: OnAgent,
    /// The new goal
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
}

/// Set what an agent on autopilot and its decider must never do. A directive can only forbid
#[derive(Args)]
pub struct Directive {
    #[command(flatten)]
    pub agent: OnAgent,
    /// The directive, or '' for none. Without it, the present one is shown
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Piloted {
    pub agent: String,
    #[serde(flatten)]
    pub autopilot: Autopilot,
}

impl Operation for On {
    const NAME: &'static str = "auto on";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Piloted;

    fn run(self, cx: &Context) -> Result<Piloted> {
        let cadence = self.cadence.as_deref().map(duration::parse).transpose()?;
        if cadence.is_some_and(|cadence| !CADENCES.contains(&cadence)) {
            return Err(Failure::invalid("a cadence is from 5s to 24h", "give one such as 5m"));
        }
        let (goal, directive) =
            (self.goal.as_deref().map(goal).transpose()?, self.directive.as_deref().map(bounded).transpose()?);
        adjust(cx, &self.agent, goal.as_ref(), |pilot| {
            pilot.goal = goal.clone().unwrap_or(pilot.goal.clone());
            pilot.cadence_seconds = cadence.map_or(pilot.cadence_seconds, |cadence| cadence.as_secs());
            (pilot.is_on, pilot.last) = (true, None);
            let more = directive.map_or_default(|text| format!("; {}", direct(pilot, text)));
            Some(format!("on, with the goal: {}{more}", pilot.goal))
        })
    }
}

impl Operation for Off {
    const NAME: &'static str = "auto off";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Piloted;

    fn run(self, cx: &Context) -> Result<Piloted> {
        adjust(cx, &self.agent, None, |pilot| std::mem::take(&mut pilot.is_on).then(|| "off".into()))
    }
}

impl Operation for Goal {
    const NAME: &'static str = "auto goal";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Piloted;

    fn run(self, cx: &Context) -> Result<Piloted> {
        let goal = self.text.as_deref().map(goal).transpose()?;
        adjust(cx, &self.agent, None, |pilot| {
            pilot.goal = goal?;
            Some(format!("the goal: {}", pilot.goal))
        })
    }
}

impl Operation for Directive {
    const NAME: &'static str = "auto directive";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Piloted;

    fn run(self, cx: &Context) -> Result<Piloted> {
        let directive = self.text.as_deref().map(bounded).transpose()?;
        adjust(cx, &self.agent, None, |pilot| Some(direct(pilot, directive?)))
    }
}

/// Says what it has set.
fn direct(pilot: &mut Autopilot, text: String) -> String {
    pilot.directive = Some(text).filter(|text| !text.is_empty());
    pilot.directive.as_ref().map_or_else(|| "no directive".into(), |text| format!("the directive: {text}"))
}

fn bounded(text: &str) -> Result<String> {
    let too_long =
        || Failure::invalid("a goal or a directive has at most 8 KiB", "shorten it, and name a file for the details");
    (text.len() <= MAX_BYTES).then(|| text.trim().into()).ok_or_else(too_long)
}

fn goal(text: &str) -> Result<String> {
    Some(bounded(text)?)
        .filter(|goal| !goal.is_empty())
        .ok_or_else(|| Failure::invalid("the goal is empty", "say what the agent is to reach"))
}

/// `first_goal` makes an autopilot for an agent that has had none. `change` says what it set, if anything.
fn adjust(
    cx: &Context,
    agent: &OnAgent,
    first_goal: Option<&String>,
    change: impl FnOnce(&mut Autopilot) -> Option<String>,
) -> Result<Piloted> {
    let (project, scope, member) = agent.find(cx)?;
    let adjusted = project.scopes().update(&scope.name, |scope| {
        let mut pilot =
            scope.autopilots.remove(&member.name).or_else(|| Some(Autopilot::new(first_goal?.clone(), cx.now())))?;
        let what = change(&mut pilot).inspect(|_| pilot.reassure(cx.now()));
        scope.autopilots.insert(member.name.clone(), pilot.clone());
        Some((pilot, what))
    })?;
    let agent = format!("{}@{}", member.name, scope.name);
    let (autopilot, what) = adjusted.ok_or_else(|| {
        Failure::not_found(format!("{agent} has no goal yet"), format!("run `pm auto on {agent} --goal TEXT`"))
    })?;
    if let Some(what) = what {
        audit(cx, &project, (&scope.name, &member.name), Deed::Set, what)?;
        // With no tmux server it waits for the agent's start, which calls the driver.
        let _ = chores::summon_driver(cx);
    }
    Ok(Piloted { agent, autopilot })
}

fn audit(cx: &Context, project: &Project, (scope, agent): (&str, &str), deed: Deed, what: String) -> Result<()> {
    cx.record(project, scope, Change::Piloted { agent: agent.into(), deed, what: text::clip(&what, 2 << 10) })
}

/// List what autopilot has done, decided, handed to you and held back, newest first
#[derive(Args)]
pub struct Log {
    /// Only for this agent: NAME or NAME@SCOPE
    pub agent: Option<String>,
    /// How many entries
    #[arg(short = 'n', long, default_value_t = 30, value_name = "N")]
    pub entries: usize,
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Log {
    const NAME: &'static str = "auto log";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Happening>;

    fn run(self, cx: &Context) -> Result<Vec<Happening>> {
        let (project, scope, name) = cx.agent(self.agent.as_deref().unwrap_or_default(), &self.place)?;
        let is_any_scope = self.agent.is_none() && self.place.scope.is_none();
        let is_wanted = |entry: &Entry| {
            matches!(&entry.change, Change::Piloted { agent, .. } if name.is_empty() || *agent == name)
                && (is_any_scope || entry.scope == scope.name)
        };
        let mut entries = project.journal(self.entries, is_wanted)?;
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
        Ok(entries.iter().take(self.entries).map(|entry| Happening::of(&project, entry)).collect())
    }
}
