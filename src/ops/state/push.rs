use clap::Args;
use serde::Serialize;

use super::branches::{self, Sent};
use super::{OnState, Pulled, Replica, pull};
use crate::model::sync::changed_paths;
use crate::model::{Result, text};
use crate::ops::{Context, Operation, Unasked};

/// How often another machine may get its push in first.
const ATTEMPTS: usize = 4;

/// Pull, then send this machine's state and the commits of its branches, and say what stays behind
///
/// Commits go to the code's own remote, under refs/pm/sync/, where they are no branches. In a project
/// with no such remote they go to the state's.
#[derive(Args)]
pub struct Push {
    /// Send no commits
    #[arg(long, conflicts_with = "global")]
    pub no_code: bool,
    #[command(flatten)]
    pub state: OnState,
}

#[derive(Debug, Serialize)]
pub struct Pushed {
    pub remote: String,
    pub pulled: Pulled,
    /// How many files there have changed.
    pub changed: usize,
    pub code: Option<Sent>,
    /// Work, files and settings that were not sent, each with the reason.
    pub left_behind: Vec<String>,
}

impl Operation for Push {
    const NAME: &'static str = "state push";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Pushed;

    fn run(self, cx: &Context) -> Result<Pushed> {
        let replica = self.state.find(cx)?;
        let _lock = replica.store().lock()?;
        let (remote, pulled) = (replica.needed_remote()?, pull::pull(&replica)?);
        let mut pushed = Pushed { remote, pulled, changed: 0, code: None, left_behind: Vec::new() };
        if let Some(project) = &replica.project {
            (pushed.code, pushed.left_behind) = branches::send(&replica, project, !self.no_code)?;
            cx.or_warn(replica.exclusively(|| project.prune_briefs()).and_then(|()| replica.register()));
        }
        for attempt in 1.. {
            match send_files(&replica, pushed.pulled.commit.as_deref()) {
                Ok((changed, withheld)) => {
                    pushed.changed = changed;
                    pushed.left_behind.extend(withheld);
                    break;
                }
                Err(_) if attempt < ATTEMPTS && replica.repository.fetch()? != pushed.pulled.commit => {
                    pushed.pulled = pull::pull(&replica)?;
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(pushed)
    }
}

/// `theirs` has been merged. Returns how many files have changed, and what was withheld.
fn send_files(replica: &Replica, theirs: Option<&str>) -> Result<(usize, Vec<String>)> {
    let (store, repository) = (replica.store(), &replica.repository);
    let parent = theirs.map(String::from).or(repository.own()?);
    let (local, ledger) = replica.exclusively(|| {
        let _locks = store.lock_files()?;
        Ok((store.survey()?, store.ledger()?))
    })?;
    let before = replica.contents(parent.as_deref(), &local)?.files;
    let outgoing = local.outgoing(&before, &ledger, &store.dirs.real_home());
    let changed = changed_paths(&before, &outgoing.files).len();
    if changed == 0 && theirs.is_some() {
        return Ok((0, outgoing.withheld));
    }
    let message = format!("Sync {} from machine {}\n", text::count(changed, "file"), local.machine);
    repository.commit(parent.as_deref(), &before, &outgoing.files, &message)?;
    repository.push().map(|()| (if theirs.is_some() { changed } else { outgoing.files.len() }, outgoing.withheld))
}
