use jiff::Timestamp;

use super::{Present, agent, table};
use crate::model::snapshot::{ProjectView, ScopeView, Snapshot};
use crate::model::{Failure, duration, text};

const LINE_COLUMNS: usize = 90;

impl Present for Snapshot {
    fn present(&self) -> String {
        let calm = self.scopes().filter(|(_, scope)| scope.attention.is_none());
        let rows = self.needs().into_iter().chain(calm).flat_map(|(project, scope)| rows(project, scope));
        table(rows, "No projects. Run `pm` on a terminal in a git repository, or `pm register`.")
    }

    fn problems(&self) -> &[Failure] {
        &self.problems
    }
}

fn rows<'a>(project: &ProjectView, scope: &'a ScopeView) -> impl Iterator<Item = [String; 3]> + use<'a> {
    let standing = match scope.attention {
        Some(kind) => format!("NEEDS YOU: {kind} ({})", duration::age(scope.waiting_since, Timestamp::now())),
        None if scope.snoozed_until.is_some() => format!("{}, snoozed", scope.status),
        None => scope.status.to_string(),
    };
    let standing = if project.stale_since.is_some() { format!("(stale) {standing}") } else { standing };
    let details: Vec<_> =
        scope.reason.clone().into_iter().chain([scope.prospects()]).filter(|part| !part.is_empty()).collect();
    let head = [format!("{}/{}", project.name, scope.name), standing, details.join(" · ")];
    let agents =
        scope.agents.iter().map(|a| [format!("  {}", a.name), agent::state(a), text::fit(&a.caption(), LINE_COLUMNS)]);
    [head].into_iter().chain(agents)
}
