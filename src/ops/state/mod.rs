//! Carrying projects and settings to other machines through git remotes.

mod accept;
mod branches;
mod features;
mod init;
mod pull;
mod push;
mod rebuild;
mod remote;
mod replica;
mod restore;
mod status;

use clap::Args;

pub use self::accept::{Accept, Accepted, describe};
pub use self::init::Init;
pub use self::pull::{Pull, Pulled, resume_pull};
pub use self::push::{Push, Pushed};
pub use self::remote::{Remote, RemoteShown};
pub use self::replica::Replica;
pub use self::restore::{Restore, Restored};
pub use self::status::{Outstanding, Standing, Status};
use super::Context;
use super::context::InProject;
use crate::model::sync::gate::Pending;
use crate::model::{Failure, Result, text};
use crate::store::Project;

// Which state a command is about.
#[derive(Args, Clone, Default)]
pub struct OnState {
    /// The global settings and the list of projects, instead of one project
    #[arg(long, conflicts_with = "project")]
    pub global: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl OnState {
    fn find<'a>(&self, cx: &'a Context) -> Result<Replica<'a>> {
        let project = (!self.global).then(|| cx.project(&self.within)).transpose();
        let or_global = |failure: Failure| match self.within.project {
            Some(_) => failure,
            None => failure.also("or add --global"),
        };
        Ok(Replica::of(cx, project.map_err(or_global)?))
    }
}

/// What aims a `pm state` command at a project, or with none at the global state.
pub fn flag(project: &Option<String>) -> String {
    project.as_ref().map_or("--global".into(), |name| format!("--project {}", shell_words::quote(name)))
}

/// Refuses while anything that `matters` to a project waits to be accepted, in its own state or the global one.
pub fn check_accepted(cx: &Context, project: &Project, matters: impl Fn(&Pending) -> bool) -> Result<()> {
    for replica in [Some(project.clone()), None].map(|project| Replica::of(cx, project)) {
        let pending = replica.store().pending()?;
        let names: Vec<_> = pending.iter().filter(|pending| matters(pending)).map(|pending| &pending.name).collect();
        if !names.is_empty() {
            return Err(Failure::conflict(
                format!("a pull brought a change to {} that you have not accepted", text::some_of(&names)),
                format!("look at it with `{}`", replica.command("accept")),
            ));
        }
    }
    Ok(())
}
