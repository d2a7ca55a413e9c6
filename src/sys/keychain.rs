//! macOS's login keychain, which can stop answering and then holds up every program that asks it.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use super::{fault, process};

const ANSWERS_WITHIN: Duration = Duration::from_secs(5);

/// False where there is no keychain.
pub fn hangs() -> bool {
    let in_a_test = fault::number("PM_TEST_KEYCHAIN_MS").map(u64::from);
    let patience = in_a_test.map(Duration::from_millis).or(cfg!(target_os = "macos").then_some(ANSWERS_WITHIN));
    // No item has this name, so the answer is "not found" and no secret is read.
    let mut probe = Command::new("security");
    probe.args(["find-generic-password", "-s", "pm-keychain-probe"]);
    patience.is_some_and(|limit| {
        process::output_within(&mut probe, "", limit).is_err_and(|error| error.kind() == ErrorKind::TimedOut)
    })
}
