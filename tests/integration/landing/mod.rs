//! From a finished feature to its base: review, checks, the forecast and the queue.

mod checks;
mod forecast;
mod queue;
mod review;

use crate::support::{Sandbox, until};

/// Checks that note each start in `~/runs`, wait while `~/gate` exists, and fail where there is a file `bad`.
fn gated_checks(sandbox: &Sandbox) {
    let script = "echo $$ $PWD >> ~/runs; while [ -e ~/gate ]; do sleep 0.05; done; if [ -e bad ]; then echo 'it is ```bad'; exit 3; fi";
    sandbox.write("check.sh", script);
    sandbox.write("runs", "");
    sandbox.pm("config set checks.command '. ~/check.sh'").ok();
}

fn runs(sandbox: &Sandbox) -> usize {
    sandbox.read("runs").lines().count()
}

/// Returns the process of that run.
#[track_caller]
fn await_run(sandbox: &Sandbox, number: usize) -> String {
    until("the checks to start", || runs(sandbox) >= number);
    sandbox.read("runs").lines().nth(number - 1).unwrap().split(' ').next().unwrap().into()
}
