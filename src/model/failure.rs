//! The one error type: what went wrong, and what to do next.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The input is wrong.
    Invalid,
    NotFound,
    /// The input is fine, but the present state does not allow it.
    Conflict,
    /// The machine or another program failed.
    System,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    pub cause: String,
    pub hint: String,
}

impl Failure {
    pub fn invalid(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, cause, hint)
    }

    pub fn not_found(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Kind::NotFound, cause, hint)
    }

    pub fn conflict(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Kind::Conflict, cause, hint)
    }

    pub fn system(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Kind::System, cause, hint)
    }

    fn new(kind: Kind, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), hint: hint.into() }
    }

    /// Replaces the hint, for a caller that knows the next step better.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Adds to the hint.
    pub fn also(self, more: &str) -> Self {
        Self { hint: format!("{}; {more}", self.hint), ..self }
    }

    /// Puts what was being attempted in front of the cause.
    pub fn context(self, attempt: impl fmt::Display) -> Self {
        Self { cause: format!("{attempt}: {}", self.cause), ..self }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.hint)
    }
}

impl std::error::Error for Failure {}

/// Turns an operating-system error into a [`Failure`] that says what was attempted.
pub trait IoContext<T>: Sized {
    fn cannot(self, attempt: impl fmt::Display) -> Result<T>;

    fn cannot_at(self, verb: &str, path: &Path) -> Result<T> {
        self.cannot(format_args!("{verb} {}", path.display()))
    }
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn cannot(self, attempt: impl fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            let hint = match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space, then retry",
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    "check its permissions, then retry"
                }
                io::ErrorKind::NotFound => "check that it exists, then retry",
                io::ErrorKind::InvalidData => "save it as UTF-8 text, then retry",
                _ => "fix the cause, then retry",
            };
            Failure::system(format!("cannot {attempt}: {error}"), hint)
        })
    }
}
