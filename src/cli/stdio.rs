//! Standard input and output.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use crate::model::request::Printed;
use crate::model::{Failure, IoContext, Result, message, text};

/// Reads no more than the limit, so that an endless pipe is refused at once.
pub fn read_piped() -> Result<String> {
    if io::stdin().is_terminal() {
        return Err(Failure::invalid("no text was given", "give it as an argument, or pipe it in"));
    }
    let mut bytes = Vec::new();
    io::stdin().take(message::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).cannot("read standard input")?;
    message::check_size(bytes.len())?;
    String::from_utf8(bytes)
        .map_err(|_| Failure::invalid("the text is not UTF-8", "convert it, or send a file's path instead"))
}

/// A pipe gets the text as it is; a terminal gets nothing that it would obey.
pub fn print(output: &str) -> Result<()> {
    let mut output = if io::stdout().is_terminal() { text::printable(output) } else { output.into() };
    if !output.is_empty() && !output.ends_with('\n') {
        output.push('\n');
    }
    match io::stdout().write_all(output.as_bytes()) {
        // The reader has had enough, or the command closed its own pane.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe || error.raw_os_error() == Some(nix::libc::EIO) => {
            Ok(())
        }
        written => written.cannot("write the output"),
    }
}

pub fn report(severity: &str, failure: &Failure) {
    let _ = io::stderr()
        .write_all(text::printable(&format!("{severity}: {}\n  hint: {}\n", failure.cause, failure.hint)).as_bytes());
}

pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "note: {}", text::printable(text));
}

/// Prints what another process had to say, and returns its exit code.
pub fn replay(printed: &Printed) -> ExitCode {
    let _ = (print(&printed.stdout), io::stderr().write_all(printed.stderr.as_bytes()));
    printed.code.into()
}

pub fn confirm(question: &str) -> Result<()> {
    let mut answer = String::new();
    let _ = write!(io::stderr(), "{} [y/N] ", text::printable(question));
    io::stdin().read_line(&mut answer).cannot("read the answer")?;
    let is_yes = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    is_yes.ok_or_else(|| Failure::conflict("nothing was changed", "answer y to go ahead"))
}

pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}
