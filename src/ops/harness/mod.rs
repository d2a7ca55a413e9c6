//! The harnesses, and what pm gives to their agents.

pub mod assets;
pub mod connect;
mod list;
mod pull;
mod run;

pub use list::{List, Listed};
pub use pull::{Pull, Pulled, copy_customs, remove_copies};
pub use run::{Ran, Run};

use crate::harness;
use crate::model::config::{AgentSettings, Config, Row};
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::store::{Project, config};

/// pm never falls back to another harness than the one named.
pub fn check_known(config: &Config, name: &str) -> Result<()> {
    if harness::built_in(name).is_some() || config.custom_harness(name).is_some_and(|custom| !custom.command.is_empty())
    {
        return Ok(());
    }
    let known: Vec<_> =
        harness::BUILT_IN.iter().map(|known| known.facts().name).chain(config.custom_harnesses()).collect();
    Err(Failure::invalid(
        format!("unknown harness `{name}`"),
        format!("use one of {}, or give it a command under [harness.custom.{name}]", known.join(", ")),
    ))
}

/// Like [`check_known`], naming the line of the config that chose the harness.
pub fn check_chosen(cx: &Context, project: Option<&Project>, config: &Config, settings: &AgentSettings) -> Result<()> {
    check_known(config, settings.harness()).map_err(|failure| {
        let place = |row: &Row| config::locate(&cx.dirs, project, row.tier, &["agents", "harness", &row.key]);
        settings.harness.iter().fold(failure, |failure, row| failure.context(place(row)))
    })
}
