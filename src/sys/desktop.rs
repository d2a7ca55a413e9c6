//! Notifications on the person's desktop.

use std::process::Command;

pub fn notification(title: &str, body: &str) -> Command {
    let mut command;
    if cfg!(target_os = "macos") {
        let script = "on run argv\ndisplay notification (item 3 of argv) with title (item 2 of argv)\nend run";
        command = Command::new("osascript");
        // The first word ends osascript's own options.
        command.args(["-e", script, "pm", title, body]);
    } else {
        // A body is markup to the server, and notify-send reads backslash escapes in it.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\");
        command = Command::new("notify-send");
        command.args(["--app-name=pm", "--", title, &body]);
    }
    command
}
