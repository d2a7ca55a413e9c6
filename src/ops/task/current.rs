//! The task that an agent is working on, found without a look through the backlog.

use crate::model::Result;
use crate::model::memory::task::{Claim, Status, Task};
use crate::store::Project;

/// The one that it `claimed` last, if that is still its own, or else the first of its feature's.
pub fn current(
    project: &Project,
    claimed: Option<&str>,
    is_own: impl FnOnce(&Claim) -> bool,
    of_feature: &[String],
) -> Result<Option<Task>> {
    let find = |id: Option<&str>| Result::<_>::Ok(id.map(|id| project.shelf::<Task>().find(id)).transpose()?.flatten());
    if let Some(task) = find(claimed)?.filter(|task| task.live_claim().is_some_and(is_own)) {
        return Ok(Some(task));
    }
    let held = find(of_feature.first().map(String::as_str))?;
    Ok(held.filter(|task| matches!(task.status, Status::Doing | Status::Review)))
}

/// Like [`current`], for anyone who looks at an agent of a team.
pub fn current_of(project: &Project, scope: &str, agent: &str) -> Result<Option<Task>> {
    let Some(record) = project.scopes().find(scope)? else { return Ok(None) };
    let claimed = project.conduct(&format!("{agent}@{scope}")).peek().and_then(|conduct| conduct.claimed);
    let is_own = |claim: &Claim| claim.name() == agent && claim.scope.as_ref() == Some(&record.id);
    current(project, claimed.as_deref(), is_own, &record.tasks)
}
