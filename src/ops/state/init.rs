use clap::Args;

use super::{OnState, RemoteShown, pull, replica};
use crate::model::{Failure, Result};
use crate::ops::{Context, Operation, Unasked};

/// Start syncing with a git remote. If that holds state already, it is merged with what is here
///
/// Each project needs a remote of its own, which should be private. Nothing is sent until `pm state push`.
#[derive(Args)]
pub struct Init {
    /// An empty repository, or one that another machine has pushed this state to
    #[arg(long, value_name = "URL")]
    pub remote: Option<String>,
    #[command(flatten)]
    pub state: OnState,
}

impl Operation for Init {
    const NAME: &'static str = "state init";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = RemoteShown;

    fn run(self, cx: &Context) -> Result<RemoteShown> {
        let replica = self.state.find(cx)?;
        let _lock = replica.store().lock()?;
        replica.repository.create()?;
        let Some(url) = self.remote.as_deref().map(replica::resolve_url).transpose()? else {
            return RemoteShown::of(&replica);
        };
        let before = replica.repository.url()?;
        if before.as_ref().is_some_and(|before| *before != url) {
            return Err(Failure::conflict(
                format!("this state syncs with {} already", replica.needed_remote()?),
                format!("to change that, run `{} URL`", replica.command("remote")),
            ));
        }
        replica.set_remote(Some(&url))?;
        let pulled = pull::pull(&replica).inspect_err(|_| _ = cx.or_warn(replica.set_remote(before.as_deref())))?;
        Ok(RemoteShown { adopted: pulled.commit.is_some().then_some(pulled), ..RemoteShown::of(&replica)? })
    }
}
