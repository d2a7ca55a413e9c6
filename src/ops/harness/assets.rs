//! Bundled agent definitions, skills and workflows work as they are. Installing one copies it out to be edited.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::model::workflow::Tier;
use crate::model::{Failure, Result};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, Unasked};
use crate::store::file;
use crate::store::library::Kind;

/// One kind of asset, with the names of its three commands.
pub trait Asset {
    const KIND: Kind;
    const COMMANDS: [&'static str; 3];
}

pub struct Agents;
pub struct Skills;
pub struct Workflows;

impl Asset for Agents {
    const KIND: Kind = Kind::Agent;
    const COMMANDS: [&'static str; 3] = ["harness agents list", "harness agents install", "harness agents uninstall"];
}

impl Asset for Skills {
    const KIND: Kind = Kind::Skill;
    const COMMANDS: [&'static str; 3] = ["harness skills list", "harness skills install", "harness skills uninstall"];
}

impl Asset for Workflows {
    const KIND: Kind = Kind::Workflow;
    const COMMANDS: [&'static str; 3] = ["workflow list", "workflow install", "workflow uninstall"];
}

/// List the bundled ones and your own, with the copy that is in use
#[derive(Args)]
pub struct List<A: Asset> {
    #[command(flatten)]
    pub within: InProject,
    #[arg(skip)]
    pub asset: PhantomData<A>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    /// None if it is disabled and nothing takes its place.
    pub in_use: Option<Tier>,
    pub bundled: bool,
    pub global: bool,
    pub project: bool,
}

impl<A: Asset> Operation for List<A> {
    const NAME: &'static str = A::COMMANDS[0];
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let project = cx.project_if_any(&self.within)?;
        let (library, kind) = (cx.library(project.as_ref())?, A::KIND);
        let names: std::collections::BTreeSet<_> =
            library.names(kind)?.into_iter().chain(kind.bundled_names().map(Into::into)).collect();
        let listed = |name: String| Listed {
            in_use: library.tier(kind, &name),
            bundled: kind.bundled(&name).is_some(),
            global: library.has(kind, Tier::Global, &name),
            project: library.has(kind, Tier::Project, &name),
            name,
        };
        Ok(names.into_iter().map(listed).collect())
    }
}

// Which copies an install or an uninstall is about.
#[derive(Args)]
pub struct Copies {
    /// One bundled name [default: all]
    pub name: Option<String>,
    /// For this project, instead of for every project
    #[arg(long)]
    pub here: bool,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
pub struct Handled {
    pub path: PathBuf,
    pub outcome: &'static str,
}

/// One file of a copy.
struct Copy {
    path: PathBuf,
    /// None if it does not exist.
    text: Option<String>,
    bundled: &'static str,
}

impl Copies {
    /// Has `act` deal with the files of each copy.
    fn each(self, cx: &Context, kind: Kind, act: impl Fn(&[Copy]) -> Result<&'static str>) -> Result<Vec<Handled>> {
        let project = (self.here || self.within.project.is_some()).then(|| cx.project(&self.within)).transpose()?;
        let library = cx.library(project.as_ref())?;
        let dir = library.dir(kind, if project.is_some() { Tier::Project } else { Tier::Global }).unwrap_or_default();
        let all: Vec<_> = kind.bundled_names().collect();
        let names = self.name.as_deref().map_or_else(
            || all.iter().copied().filter(|name| !library.is_disabled(kind, name)).collect(),
            |name| vec![name],
        );
        let handle = |name| {
            let missing = || {
                Failure::not_found(
                    format!("no bundled {kind} is named `{name}`"),
                    format!("there are: {}", all.join(", ")),
                )
            };
            let copy = |(path, bundled)| {
                Ok(Copy { text: file::read_edited(&dir.join(&path))?, path: dir.join(path), bundled })
            };
            let files =
                kind.bundled_files(name).ok_or_else(missing)?.into_iter().map(copy).collect::<Result<Vec<_>>>()?;
            act(&files).map(|outcome| Handled { path: dir.join(kind.file(name)), outcome })
        };
        names.into_iter().map(handle).collect()
    }
}

/// Copy a bundled one out, to edit it. A copy that exists is left as it is
#[derive(Args)]
pub struct Install<A: Asset> {
    #[command(flatten)]
    pub copies: Copies,
    #[arg(skip)]
    pub asset: PhantomData<A>,
}

impl<A: Asset> Operation for Install<A> {
    const NAME: &'static str = A::COMMANDS[1];
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Handled>;

    fn run(self, cx: &Context) -> Result<Vec<Handled>> {
        self.copies.each(cx, A::KIND, |files| {
            // The first file makes it exist, so that comes last.
            let missing: Vec<_> = files.iter().rev().filter(|copy| copy.text.is_none()).collect();
            missing.iter().try_for_each(|copy| file::write(&copy.path, copy.bundled))?;
            Ok(if missing.is_empty() { "there already" } else { "installed" })
        })
    }
}

/// Remove a copy that you have not edited, so that the bundled one is used again
#[derive(Args)]
pub struct Uninstall<A: Asset> {
    #[command(flatten)]
    pub copies: Copies,
    #[arg(skip)]
    pub asset: PhantomData<A>,
}

impl<A: Asset> Operation for Uninstall<A> {
    const NAME: &'static str = A::COMMANDS[2];
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Handled>;

    fn run(self, cx: &Context) -> Result<Vec<Handled>> {
        self.copies.each(cx, A::KIND, |files| {
            if files.iter().all(|copy| copy.text.is_none()) {
                return Ok("not installed");
            }
            if files.iter().any(|copy| copy.text.as_ref().is_some_and(|text| text != copy.bundled)) {
                return Ok("kept, as it differs from the bundled one");
            }
            files.iter().try_for_each(|copy| file::remove(&copy.path))?;
            // A folder of its own goes too, unless the user has put more in it.
            let _ = files[0].path.parent().filter(|_| A::KIND != Kind::Agent).map(std::fs::remove_dir);
            Ok("removed")
        })
    }
}
