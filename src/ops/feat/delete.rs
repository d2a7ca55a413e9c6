use clap::Args;

use super::guard::Standing;
use super::{Removed, retire};
use crate::model::Result;
use crate::model::chore::Fate;
use crate::model::failure::Kind;
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};
use crate::store::project::Guarded;

/// Remove a feature without merging it
///
/// It refuses if the feature has work that is nowhere else. Either way the worktree is moved to
/// pm's trash, not erased.
#[derive(Args)]
pub struct Delete {
    /// The feature [default: the one you are in]
    pub name: Option<String>,
    /// Remove it even with uncommitted or unmerged work
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Delete {
    const NAME: &'static str = "feat delete";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Removed;

    fn run(self, cx: &Context) -> Result<Removed> {
        let (project, scope) = super::feature(cx, self.name, self.place)?;
        let _lock = project.lock(Guarded::Lifecycle)?;
        let scope = project.scopes().get(&scope.name)?;
        let standing = Standing::of(&project, &scope)?;
        let fate = match standing.check_committed().and_then(|()| standing.check_landed(&project)) {
            Ok(()) => Fate::Deleted,
            Err(_) if self.force => Fate::Discarded,
            Err(refusal) if refusal.kind == Kind::Conflict => {
                let hint = format!("{}; or discard the work with --force", refusal.hint);
                return Err(refusal.hint(hint));
            }
            Err(failure) => return Err(failure),
        };
        retire::retire(cx, &project, &scope, fate)
    }
}
