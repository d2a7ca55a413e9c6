//! Features, from dispatch to merge.

mod announce;
mod delete;
mod guard;
mod list;
mod merge;
mod new;
mod retire;
mod status;
pub mod summary;

pub use announce::announce_ready;
pub use delete::Delete;
pub use list::{List, Listed};
pub use merge::{Merge, Merged};
pub use new::{Created, New};
pub use retire::{Removed, finish_retirement};
pub use status::{Status, unblock};

use super::Context;
use super::context::InScope;
use crate::model::scope::Scope;
use crate::model::{Failure, Result};
use crate::store::Project;

/// The feature that is named, or else the one that the caller is in. Never `main`.
pub fn feature(cx: &Context, name: Option<String>, place: InScope) -> Result<(Project, Scope)> {
    let (project, scope) = cx.scope(&place.or_feature(name))?;
    if scope.is_main() {
        return Err(Failure::invalid("`main` is not a feature", "name a feature, or run this in its worktree"));
    }
    Ok((project, scope))
}
