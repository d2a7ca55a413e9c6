use clap::{ArgGroup, Args};
use serde::{Deserialize, Serialize};

use super::launch::{Plan, Started};
use super::sweep;
use crate::model::chore::Chore;
use crate::model::release::Occasion;
use crate::model::scope::{Member, Scope};
use crate::model::{Failure, Result};
use crate::ops::context::{InScope, OnAgent};
use crate::ops::{Context, Operation, Unasked, chores, snapshot};
use crate::store::Project;
use crate::sys::env;

/// Start an agent again in its pane, on the same conversation and with the current settings
///
/// With --all, agents that are in a turn, asking or running background work are skipped, as are those
/// with a draft or a closed session. The first agent of each harness must come up before the rest follow.
#[derive(Args, Default)]
#[command(group = ArgGroup::new("who").args(["name", "all"]).required(true))]
pub struct Restart {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub name: Option<String>,
    /// Every active agent of the scope
    #[arg(long)]
    pub all: bool,
    /// With --all: of every scope of every project
    #[arg(long, conflicts_with_all = ["name", "project", "scope"])]
    pub global: bool,
    /// With --all: only running agents that would be launched differently now. A busy one follows when it is idle
    #[arg(long, conflicts_with = "name")]
    pub stale: bool,
    /// Interrupt agents that are at work, and tell them to go on afterwards
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub place: InScope,
    #[arg(skip)]
    pub occasion: Occasion,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Restarted {
    pub agent: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "lowercase")]
pub enum Verdict {
    Restarted(Started),
    /// Left to the driver.
    Deferred {
        when: String,
    },
    Skipped {
        why: String,
    },
    Failed(Failure),
}

impl Operation for Restart {
    const NAME: &'static str = "agent restart";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Restarted>;

    fn run(self, cx: &Context) -> Result<Vec<Restarted>> {
        let Some(name) = self.name else { return sweep::run(cx, &self) };
        let (project, scope, member) = OnAgent { name, place: self.place }.find(cx)?;
        let verdict = restart(cx, &project, &scope, &member, self.force)?;
        Ok(vec![Restarted { agent: format!("{}@{}", member.name, scope.name), verdict }])
    }
}

pub(super) fn restart(
    cx: &Context,
    project: &Project,
    scope: &Scope,
    member: &Member,
    tell_to_go_on: bool,
) -> Result<Verdict> {
    // An agent that could not be launched again is better left running.
    let plan = Plan::of(cx, project, scope, member)?;
    if cx.is_agent(project, &scope.name, &member.name) {
        let (scope, agent) = (scope.name.clone(), member.name.clone());
        chores::leave(cx, project, &Chore::Restart { scope, agent, once_idle: false, after_update: false })?;
        return Ok(Verdict::Deferred { when: "in a moment".into() });
    }
    let in_hand = project.agent(&scope.name, &member.name).take_in_hand()?;
    let was_occupied = snapshot::glance(project, &scope.name, member).is_occupied();
    super::halt(project, &scope.name, &member.name)?;
    if tell_to_go_on && was_occupied {
        let notice =
            "You were restarted in the middle of your work, and any background commands were ended. Go on with it.";
        crate::ops::msg::notify(cx, project, (&scope.name, &member.name), &scope.name, notice)?;
    }
    plan.resuming(cx, project).carry_out(cx, project, in_hand)?.or_held().map(Verdict::Restarted)
}

/// The driver's half of a restart that was left to it. False while the agent is still at work.
pub fn restart_deferred(
    cx: &Context,
    project: &Project,
    (scope, name): (&str, &str),
    once_idle: bool,
    after_update: bool,
) -> Result<bool> {
    // Only the new pm can tell what is stale, and it is about to take over.
    if once_idle && env::was_replaced() {
        return Ok(false);
    }
    if after_update && !cx.dirs.upgrade_settings()?.restarts_agents {
        return Ok(true);
    }
    let (_, scope, member) = OnAgent::named(&project.name, scope, name).find(cx)?;
    if once_idle {
        // One that has ended or was restarted meanwhile gets the change without this.
        let Ok(record) = super::link::running(project, &scope.name, name) else { return Ok(true) };
        let plan = Plan::of(cx, project, &scope, &member)?;
        // On a harness that was chosen meanwhile, its conversation would start over.
        if !plan.differs_from(&record) || plan.member.harness != record.harness {
            return Ok(true);
        }
        if snapshot::glance(project, &scope.name, &member).is_occupied()
            || project.inbox(&scope.name, name).tally()?.unread() > 0
        {
            return Ok(false);
        }
        if sweep::has_draft(project, &scope.name, name) {
            return Ok(false);
        }
    }
    restart(cx, project, &scope, &member, false).map(|_| true)
}
