//! A shell that waits for the driver's end, and has a new one started if that was not meant.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::model::{IoContext, Result};
use crate::ops::Context;

/// `pm status` replaces a lost driver. The pause keeps one that dies at once from spinning.
const SCRIPT: &str = r#"read -r _ || { sleep 1; exec "$@"; }"#;

/// Dropping it sends it away.
pub struct Keeper(Child);

impl Keeper {
    pub fn start(cx: &Context) -> Result<Self> {
        let mut command = Command::new("sh");
        command.args(["-c", SCRIPT, "keeper"]).args(cx.pm_command(&["status", "--all"])?).current_dir("/");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
            .cannot("start the driver's keeper")
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.0.stdin.take().map(|mut input| input.write_all(b"\n"));
        let _ = self.0.wait();
    }
}
