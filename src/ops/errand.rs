//! Headless runs, on the harness that the config gives a definition, with their cost on record.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::Context;
use super::agent::launch::neutral_environment;
use crate::harness::{self, Errand, Harness, Reach};
use crate::model::config::{AgentSettings, Row};
use crate::model::cost::{Payer, Spend};
use crate::model::{Failure, Result};
use crate::store::Project;

pub struct Courier {
    pub harness: &'static dyn Harness,
    model: Option<String>,
}

impl Courier {
    pub fn of(settings: &AgentSettings) -> Result<Self> {
        Self::new(settings.harness(), Row::value(settings.model.as_ref()).map(Into::into))
    }

    pub fn new(name: &str, model: Option<String>) -> Result<Self> {
        let lacking =
            |what| Failure::invalid(format!("the harness {name} {what}"), "use claude-code, codex or opencode");
        let harness = harness::built_in(name).ok_or_else(|| lacking("has no headless run"))?;
        which::which(harness.facts().program).map(|_| Self { harness, model }).map_err(|_| lacking("is not installed"))
    }

    /// One that only reads.
    pub fn errand(&self, (prompt, schema): (String, Option<Value>), dir: PathBuf, limit: Duration) -> Errand {
        let (model, environment) = (self.model.clone(), neutral_environment());
        Errand { prompt, schema, model, dir, limit, environment, reach: Reach::Reads, spent: Default::default() }
    }

    pub fn send(&self, cx: &Context, mut errand: Errand, (project, payer): (&Project, &Payer)) -> Result<Value> {
        let result = errand.result(self.harness);
        let model = self.model.clone().unwrap_or_else(|| self.harness.facts().name.into());
        let spend = Spend { id: crate::sys::unique_name(), at: cx.now(), model, usage: errand.spent };
        if spend.usage.tokens() > 0 {
            let counted = project.ledger().and_then(|ledger| ledger.add(&spend, payer));
            cx.or_warn(counted.and_then(|()| super::cost::tally(cx, project)));
        }
        result
    }
}
