//! `pm update`: install a newer release, then bring everything that runs up to date with it.

mod fetch;
mod install;
mod look;
mod refresh;

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

pub use self::look::daily_look;
pub use self::refresh::Refreshed;
use super::{Context, Operation, Unasked};
use crate::model::release::{self, Location, Occasion};
use crate::model::{Failure, Result};

/// Install a newer release if there is one, then restart the agents that are stale
///
/// Idle agents restart on their conversations, and busy ones follow when their turn has ended. Releases come from
/// the location in the setting upgrade.url.
#[derive(Args, Default)]
pub struct Update {
    /// Keep this pm, and look for no release
    #[arg(long)]
    pub local: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Trust the release location without being asked
    #[arg(long, short)]
    pub yes: bool,
    /// The location that the person was asked about.
    #[arg(skip)]
    pub agreed: Option<Location>,
}

#[derive(Args)]
#[command(about = "The same as `pm update`", long_about = None)]
pub struct Upgrade {
    #[command(flatten)]
    pub update: Update,
}

#[derive(Debug, Serialize)]
pub struct Updated {
    /// Of the pm that was installed when this began.
    pub version: String,
    pub release: Release,
    pub is_dry_run: bool,
    #[serde(flatten)]
    pub refreshed: Refreshed,
}

#[derive(Debug, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Release {
    NotSought,
    NoLocation,
    /// The location did not answer, or has nothing for this kind of machine.
    Unavailable,
    Current,
    Available {
        version: String,
        location: Location,
        is_trusted: bool,
    },
    Installed {
        version: String,
        path: PathBuf,
    },
}

impl Operation for Update {
    const NAME: &'static str = "update";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Updated;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        if has_terminal && !(self.local || self.dry_run || self.yes) {
            self.agreed = cx.dirs.upgrade_settings()?.location()?.filter(|location| !cx.dirs.trusts(location));
        }
        Ok(self.agreed.as_ref().map(|new| format!("This machine has not had pm from {new} before. Trust it?")))
    }

    fn run(self, cx: &Context) -> Result<Updated> {
        self.note_trust(cx)?;
        let version = install::installed_version()?;
        let release = if self.local { Release::NotSought } else { self.seek(cx, &version)? };
        let occasion = match release {
            Release::Available { .. } => Occasion::PreviewOfRelease,
            _ if self.dry_run => Occasion::Preview,
            _ => Occasion::Update,
        };
        let refreshed = refresh::run(cx, occasion, matches!(release, Release::Installed { .. }));
        Ok(Updated { version, release, is_dry_run: self.dry_run, refreshed })
    }
}

impl Update {
    fn note_trust(&self, cx: &Context) -> Result<()> {
        let location = if self.yes { cx.dirs.upgrade_settings()?.location()? } else { self.agreed.clone() };
        location.filter(|_| !self.dry_run).map_or(Ok(()), |location| cx.dirs.trust(&location))
    }

    fn seek(&self, cx: &Context, installed: &str) -> Result<Release> {
        let Some(location) = cx.dirs.upgrade_settings()?.location()? else { return Ok(Release::NoLocation) };
        let Some(archive) = cx.or_warn(fetch::newest(&location)) else { return Ok(Release::Unavailable) };
        let (version, is_trusted) = (archive.version.to_string(), cx.dirs.trusts(&location));
        if !release::is_newer(&version, installed) {
            return Ok(Release::Current);
        }
        if self.dry_run {
            return Ok(Release::Available { version, location, is_trusted });
        }
        if !is_trusted {
            return Err(Failure::conflict(
                format!("pm {version} is at {location}, where this machine has not had pm from before"),
                "if you trust that location, run `pm update --yes`",
            ));
        }
        Ok(Release::Installed { version, path: install::run(cx, &location, &archive)? })
    }
}

impl Operation for Upgrade {
    const NAME: &'static str = "upgrade";
    const UNASKED: Unasked = Update::UNASKED;
    type Output = Updated;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        self.update.question(cx, has_terminal)
    }

    fn run(self, cx: &Context) -> Result<Updated> {
        self.update.run(cx)
    }
}
