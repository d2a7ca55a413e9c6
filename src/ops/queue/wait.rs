use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use crate::model::queue::Outcome;
use crate::model::{Failure, IoContext, Result, duration};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked, chores};

/// A driver that is killed says nothing, so this often it is looked for.
const ROLL_CALL: Duration = Duration::from_secs(1);

/// Wait until the merge queue is empty. The exit code is not zero if any feature was sent back since the last wait
#[derive(Args)]
pub struct Wait {
    /// Fail after this long, such as 30s or 1h30m
    #[arg(long, value_name = "DURATION")]
    pub timeout: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Waited {
    pub finished: Vec<Outcome>,
}

impl Operation for Wait {
    const NAME: &'static str = "queue wait";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Waited;

    fn run(self, cx: &Context) -> Result<Waited> {
        let limit = self.timeout.as_deref().map(duration::parse).transpose()?.unwrap_or(Duration::MAX);
        let (project, start) = (cx.project(&self.within)?, Instant::now());
        let (store, mut has_called) = (project.landing(), false);
        let bell = store.listen_to_queue()?;
        let mut old = store.queue()?.outcomes;
        old.retain(|outcome| outcome.is_reported);
        while !store.queue()?.entries.is_empty() {
            if !std::mem::replace(&mut has_called, true) || !chores::has_driver(cx) {
                super::keep_moving(cx, &project)?;
            }
            let late = || Failure::conflict("the queue is not empty yet", "wait again, or see `pm queue list`");
            let left = limit.checked_sub(start.elapsed()).ok_or_else(late)?;
            bell.wait(Some(left.min(ROLL_CALL))).cannot("wait for the queue")?;
        }
        store.update_queue(|queue| {
            queue.outcomes.iter_mut().for_each(|outcome| outcome.is_reported = true);
            Waited { finished: queue.outcomes.iter().filter(|outcome| !old.contains(outcome)).cloned().collect() }
        })
    }
}
