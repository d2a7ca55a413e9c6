//! Commands for syncing, which often runs with nobody there to answer.

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::time::Duration;

use super::{Git, not_installed, stdout};
use crate::model::sync::secret;
use crate::model::{Failure, Result};
use crate::sys::process;

pub(super) const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];
/// A URL may have come from another machine, and `ext::` would run it.
const SETTINGS: [&str; 5] = [
    "protocol.ext.allow=never",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
];
/// git and ssh ask on the terminal even when it is not their input.
const NO_PROMPTS: [(&str, &str); 4] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];
const UNATTENDED_LIMIT: Duration = Duration::from_mins(30);

pub(super) const FETCH: [&str; 6] =
    ["fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
pub(super) const PUSH: [&str; 5] = ["push", "--quiet", "--no-signed", "--no-follow-tags", "--no-recurse-submodules"];

impl Git {
    /// Runs a command that reaches a remote. It asks for a password only if there is a terminal.
    pub(super) fn reach<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        let mut command = self.command(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.args(args);
        let output = match std::io::stdin().is_terminal() {
            true => command.output(),
            false => process::output_within(command.envs(NO_PROMPTS), "", UNATTENDED_LIMIT),
        };
        let hint = "check the remote's address and your access to it, then retry";
        let output = output.map_err(|error| match error.kind() {
            std::io::ErrorKind::TimedOut => Failure::system("the remote took over half an hour", hint),
            _ => not_installed(error),
        })?;
        if output.status.success() {
            return Ok(stdout(&output));
        }
        Err(Failure::system(secret::without_credentials(&self.failure(&output).cause), hint))
    }
}
