use std::time::Instant;

use clap::Args;
use serde::Serialize;

use crate::model::request::Request;
use crate::model::{Failure, IoContext, Result, duration};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, agent};
use crate::store::inbox::Queue;

/// Wait until you have an unread message
#[derive(Args)]
pub struct Wait {
    /// Wait for a sender whose address starts like this
    #[arg(long, value_name = "SENDER")]
    pub from: Option<String>,
    /// Fail after this long, such as 30s or 1h30m
    #[arg(long, value_name = "DURATION")]
    pub timeout: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Waited {
    pub pending: Vec<Queue>,
}

impl Operation for Wait {
    const NAME: &'static str = "msg wait";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Waited;

    fn run(self, cx: &Context) -> Result<Waited> {
        let deadline = self.timeout.as_deref().map(duration::parse).transpose()?.map(|limit| Instant::now() + limit);
        let inbox = super::own_inbox(cx, &self.place)?;
        let bell = inbox.listen()?;
        let wanted = |queue: &Queue| queue.sender.starts_with(self.from.as_deref().unwrap_or_default());
        let mut is_waiting = false;
        loop {
            let pending: Vec<_> = inbox.pending()?.into_iter().filter(wanted).collect();
            if !pending.is_empty() {
                tell_runner(cx, false);
                return Ok(Waited { pending });
            }
            if !std::mem::replace(&mut is_waiting, true) {
                tell_runner(cx, true);
            }
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if !bell.wait(left).cannot("wait for mail")? {
                return Err(Failure::not_found("no message came in time", "wait again, or with a longer --timeout"));
            }
        }
    }
}

/// A custom agent is idle while it waits here, and busy once it has mail.
fn tell_runner(cx: &Context, is_waiting: bool) {
    if let (Some(_), Ok(Some(here))) = (&cx.caller.transcript, cx.here()) {
        let _ =
            agent::link::call::<()>(&here.project, &here.scope, &cx.caller.name, &Request::WaitingForMail(is_waiting));
    }
}
