use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use super::OnFeature;
use crate::model::chore::{Chore, Remainder};
use crate::model::journal::Change;
use crate::model::scope::{self, Scope};
use crate::model::{Failure, Result, duration};
use crate::ops::{Context, Operation, Unasked, chores, snapshot};
use crate::store::Project;
use crate::store::project::Guarded;

/// Take a scope's present need off the list for a while. A new need shows at once
#[derive(Args)]
pub struct Snooze {
    #[command(flatten)]
    pub feature: OnFeature,
    /// For how long, such as 30m or 1d
    #[arg(long = "for", default_value = "1h", value_name = "DURATION")]
    pub length: String,
    /// Bring it back now
    #[arg(long, conflicts_with = "length")]
    pub off: bool,
}

#[derive(Debug, Serialize)]
pub struct Snoozed {
    pub scope: String,
    pub until: Option<Timestamp>,
}

impl Operation for Snooze {
    const NAME: &'static str = "feat snooze";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Snoozed;

    fn run(self, cx: &Context) -> Result<Snoozed> {
        let (project, scope) = cx.scope(&self.feature.place.clone().or_feature(self.feature.feature.clone()))?;
        let snooze = (!self.off).then(|| self.of_present_need(cx, &project, &scope)).transpose()?;
        let until = snooze.as_ref().map(|snooze| snooze.until);
        project.scopes().update(&scope.name, |scope| scope.snooze = snooze)?;
        cx.record(&project, &scope.name, Change::Snoozed { until })?;
        project.chores().add(&Chore::EndSnoozes)?;
        // With no tmux server it ends all the same, only without a notification.
        let _ = chores::summon_driver(cx);
        Ok(Snoozed { scope: scope.name, until })
    }
}

impl Snooze {
    fn of_present_need(&self, cx: &Context, project: &Project, scope: &Scope) -> Result<scope::Snooze> {
        let until = cx.now().checked_add(duration::parse(&self.length)?);
        let until = until.map_err(|_| Failure::invalid("that is too long", "give a shorter time"))?;
        let need = snapshot::of_scope(cx, project, Scope { snooze: None, ..scope.clone() }).attention_id;
        let calm = || Failure::conflict(format!("`{}` does not need you", scope.name), "see `pm status`");
        Ok(scope::Snooze { need: need.ok_or_else(calm)?, until })
    }
}

/// The driver's part: a snooze that is over leaves its record, which tells everyone who watches.
pub fn end_snoozes(cx: &Context, project: &Project) -> Result<Remainder> {
    let snoozed =
        || Ok::<_, Failure>(project.scopes().all()?.into_iter().flatten().filter(|scope| scope.snooze.is_some()));
    for scope in snoozed()? {
        project.scopes().update(&scope.name, |scope| scope.snooze.take_if(|snooze| snooze.until <= cx.now()))?;
    }
    // Held so that no snooze is set between the last look and the chore's end.
    let _lock = project.lock(Guarded::Records)?;
    match snoozed()?.filter_map(|scope| Some(scope.snooze?.until)).min() {
        Some(next) => Ok(Remainder::Until(next)),
        None => project.chores().remove(&Chore::EndSnoozes).map(|()| Remainder::Nothing),
    }
}
