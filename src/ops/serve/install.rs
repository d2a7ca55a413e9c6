use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::devices::{Pair, Paired};
use crate::model::{Failure, IoContext, Result, name};
use crate::ops::{Context, Operation, Unasked};
use crate::store::{dirs, file};
use crate::sys::env;
use crate::sys::service::{MARK, Manager};
use crate::sys::tailscale::{self, Serving};
use crate::tmux::SERVER_VARIABLE;

/// What a service needs, besides pm's directories, to find the same programs and tmux server. None is a secret.
const RECORDED: [&str; 7] =
    ["PATH", "SHELL", "LANG", "TMUX_TMPDIR", SERVER_VARIABLE, "CLAUDE_CONFIG_DIR", "CODEX_HOME"];

/// Have systemd or launchd keep `pm serve` running, behind `tailscale serve` if that is installed
#[derive(Args)]
pub struct Install {
    /// Also pair a device of this name
    #[arg(long, value_name = "NAME")]
    pub pair: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Installed {
    pub service: PathBuf,
    pub is_started: bool,
    pub url: Option<String>,
    pub paired: Option<Paired>,
}

impl Operation for Install {
    const NAME: &'static str = "serve install";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Installed;

    fn run(self, cx: &Context) -> Result<Installed> {
        self.pair.as_deref().map(|device| name::check_word("device", device)).transpose()?;
        let (service, port) = (own_service(cx)?, super::configured_port(cx)?);
        if cx.dirs.serve().port().is_some() && !service.exists() {
            return Err(Failure::conflict(
                "pm serve is running already, and not as the service",
                "stop it, then retry",
            ));
        }
        let names = RECORDED.into_iter().chain(dirs::VARIABLES);
        let variables: Vec<_> = names.filter_map(|name| Some((name, env::var(name)?))).collect();
        file::rewrite(&service, &Manager::OWN.definition(&cx.pm_command(&["serve"])?, &variables))?;
        let started = Manager::OWN.start(&service).cannot("start the service");
        let started =
            started.map_err(|failure| failure.hint("run `pm serve` yourself, in tmux or under another manager"));
        if tailscale::is_installed() {
            cx.or_warn(publish(port));
        }
        Ok(Installed {
            service,
            is_started: cx.or_warn(started).is_some(),
            url: super::outer_url(cx)?,
            paired: self.pair.map(|name| Pair { name }.run(cx)).transpose()?,
        })
    }
}

/// Stop the service and remove it, with its place in `tailscale serve`. Devices stay paired
#[derive(Args)]
pub struct Uninstall {}

#[derive(Debug, Serialize)]
pub struct Uninstalled {
    /// None if there was none.
    pub service: Option<PathBuf>,
}

impl Operation for Uninstall {
    const NAME: &'static str = "serve uninstall";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Uninstalled;

    fn run(self, cx: &Context) -> Result<Uninstalled> {
        let (service, port) = (Some(own_service(cx)?).filter(|path| path.exists()), super::configured_port(cx)?);
        if let Some(service) = &service {
            let stopped = Manager::OWN.stop().cannot("stop the service");
            cx.or_warn(stopped.map_err(|failure| failure.hint("`pm serve status` tells whether it runs")));
            file::remove(service)?;
        }
        if tailscale::is_installed() {
            cx.or_warn(Serving::read().and_then(|serving| serving.remove(port)).cannot("change `tailscale serve`"));
        }
        Ok(Uninstalled { service })
    }
}

/// Where its file goes, unless someone else's is there.
fn own_service(cx: &Context) -> Result<PathBuf> {
    let path = Manager::OWN.path(&cx.dirs.home);
    if file::read(&path)?.is_some_and(|text| !text.contains(MARK)) {
        return Err(Failure::conflict(format!("pm did not write {}", path.display()), "move it away, then retry"));
    }
    Ok(path)
}

fn publish(port: u16) -> Result<()> {
    let serving =
        Serving::read().cannot("ask tailscale").map_err(|failure| failure.hint("run `tailscale up`, then retry"))?;
    let Some(args) = serving.to_add(port) else { return Ok(()) };
    let added = tailscale::run(&args.each_ref().map(String::as_str)).cannot("set up `tailscale serve`");
    added.map(drop).map_err(|failure| failure.hint(format!("run `tailscale {}` to see what it needs", args.join(" "))))
}
