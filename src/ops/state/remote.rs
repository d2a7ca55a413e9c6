use clap::Args;
use serde::Serialize;

use super::{OnState, Pulled, Replica, replica};
use crate::model::Result;
use crate::ops::{Context, Operation, Unasked};

/// Show or change the remote that state syncs with
#[derive(Args)]
pub struct Remote {
    /// The new remote
    pub url: Option<String>,
    /// Stop syncing. Nothing is deleted, here or there
    #[arg(long, conflicts_with = "url")]
    pub remove: bool,
    #[command(flatten)]
    pub state: OnState,
}

#[derive(Debug, Serialize)]
pub struct RemoteShown {
    /// None for the global state.
    pub project: Option<String>,
    pub remote: Option<String>,
    /// What came of the state that the remote had.
    pub adopted: Option<Pulled>,
}

impl Operation for Remote {
    const NAME: &'static str = "state remote";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = RemoteShown;

    fn run(self, cx: &Context) -> Result<RemoteShown> {
        let (replica, url) = (self.state.find(cx)?, self.url.as_deref().map(replica::resolve_url).transpose()?);
        if url.is_some() || self.remove {
            let _lock = replica.store().lock()?;
            replica.set_remote(url.as_deref())?;
        }
        RemoteShown::of(&replica)
    }
}

impl RemoteShown {
    pub(super) fn of(replica: &Replica) -> Result<Self> {
        Ok(Self { project: replica.name(), remote: replica.remote()?, adopted: None })
    }
}
