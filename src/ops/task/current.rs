//! The task that an agent is working on, found without a look through the backlog.

use crate::model::Result;
use crate::model::memory::task::{Claimant, Role, Status, Task};
use crate::model::trash::Which;
use crate::store::Project;

/// The one that it `claimed` last, if that is still its own, or else the first of its feature's.
pub fn current(
    project: &Project,
    claimed: Option<&str>,
    agent: Claimant,
    of_feature: &[String],
) -> Result<Option<Task>> {
    let find = |id: Option<&str>| Result::<_>::Ok(id.map(|id| project.shelf::<Task>().find(id)).transpose()?.flatten());
    let is_own = |task: &Task| task.live_claim().is_some_and(|claim| claim.claimant() == agent);
    if let Some(task) = find(claimed)?.filter(is_own) {
        return Ok(Some(task));
    }
    let held = find(of_feature.first().map(String::as_str))?;
    Ok(held.filter(|task| matches!(task.status, Status::Doing | Status::Review)))
}

/// Like [`current`], for anyone who looks at an agent of a team.
pub fn current_of(project: &Project, scope: &Which, name: &str, of_feature: &[String]) -> Result<Option<Task>> {
    let claimed = project.conduct(&format!("{name}@{}", scope.name)).peek().and_then(|conduct| conduct.claimed);
    current(project, claimed.as_deref(), Claimant { role: Role::Member, name, scope_id: Some(&scope.id) }, of_feature)
}
