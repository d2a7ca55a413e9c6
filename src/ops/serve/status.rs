use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::devices::{Devices, Listed};
use crate::model::{Failure, Result};
use crate::ops::{Context, Operation, Unasked};
use crate::sys::service::Manager;
use crate::sys::tailscale::Serving;

/// Say whether the server runs, and what reaches it
#[derive(Args)]
pub struct Status {}

#[derive(Debug, Serialize)]
pub struct Standing {
    pub is_running: bool,
    pub port: u16,
    /// Where other machines reach it.
    pub url: Option<String>,
    /// The file that has the system start it.
    pub service: Option<PathBuf>,
    pub devices: Vec<Listed>,
    /// The server, without the topic.
    pub ntfy: Option<String>,
    pub log: PathBuf,
}

impl Operation for Status {
    const NAME: &'static str = "serve status";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Standing;

    fn run(self, cx: &Context) -> Result<Standing> {
        let (files, port) = (cx.dirs.serve(), super::port(cx)?);
        if Serving::read().is_ok_and(|serving| serving.is_public(port)) {
            cx.warn(Failure::conflict("the whole internet reaches it", "turn `tailscale funnel` off for its port"));
        }
        Ok(Standing {
            is_running: files.port().is_some(),
            port,
            url: super::outer_url(cx)?,
            service: Some(Manager::OWN.path(&cx.dirs.home)).filter(|path| path.exists()),
            devices: Devices {}.run(cx)?,
            ntfy: files.ntfy()?.map(|ntfy| ntfy.server),
            log: files.log_path(),
        })
    }
}
