//! The remedies that pm can apply itself, because they lose nothing.

use crate::model::Result;
use crate::model::scope::{MAIN, Scope};
use crate::ops::context::{InProject, InScope};
use crate::ops::harness::connect::{Connect, OnHarness};
use crate::ops::hold::Hold;
use crate::ops::{Context, Operation, agent, feat, project};
use crate::store::Project;

#[derive(Clone, Debug)]
pub enum Fix {
    /// Checks a feature's branch out again where its worktree was.
    CheckOut(Project, Scope),
    /// Mends git's record of a worktree, and locks it.
    Repair(Project, Scope),
    Open(Project),
    RestartStale(Project, Scope),
    /// A harness, to the project of that name or globally.
    Reconnect(Option<String>, String),
    ForgetHookFault,
}

impl Fix {
    pub fn apply(&self, cx: &Context) -> Result<()> {
        match self {
            Self::ForgetHookFault => cx.dirs.set_hook_fault(None),
            Self::Reconnect(project, harness) => {
                let (global, within) = (project.is_none(), InProject { project: project.clone() });
                Connect { which: OnHarness { harness: harness.clone(), global, within } }.run(cx).map(drop)
            }
            Self::Open(project) => project::open_sessions(cx, project).map(drop),
            Self::RestartStale(project, scope) => agent::Restart {
                all: true,
                stale: true,
                place: InScope::named(&project.name, &scope.name),
                ..Default::default()
            }
            .run(cx)
            .map(drop),
            Self::CheckOut(project, scope) => {
                let (hold, home) = (Hold::take(cx, project)?, project.worktree(&scope.name));
                let main = hold.git(MAIN);
                if let Some(gone) =
                    main.worktrees()?.into_iter().find(|worktree| worktree.path == home && !home.exists())
                {
                    main.forget_worktree(&gone, &scope.id)?;
                }
                main.add_worktree(&home, &scope.branch, None).and_then(|()| feat::create::furnish(cx, project, scope))
            }
            Self::Repair(project, scope) => {
                let (hold, home) = (Hold::take(cx, project)?, project.worktree(&scope.name));
                let main = hold.git(MAIN);
                main.repair_worktrees([home.clone()])?;
                let is_unlocked = main.worktrees()?.iter().any(|worktree| worktree.path == home && !worktree.is_locked);
                if is_unlocked { main.set_worktree_lock(&home, true) } else { Ok(()) }
            }
        }
    }
}
