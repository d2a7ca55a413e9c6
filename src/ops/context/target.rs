//! The arguments by which a command names what it acts on.

use clap::Args;

use super::Context;
use crate::model::Result;
use crate::model::address::Address;
use crate::model::scope::{Member, Scope};
use crate::store::Project;

// The flag of every command that works on a project.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct InProject {
    /// Act on this project instead of the one you are in
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

// The flags of every command that works on a scope.
#[derive(Args, Clone, Debug, Default)]
pub struct InScope {
    /// Act on this scope instead of the one you are in: main, or a feature
    #[arg(long, value_name = "NAME")]
    pub scope: Option<String>,
    #[command(flatten)]
    pub within: InProject,
}

// The argument and flags of every command that works on one agent.
#[derive(Args, Clone, Debug)]
pub struct OnAgent {
    /// The agent: NAME, NAME@SCOPE or NAME@SCOPE@PROJECT
    pub name: String,
    #[command(flatten)]
    pub place: InScope,
}

impl OnAgent {
    pub fn named(project: &str, scope: &str, name: &str) -> Self {
        Self { name: name.into(), place: InScope::named(project, scope) }
    }

    pub fn at(address: &Address) -> Self {
        Self::named(&address.project, &address.scope, &address.name)
    }

    pub fn find(&self, cx: &Context) -> Result<(Project, Scope, Member)> {
        let (project, scope, name) = cx.agent(&self.name, &self.place)?;
        let member = scope.member(&name)?.clone();
        Ok((project, scope, member))
    }
}

impl InProject {
    pub fn named(project: &str) -> Self {
        Self { project: Some(project.into()) }
    }
}

impl InScope {
    pub fn named(project: &str, scope: &str) -> Self {
        Self { scope: Some(scope.into()), within: InProject::named(project) }
    }

    /// These flags, with a feature that was given as an argument instead.
    pub fn or_feature(self, feature: Option<String>) -> Self {
        Self { scope: feature.or(self.scope), ..self }
    }
}
