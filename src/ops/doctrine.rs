use clap::Args;
use serde::Serialize;

use super::context::InProject;
use super::{Context, Operation, Unasked};
use crate::model::Result;
use crate::model::workflow::Prose;
use crate::store::library::Kind;

/// Print doctrines, the short rules by which agents work. With no name, list them
///
/// That an agent has read one is recorded for its conversation. A project overrides one in .pm/doctrines/NAME.md.
#[derive(Args, Default)]
pub struct Doctrine {
    /// Such as planning
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub within: InProject,
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Doctrines {
    pub all: Vec<Prose>,
    #[serde(skip)]
    pub is_listing: bool,
}

impl Operation for Doctrine {
    const NAME: &'static str = "doctrine";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Doctrines;

    fn run(self, cx: &Context) -> Result<Doctrines> {
        let project = cx.project_if_any(&self.within)?;
        let library = cx.library(project.as_ref())?;
        if self.names.is_empty() {
            return library.all_prose(Kind::Doctrine).map(|all| Doctrines { all, is_listing: true });
        }
        let all = self.names.iter().map(|name| library.prose(Kind::Doctrine, name)).collect::<Result<_>>()?;
        if let Some(project) = project.as_ref().filter(|_| !cx.caller.is_person()) {
            project.conduct(&cx.actor(project)).update(|conduct| conduct.talk.pulled.extend(self.names))?;
        }
        Ok(Doctrines { all, is_listing: false })
    }
}
