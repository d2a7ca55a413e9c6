//! Remote access: the devices that may use `pm serve`, how they reach it, and what it pushes to them.

pub mod devices;
mod install;
mod ntfy;
pub mod push;
mod status;

pub use devices::{Devices, Pair, Revoke};
pub use install::{Install, Installed, Uninstall, Uninstalled};
pub use ntfy::{Ntfy, NtfySet};
pub use status::{Standing, Status};

use super::Context;
use crate::model::Result;
use crate::sys::tailscale::Serving;

const USUAL_PORT: u16 = 7764;

pub fn configured_port(cx: &Context) -> Result<u16> {
    Ok(cx.config(None)?.global.serve.port.unwrap_or(USUAL_PORT))
}

/// That of the server that runs, or else of the next one.
fn port(cx: &Context) -> Result<u16> {
    cx.dirs.serve().port().map_or_else(|| configured_port(cx), Ok)
}

/// Where other machines reach the server, if they do.
fn outer_url(cx: &Context) -> Result<Option<String>> {
    let (set, port) = (cx.config(None)?.global.serve.url.filter(|url| !url.is_empty()), port(cx)?);
    Ok(set.map(|url| url.trim_end_matches('/').into()).or_else(|| Serving::read().ok()?.url_of(port)))
}

pub fn loopback_url(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

/// 256 bits that nobody can guess.
fn secret() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(|error| {
        crate::model::Failure::system(format!("the system gave no random bytes: {error}"), "try again")
    })
}
