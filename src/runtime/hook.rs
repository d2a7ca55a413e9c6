//! A harness's hook: it passes its payload to the agent's runner, and does as the runner says.

use std::io::Read;

use clap::Args;
use serde_json::Value;

use crate::harness::RUNNER_VARIABLE;
use crate::model::request::{HookCall, Printed, Request};
use crate::sys::env;
use crate::sys::socket::Connection;

#[derive(Args)]
pub struct Hook {
    #[arg(long)]
    tag: Option<String>,
    /// A variable to pass along
    #[arg(long)]
    env: Vec<String>,
    /// A field of the payload that is large and of no use to pm
    #[arg(long)]
    omit: Vec<String>,
}

impl Hook {
    /// Any fault gives the empty reply: pm must never be what blocks an agent.
    pub fn run(self, mut input: impl Read) -> Printed {
        let mut bytes = Vec::new();
        let ask = || {
            input.read_to_end(&mut bytes).ok()?;
            let mut payload: Value = serde_json::from_slice(&bytes).ok()?;
            payload.as_object_mut()?.retain(|field, _| !self.omit.contains(field));
            let env = self.env.into_iter().filter_map(|name| env::var(&name).map(|value| (name, value))).collect();
            let mut runner = Connection::open(env::var(RUNNER_VARIABLE)?.as_ref()).ok()?;
            runner.send(&Request::Hook(HookCall { tag: self.tag, env, payload })).ok()?;
            runner.receive(None).ok()
        };
        ask().unwrap_or_default()
    }
}

/// Joins a harness's plugin, on this process's standard input and output, to the agent's runner.
pub fn bridge() -> std::io::Result<()> {
    let runner = Connection::open(env::var(RUNNER_VARIABLE).unwrap_or_default().as_ref())?;
    runner.send(&Request::Bridge)?;
    runner.splice_with_stdio()
}
