//! Workflows: which there are, and what the caller's says.

mod list;
mod show;

pub use list::List;
pub use show::{Show, Shown};

use super::Context;
use super::context::InProject;
use crate::model::Result;
use crate::store::Project;

/// The bundled and global workflows can be seen from outside any project.
fn project_if_any(cx: &Context, flag: &InProject) -> Result<Option<Project>> {
    (flag.project.is_some() || cx.here()?.is_some()).then(|| cx.project(flag)).transpose()
}
