//! Bringing what runs up to date with the installed pm: drivers, `pm serve` and agents.

use std::process::{Command, Output};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::install;
use crate::model::release::Occasion;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::agent::{Restart, Restarted};
use crate::ops::{Context, Operation};
use crate::store::file;
use crate::sys::{bell, env, process};

/// Agents restart one after the other, and each may take two minutes.
const LONGEST_SWEEP: Duration = Duration::from_hours(2);

/// Every earlier pm reads this from `pm update --local --json`, so fields may only be added.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Refreshed {
    /// None if `upgrade.restart_agents` is off, or after a `fault`.
    pub agents: Option<Vec<Restarted>>,
    /// Why no agent was looked at. A release that was installed stays so.
    pub fault: Option<Failure>,
    pub problems: Vec<Failure>,
}

pub fn run(cx: &Context, occasion: Occasion, has_installed: bool) -> Refreshed {
    if !occasion.is_preview() {
        ring_for_handover(cx);
    }
    // What is stale depends on the assets inside the new program.
    let is_outdated = (has_installed || env::was_replaced()) && occasion != Occasion::PreviewOfRelease;
    let refreshed = if is_outdated { by_successor(occasion) } else { sweep(cx, occasion) };
    refreshed.unwrap_or_else(|fault| Refreshed { fault: Some(fault), ..Refreshed::default() })
}

/// Each of these looks whether its program was replaced, and if so goes on as the new one.
fn ring_for_handover(cx: &Context) {
    let drivers = cx.or_warn(file::names(&cx.dirs.driver(""), "")).unwrap_or_default();
    for dir in drivers.iter().map(|server| cx.dirs.driver(server)).chain([cx.dirs.serve().bells]) {
        bell::ring(&dir);
    }
}

fn sweep(cx: &Context, occasion: Occasion) -> Result<Refreshed> {
    if !occasion.is_preview() {
        cx.or_warn(rewrite_man_page());
    }
    let restart = Restart { all: true, global: true, stale: true, occasion, ..Restart::default() };
    let agents = cx.dirs.upgrade_settings()?.restarts_agents.then(|| restart.run(cx)).transpose()?;
    Ok(Refreshed { agents, fault: None, problems: cx.take_warnings() })
}

fn by_successor(occasion: Occasion) -> Result<Refreshed> {
    let args = ["update", "--local", "--json"].into_iter().chain(occasion.is_preview().then_some("--dry-run"));
    let Output { stdout, stderr, .. } = installed_pm(args)?;
    serde_json::from_slice(&stdout).map_err(|_| {
        let said = text::summary(&String::from_utf8_lossy(&stderr));
        let cause = format!("the new pm did not say what became of the agents. {said}");
        Failure::system(cause.trim_end_matches(['.', ' ']), "run `pm update --local`")
    })
}

/// Only where install.sh has put one.
fn rewrite_man_page() -> Result<()> {
    let page = install::program()?.with_file_name("../share/man/man1/pm.1");
    let Some(old) = file::read(&page)? else { return Ok(()) };
    let new = String::from_utf8_lossy_owned(installed_pm(["man"])?.stdout);
    if new.is_empty() || new == old { Ok(()) } else { file::write(&page, &new) }
}

fn installed_pm<'a>(args: impl IntoIterator<Item = &'a str>) -> Result<Output> {
    process::output_within(Command::new(install::program()?).args(args), "", LONGEST_SWEEP)
        .cannot("run the installed pm")
}
