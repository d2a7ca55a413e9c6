//! The hook that guides a conversation. Whatever goes wrong in it, it prints nothing and succeeds.

use std::io::Read;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use clap::Args;

use crate::harness::guidance::Payload;
use crate::model::{Failure, IoContext, Result};
use crate::ops::context::Caller;
use crate::ops::{Context, guide};

#[derive(Args)]
pub struct Guide {
    harness: String,
    /// Given by a connection, which is for the sessions that pm did not start
    #[arg(long)]
    checkout: Option<PathBuf>,
}

impl Guide {
    pub fn run(self, input: impl Read) -> String {
        let Ok(cx) = Context::from_env() else { return String::new() };
        let reply = std::panic::catch_unwind(AssertUnwindSafe(|| self.reply(&cx, input)));
        let reply = reply.unwrap_or_else(|_| Err(Failure::system("it panicked", "please report that")));
        reply.map_err(|failure| guide::note_fault(&cx, failure)).ok().flatten().unwrap_or_default()
    }

    fn reply(&self, cx: &Context, mut input: impl Read) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes).cannot("read its input")?;
        // An agent that pm started in the main checkout has both hooks.
        if self.checkout.is_some() == cx.caller.is_agent {
            return Ok(None);
        }
        let payload: Payload =
            serde_json::from_slice(&bytes).cannot(format_args!("understand what {} sent", self.harness))?;
        let Some(occasion) = payload.occasion() else { return Ok(None) };
        let visiting = self
            .checkout
            .clone()
            .map(|checkout| cx.moved(Caller::visitor(&self.harness, &occasion.conversation), checkout));
        Ok(guide::advise(visiting.as_ref().unwrap_or(cx), &occasion).map(|advice| payload.reply(advice)))
    }
}
