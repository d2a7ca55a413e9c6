//! Bundled agent definitions and skills work as they are. Installing one copies it out to be edited.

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

impl Asset for Agents {
    const KIND: Kind = Kind::Agent;
    const COMMANDS: [&'static str; 3] = ["harness agents list", "harness agents install", "harness agents uninstall"];
}

impl Asset for Skills {
    const KIND: Kind = Kind::Skill;
    const COMMANDS: [&'static str; 3] = ["harness skills list", "harness skills install", "harness skills uninstall"];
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
    /// In this project's main/.agents, instead of in ~/.agents for every project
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

impl Copies {
    /// Has `act` deal with each copy, given its path, its text if it exists, and the bundled text.
    fn each(
        self,
        cx: &Context,
        kind: Kind,
        act: impl Fn(&PathBuf, Option<String>, &str) -> Result<&'static str>,
    ) -> Result<Vec<Handled>> {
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
            let (bundled, path) = (kind.bundled(name).ok_or_else(missing)?, dir.join(kind.file(name)));
            act(&path, file::read_edited(&path)?, bundled).map(|outcome| Handled { path, outcome })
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
        self.copies.each(cx, A::KIND, |path, copy, bundled| match copy {
            Some(_) => Ok("there already"),
            None => file::write(path, bundled).map(|()| "installed"),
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
        self.copies.each(cx, A::KIND, |path, copy, bundled| match copy {
            None => Ok("not installed"),
            Some(copy) if copy != bundled => Ok("kept, as it differs from the bundled one"),
            Some(_) => {
                file::remove(path)?;
                // A skill's folder goes too, unless the user has put more in it.
                let _ = path.parent().filter(|_| A::KIND == Kind::Skill).map(std::fs::remove_dir);
                Ok("removed")
            }
        })
    }
}
