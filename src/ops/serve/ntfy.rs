use clap::Args;
use serde::Serialize;

use crate::model::Result;
use crate::model::push::{self, Notice};
use crate::ops::{Context, Operation, Unasked};

/// Have `pm serve` also tell an ntfy topic of each new need. It sends a trial first
///
/// A topic's name is its password, so it is kept with the other secrets and not in the config.
#[derive(Args)]
pub struct Ntfy {
    /// The topic, as https://SERVER/TOPIC
    #[arg(required_unless_present = "off")]
    pub url: Option<String>,
    /// An access token for it; `-` reads standard input
    #[arg(long)]
    pub token: Option<String>,
    /// Stop telling it
    #[arg(long, conflicts_with_all = ["url", "token"])]
    pub off: bool,
}

#[derive(Debug, Serialize)]
pub struct NtfySet {
    pub server: Option<String>,
}

impl Operation for Ntfy {
    const NAME: &'static str = "serve ntfy";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = NtfySet;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.token.as_mut()
    }

    fn run(self, cx: &Context) -> Result<NtfySet> {
        let ntfy =
            self.url.map(|url| push::Ntfy::parse(&url, self.token.map(|token| token.trim().into()))).transpose()?;
        if let Some(ntfy) = &ntfy {
            super::push::to_ntfy(ntfy, &Notice::trial(), super::outer_url(cx)?.as_deref(), &[])?;
        }
        cx.dirs.serve().set_ntfy(ntfy.as_ref())?;
        Ok(NtfySet { server: ntfy.map(|ntfy| ntfy.server) })
    }
}
