//! Replacing pm's own program, once the new one has shown that it starts.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use flate2::read::GzDecoder;
use semver::Version;

use super::fetch::{self, MAX_PROGRAM_BYTES};
use crate::model::release::{Archive, Location, VERSION};
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::Context;
use crate::store::release::Staged;
use crate::sys::{env, process};

const STARTS_WITHIN: Duration = Duration::from_secs(30);
const REPORT_IT: &str = "tell whoever publishes it, or build pm from source with its install.sh";

/// The real file, also if pm was started through a link.
pub fn program() -> Result<PathBuf> {
    env::own_program().and_then(|path| path.canonicalize().cannot_at("resolve", &path))
}

/// A dashboard may be older than the pm that is installed by now.
pub fn installed_version() -> Result<String> {
    if !env::was_replaced() {
        return Ok(VERSION.into());
    }
    version_of(&program()?).map(|version| version.to_string()).cannot("start the installed pm")
}

/// Returns the path of the program.
pub fn run(cx: &Context, location: &Location, archive: &Archive) -> Result<PathBuf> {
    let (_lock, program) = (cx.dirs.lock_updates()?, program()?);
    let prepare = || {
        let staged = unpack(&fetch::verified(location, archive)?, archive, &program)?;
        let cause = match version_of(staged.path()) {
            Ok(version) if version.cmp_precedence(&archive.version).is_eq() => return Ok(staged),
            Ok(other) => format!("{} holds pm {other}", archive.file),
            Err(error) => format!("the pm in {} does not start here: {error}", archive.file),
        };
        Err(Failure::system(cause, REPORT_IT))
    };
    prepare().map_err(|failure| failure.context("nothing was changed"))?.replace().map(|()| program)
}

/// Only the one file is taken out, so no path in the archive decides where anything is written.
fn unpack(bytes: &[u8], Archive { file, .. }: &Archive, program: &Path) -> Result<Staged> {
    let unusable = |fault: &dyn std::fmt::Display| Failure::system(format!("{file} is of no use: {fault}"), REPORT_IT);
    let mut tar = tar::Archive::new(GzDecoder::new(bytes).take(MAX_PROGRAM_BYTES));
    for entry in tar.entries().map_err(|error| unusable(&error))? {
        let mut entry = entry.map_err(|error| unusable(&error))?;
        if entry.header().entry_type().is_file() && *entry.path_bytes() == *b"pm" {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).map_err(|error| unusable(&error))?;
            if content.len() as u64 != entry.size() {
                return Err(unusable(&"its pm is cut short, or too large"));
            }
            return Staged::beside(program, &content).cannot_at("write beside", program);
        }
    }
    Err(unusable(&"it holds no pm"))
}

fn version_of(program: &Path) -> io::Result<Version> {
    let output = process::output_within(Command::new(program).arg("--version"), "", STARTS_WITHIN)?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let version = printed.trim().strip_prefix("pm ").and_then(|version| Version::parse(version).ok());
    version.filter(|_| output.status.success()).ok_or_else(|| {
        let said = text::summary(&String::from_utf8_lossy(&output.stderr));
        io::Error::other(if said.is_empty() { format!("it told no version ({})", output.status) } else { said })
    })
}
