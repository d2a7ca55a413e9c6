//! What onboarding finds on this machine, and what it would have to ask.

use std::path::PathBuf;

use serde::Serialize;

use super::SUPERVISOR;
use crate::harness::{self, Access};
use crate::model::scope::MAIN;
use crate::model::{Failure, Result};
use crate::ops::Context;
use crate::ops::harness::Listed;
use crate::sys;

#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    pub harnesses: Vec<Found>,
    /// The harnesses that the supervisor might run on, the likeliest first.
    pub choices: Vec<String>,
    /// The tmux config that lacks the plugin's line.
    pub tmux_config: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub name: String,
    pub installed: bool,
    pub version: Option<String>,
    #[serde(flatten)]
    pub access: Access,
}

impl Survey {
    pub fn of(cx: &Context) -> Result<Self> {
        let (config, checkout) = (cx.config(None)?, cx.dirs.home_project().join(MAIN));
        let checkout = checkout.canonicalize().unwrap_or(checkout);
        let mut harnesses = sys::in_parallel(Listed::built_in(), |Listed { name, path, version, .. }| {
            let access = path.as_ref().map_or_default(|_| harness::adapter(&name).access(&checkout));
            Found { name, installed: path.is_some(), version, access }
        });
        harnesses.extend(config.custom_harnesses().map(|name| {
            let program = config.custom_harness(name).and_then(|custom| custom.command.first());
            let installed = program.is_some_and(|program| which::which(program).is_ok());
            Found { name: name.into(), installed, version: None, access: Access::default() }
        }));

        let settings = config.agent(SUPERVISOR);
        let mut usable: Vec<_> = harnesses.iter().filter(|found| found.installed).collect();
        if usable.iter().any(|found| found.access.logged_in == Some(true)) {
            usable.retain(|found| found.access.logged_in != Some(false));
        }
        usable.sort_by_key(|found| found.name != settings.harness());
        let choices = match &settings.harness {
            Some(row) if row.key == SUPERVISOR => vec![settings.harness().into()],
            _ => usable.into_iter().map(|found| found.name.clone()).collect(),
        };
        Ok(Self { harnesses, choices, tmux_config: cx.or_warn(cx.dirs.tmux_config_to_extend()).flatten() })
    }

    pub(super) fn likeliest(&self) -> Result<String> {
        self.choices.first().cloned().ok_or_else(|| {
            let hint = "install Claude Code, codex or opencode and put it on PATH, then run `pm onboard` again";
            Failure::not_found("no harness is installed", hint)
        })
    }
}
