use super::{Present, lines, table};
use crate::model::workflow::Workflow;
use crate::ops::workflow::Shown;

impl Present for Vec<Workflow> {
    fn present(&self) -> String {
        let row = |workflow: &Workflow| {
            [
                workflow.name.clone(),
                workflow.tier.to_string(),
                workflow
                    .unavailable
                    .as_ref()
                    .map_or_else(|| workflow.team.description.clone(), |why| format!("unavailable: {why}")),
            ]
        };
        table(self.iter().map(row), "No workflows.")
    }
}

impl Present for Shown {
    fn present(&self) -> String {
        let Workflow { name, team, routing, .. } = &self.workflow;
        let agents = self.running_in.as_ref().map_or(&team.agents, |running| &running.agents);
        let branch = self.running_in.as_ref().map(|running| match &running.base {
            Some(base) => format!("Feature: {}, on branch {}, with base {base}", running.scope, running.branch),
            None => format!("Main branch: {}", running.branch),
        });
        let summary = team.summary.as_ref().map(|owner| format!("Writes the summary and sets ready: {owner}"));
        let head = [format!("# Workflow: {name}\n"), format!("Team: {}", agents.join(", "))];
        lines(head.into_iter().chain(branch).chain(summary).chain([format!("\n{routing}")]))
    }
}
