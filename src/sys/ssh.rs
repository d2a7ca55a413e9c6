//! OpenSSH, with the person's own config, keys and agent.

use std::process::Command;

/// What ssh exits with when it fails itself.
pub const OWN_FAILURE: i32 = 255;

/// A connection that has gone quiet ends within twenty seconds.
const OPTIONS: [&str; 4] =
    ["ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3", "RemoteCommand=none"];

/// Runs `words` in a login shell there, which sets the `PATH` that the person has. Shells differ in
/// how they quote, so the words must need no quoting.
pub fn command(target: &str, words: &[&str], has_terminal: bool) -> Command {
    let mut ssh = Command::new("ssh");
    ssh.args(if has_terminal {
        &["-t", "-oLogLevel=ERROR"][..]
    } else {
        &["-T", "-oBatchMode=yes", "-oClearAllForwardings=yes"]
    });
    ssh.args(OPTIONS.map(|option| format!("-o{option}")));
    ssh.args(["--", target, &format!("exec $SHELL -l -c 'exec {}'", words.join(" "))]);
    ssh
}
