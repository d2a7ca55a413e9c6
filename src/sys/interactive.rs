//! The person's own editor and shell, on this process's terminal.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::env;

/// Opens a file or a directory. `$VISUAL` and `$EDITOR` are shell commands, as they are for git.
pub fn edit(path: &Path) -> io::Result<()> {
    let editor = env::var("VISUAL").or_else(|| env::var("EDITOR")).unwrap_or_else(|| "vi".into());
    let dir = path.ancestors().find(|dir| dir.is_dir()).unwrap_or(path);
    let status =
        Command::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(path).current_dir(dir).status()?;
    status.success().ok_or_else(|| io::Error::other(format!("`{editor}` ended with {status}")))
}

pub fn shell(dir: &Path) -> io::Result<ExitStatus> {
    Command::new(env::var("SHELL").unwrap_or_else(|| "sh".into())).current_dir(dir).env("PWD", dir).status()
}
