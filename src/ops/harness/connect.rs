//! Giving the person's own sessions what pm's agents get at their launch.

use std::path::{Path, PathBuf};
use std::slice::from_ref;

use clap::Args;
use serde::Serialize;

use crate::git::Git;
use crate::harness::{self, Connecting, Harness};
use crate::model::connection::{Addition, Connection, Part};
use crate::model::scope::MAIN;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::hold::exclusively;
use crate::ops::{self, Context, Operation, Unasked, toolset};
use crate::store::Project;
use crate::store::connection::{self, Connections};
use crate::store::library::Kind;

// The argument and flag of both commands.
#[derive(Args, Clone, Debug)]
pub struct OnHarness {
    /// claude-code, codex or opencode
    pub harness: String,
    /// For every session on this machine, which gets only the MCP server and the commands
    #[arg(long, conflicts_with = "project")]
    pub global: bool,
    #[command(flatten)]
    pub within: InProject,
}

/// Give your own sessions of a harness in the main checkout pm's MCP server, commands, context and guardrails
///
/// It adds to the harness's config, after copying each file that it changes.
#[derive(Args)]
pub struct Connect {
    #[command(flatten)]
    pub which: OnHarness,
}

/// Take out of a harness's config exactly what `connect` added
#[derive(Args)]
pub struct Disconnect {
    #[command(flatten)]
    pub which: OnHarness,
}

#[derive(Debug, Serialize)]
pub struct Connected {
    pub harness: &'static str,
    pub is_connected: bool,
    pub is_global: bool,
    /// The config files that it changed. pm's own are left out.
    pub files: Vec<Changed>,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub path: PathBuf,
    pub backup: Option<PathBuf>,
}

impl OnHarness {
    fn find(&self, cx: &Context) -> Result<(Option<Project>, &'static dyn Harness)> {
        let unknown = || {
            Failure::invalid(format!("`{}` cannot be connected", self.harness), "name claude-code, codex or opencode")
        };
        let harness = harness::built_in(&self.harness)
            .or_else(|| harness::BUILT_IN.into_iter().find(|known| known.facts().program == self.harness));
        Ok(((!self.global).then(|| cx.project(&self.within)).transpose()?, harness.ok_or_else(unknown)?))
    }

    fn describe(&self, harness: &'static str, connection: &Connection, is_connected: bool) -> Connected {
        let config =
            connection.files.iter().filter(|touched| matches!(touched.parts[..], [Part::Key(..) | Part::Item(..), ..]));
        let files =
            config.map(|touched| Changed { path: touched.file.clone(), backup: touched.backup.clone() }).collect();
        Connected { harness, is_connected, is_global: self.global, files }
    }
}

impl Operation for Connect {
    const NAME: &'static str = "harness connect";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Connected;

    fn run(self, cx: &Context) -> Result<Connected> {
        let (project, harness) = self.which.find(cx)?;
        let (connections, name) = (cx.dirs.connections(project.as_ref()), harness.facts().name);
        let connection = exclusively(cx, project.as_ref(), || {
            let mut wanted = additions(cx, project.as_ref(), harness)?;
            if let Some(connection) = connections.find(name)? {
                if flaws(cx, project.as_ref(), harness, &connection)?.is_empty() {
                    return Ok(connection);
                }
                wanted
                    .retain(|addition| !is_permission(addition) || connection::lacking(from_ref(addition)).is_empty());
                take_out(cx, &connections, name)?;
            }
            connections.make(name, &wanted)
        })?;
        Ok(self.which.describe(name, &connection, true))
    }
}

impl Operation for Disconnect {
    const NAME: &'static str = "harness disconnect";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Connected;

    fn run(self, cx: &Context) -> Result<Connected> {
        let (project, harness) = self.which.find(cx)?;
        let (connections, name) = (cx.dirs.connections(project.as_ref()), harness.facts().name);
        let connection = exclusively(cx, project.as_ref(), || take_out(cx, &connections, name))?;
        Ok(self.which.describe(name, &connection, false))
    }
}

/// For a project that is about to go, after which nothing could take them out.
pub fn disconnect_all(cx: &Context, project: &Project) -> Result<()> {
    let connections = cx.dirs.connections(Some(project));
    connections.harnesses()?.iter().try_for_each(|name| take_out(cx, &connections, name).map(drop))
}

/// Returns what it took out.
fn take_out(cx: &Context, connections: &Connections, harness: &str) -> Result<Connection> {
    let connection = connections.find(harness)?.unwrap_or_default();
    for file in connections.undo(harness, &connection)? {
        cx.warn(Failure::conflict(
            format!("{} was edited, so it stays", file.display()),
            "delete it if you do not need it",
        ));
    }
    Ok(connection)
}

/// The files of a connection that lack something, or have what an earlier pm gave them.
pub fn flaws(
    cx: &Context,
    project: Option<&Project>,
    harness: &dyn Harness,
    connection: &Connection,
) -> Result<Vec<PathBuf>> {
    let mut wanted = additions(cx, project, harness)?;
    wanted.retain(|addition| !is_permission(addition));
    let is_outdated = |file: &Path, part: &Part| {
        matches!(part, Part::Whole(_)) && !wanted.iter().any(|addition| addition.file == file && addition.part == *part)
    };
    let outdated =
        connection.files.iter().filter(|touched| touched.parts.iter().any(|part| is_outdated(&touched.file, part)));
    Ok(connection::lacking(&wanted).into_iter().chain(outdated.map(|touched| touched.file.clone())).collect())
}

/// One that the person has taken back is no flaw, and no repair puts it back.
fn is_permission(addition: &Addition) -> bool {
    matches!(&addition.part, Part::Item(keys, _) if keys[0] == "permissions")
}

fn additions(cx: &Context, project: Option<&Project>, harness: &dyn Harness) -> Result<Vec<Addition>> {
    let (checkout, name) = (project.map(|project| project.worktree(MAIN)), harness.facts().name);
    let connecting = Connecting {
        harness: name,
        checkout: checkout.as_deref(),
        pm: &crate::sys::env::own_program()?,
        own_dir: cx.dirs.connections(project).own_dir(name),
        commands: &cx.library(project)?.all_prose(Kind::Command)?,
        allowed: &ops::unasked(false),
        tools: &toolset::names(),
    };
    let mut additions = harness.connection(&connecting);
    let Some(checkout) = checkout else { return Ok(additions) };
    // Every worktree shares that list, so it gets only names that nobody would want to commit.
    let is_private = |addition: &&Addition| {
        matches!(addition.part, Part::Whole(_)) || addition.file.ends_with("settings.local.json")
    };
    let private = additions.iter().filter(is_private).filter_map(|addition| addition.file.strip_prefix(&checkout).ok());
    let lines = crate::model::memory::distinct(private.map(|place| format!("/{}", place.display())));
    let exclusions = Git::at(&checkout).git_dir().join("info/exclude");
    additions.extend(lines.into_iter().map(|line| Addition { file: exclusions.clone(), part: Part::Line(line) }));
    Ok(additions)
}
