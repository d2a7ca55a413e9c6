//! What a harness is given in order to say how its config connects the person's own sessions to pm.

use std::path::{Path, PathBuf};

use crate::model::workflow::Prose;

pub struct Connecting<'a> {
    pub harness: &'static str,
    /// With none it is for every session on this machine, and brings only the tools and the commands.
    pub checkout: Option<&'a Path>,
    pub pm: &'a Path,
    /// For files that the config only points to.
    pub own_dir: PathBuf,
    pub commands: &'a [Prose],
    /// The pm commands that an agent may run unasked, such as `task add`.
    pub allowed: &'a [String],
    /// Each MCP tool, and whether an agent may call it unasked.
    pub tools: &'a [(String, bool)],
}

impl Connecting<'_> {
    /// The words after `pm` that run the hook.
    pub(super) fn guide(&self) -> Option<[String; 4]> {
        Some(["guide".into(), self.harness.into(), "--checkout".into(), self.checkout?.to_string_lossy().into()])
    }

    pub(super) fn guide_command(&self) -> Option<String> {
        self.guide().map(|words| super::guidance::command(self.pm, &words))
    }

    /// The words after `pm` that run the MCP server.
    pub(super) fn server(&self) -> [&str; 3] {
        ["mcp", "--harness", self.harness]
    }

    pub(super) fn tools(&self, unasked: bool) -> impl Iterator<Item = &str> {
        self.tools.iter().filter(move |(_, is_unasked)| *is_unasked == unasked).map(|(name, _)| name.as_str())
    }
}
